format: slip_control.hand
version: 1
name: magnetic
title: magnetic gripper

model:
  file: "package://slip_control/urdf/hands/fingerless.urdf.xacro"
  arguments: {face: magnet}
mount: {rpy_rad: [1.5707963267948966, 3.141592653589793, 1.5707963267948966]}
palm: tool_body

# Change these freely. The model is drawn to fit `face_m` and `diameter_m`.
adhesion:
  kind: magnetic
  link: tool_face
  face_m: [0, 0, 0.25]
  diameter_m: 0.03
  # Each of the 25 points gives 1.6 N if it is within `reach_m` of a ferrous part.
  force_n: 40
  reach_m: 0.0005
  seat_rad: 0.26
  rise_s: 0.03
  # Switched off, it keeps some magnetism for a while. A release demagnetises it.
  decay_s: 0.3
  release_s: 0.015
  # Bare steel.
  friction_share: 0.35
  # A sprung plunger with a ball joint.
  stiffness:
    lateral_n_m: 5000
    axial_n_m: 2000
    bending_nm_rad: 0.8
    torsion_nm_rad: 1.5
    coupling_n_rad: 25
  damping_n_s_m: 20
  stroke_m: 0.015

# From the side, at half the height. The tool goes along its axis until it meets the object.
grasp:
  object_position_m: [0, 0, 0.285]

simulation:
  solid_links: [tool_body]
