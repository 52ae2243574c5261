format: slip_control.hand
version: 1
name: electroadhesive
title: electroadhesive pad

model:
  file: "package://slip_control/urdf/hands/fingerless.urdf.xacro"
  arguments: {face: pad}
mount: {rpy_rad: [1.5707963267948966, 3.141592653589793, 1.5707963267948966]}
palm: tool_body

# Change these freely. The model is drawn to fit `face_m` and `diameter_m`.
adhesion:
  kind: electroadhesive
  link: tool_face
  face_m: [0, 0, 0.25]
  diameter_m: 0.05
  # 5 kPa, or 9.8 N, on a smooth conductor, and about half of that on plastic.
  voltage_v: 3000
  dielectric_m: 0.0001
  permittivity: 3.4
  air_gap_m: 0.00006
  reach_m: 0.001
  seat_rad: 0.17
  rise_s: 0.2
  # Switched off, it keeps its charge for seconds. A release reverses the polarity.
  decay_s: 3
  release_s: 0.08
  # A film is strong in shear, and peels from its edge.
  friction_share: 2.5
  peel_share: 0.3
  # A foam backing on a sprung plunger.
  stiffness:
    lateral_n_m: 3000
    axial_n_m: 1500
    bending_nm_rad: 0.7
    torsion_nm_rad: 1.0
    coupling_n_rad: 15
  damping_n_s_m: 15
  stroke_m: 0.015

# From the side, at half the height. The tool goes along its axis until it meets the object.
grasp:
  object_position_m: [0, 0, 0.285]

simulation:
  solid_links: [tool_body]
