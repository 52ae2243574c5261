# A new hand: the Shadow Hand's model, gripping with two fingers and the thumb, described in degrees.
#   slip-control run --set robot.hand=docs/examples/tripod.yaml
version: 1
title: tripod pinch

model: {file: "package://slip_control/urdf/hands/shadow.urdf.xacro"}
mount: {rpy_rad: [1.5708, 3.1416, 1.5708]}
palm: rh_palm
joints: [rh_WRJ2, rh_WRJ1,
         rh_FFJ4, rh_FFJ3, rh_FFJ2, rh_FFJ1, rh_MFJ4, rh_MFJ3, rh_MFJ2, rh_MFJ1,
         rh_RFJ4, rh_RFJ3, rh_RFJ2, rh_RFJ1, rh_LFJ5, rh_LFJ4, rh_LFJ3, rh_LFJ2, rh_LFJ1,
         rh_THJ5, rh_THJ4, rh_THJ3, rh_THJ2, rh_THJ1]

actuators:
  - &finger {name: first, joint: rh_FFJ2, coupled: [rh_FFJ1], unit: deg, open: 0, closed: 90,
             speed: 30, approach_speed: 17, release_speed: 35, max_speed: 110,
             dead_band: 0.12, stiffness: 0.4}
  - {<<: *finger, name: ring, joint: rh_RFJ2, coupled: [rh_RFJ1]}
  - {<<: *finger, name: thumb, joint: rh_THJ2, coupled: [], open: -40, closed: 40}

pads:
  - {name: ff, link: rh_ffbiotac, body: rh_ffdistal, actuator: first, side: fingers, force_share: 0.7}
  - {name: rf, link: rh_rfbiotac, body: rh_rfdistal, actuator: ring, side: fingers, force_share: 0.7}
  - {name: th, link: rh_thbiotac, body: rh_thdistal, actuator: thumb, side: thumb}

softness: {soft_above_m_n: 0.0012, joint_lag_s: 0.03}

grasp:
  posture: {rh_WRJ2: 0.12, rh_FFJ4: 0.259, rh_FFJ3: -0.106, rh_FFJ2: 0.39,
            rh_RFJ4: -0.259, rh_RFJ3: -0.182, rh_RFJ2: 0.92,
            rh_THJ5: 0.757, rh_THJ4: 1.14, rh_THJ3: 0.169, rh_THJ2: -0.3, rh_THJ1: -0.197}
  object_position_m: [0.001, -0.055, 0.129]
  object_rotation_rad: [0, -0.364, 0.2]

simulation:
  servos:
    - {joints: "*WR*", gain: 100, damping: 1, armature: 0.005}
    - {joints: "*TH*", gain: 8}
    - {joints: "*", gain: 2}
  dead_band: 0.002
  encoder_noise: 0.001
  position_filter_s: 0.05
