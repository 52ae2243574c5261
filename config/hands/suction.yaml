format: slip_control.hand
version: 1
name: suction
title: suction cup

model:
  file: "package://slip_control/urdf/hands/fingerless.urdf.xacro"
  arguments: {face: cup}
mount: {rpy_rad: [1.5707963267948966, 3.141592653589793, 1.5707963267948966]}
palm: tool_body

# Change these freely. The model is drawn to fit `face_m` and `diameter_m`.
adhesion:
  kind: suction
  link: tool_face
  face_m: [0, 0, 0.25]
  diameter_m: 0.03
  # 42 N on an airtight part, from an ejector that draws 30 litres a minute.
  vacuum_pa: 60000
  flow_m3_s: 0.0005
  rise_s: 0.04
  decay_s: 0.3
  # The lip seals on a ball or a cylinder of 50 mm or more.
  lip_travel_m: 0.005
  lip_step_m: 0.0006
  friction_share: 0.8
  # The bellows under vacuum. `slip-control identify` fits this and the release.
  stiffness:
    lateral_n_m: 1500
    axial_n_m: 2000
    bending_nm_rad: 0.7
    torsion_nm_rad: 0.4
    coupling_n_rad: 15
  damping_n_s_m: 20
  stroke_m: 0.015
  release:
    delay_s: 0.025
    rise_s: 0.02
    blow_off_pa: 3000
    extension_m: 0.004
    stiffness_n_m: 400
    damping_n_s_m: 3
    vent_gap_m: 0.002
    air_speed_m_s: 0.8

# From the side, at half the height. The tool goes along its axis until it meets the object.
grasp:
  object_position_m: [0, 0, 0.285]

simulation:
  solid_links: [tool_body]
