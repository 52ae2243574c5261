# Written by `slip-control teach`.
version: 1
object:
  mass_kg: 0.04
  shape: cylinder
  diameter_m: 0.075
  height_m: 0.16
  depth_m: null
  top_diameter_m: 0.0
  mesh: ''
  mesh_units: auto
  mesh_scale: 1.0
  mesh_up: z
  friction: 0.7
  kinetic_ratio: 0.9
  crush_force_n: 40.0
  wall_stiffness_n_m: 10000.0
  restitution: null
  look: bottle
pour:
  total_kg: 0.6
lab:
  stand_x_m: 1.0004
  stand_y_m: 0.0001
  stand_height_m: 0.1982
grasp:
  posture_rad:
    rh_WRJ2: 0.11048
    rh_FFJ4: 0.259
    rh_FFJ3: -0.106
    rh_FFJ2: 0.39
    rh_MFJ4: 0.256
    rh_MFJ3: 0.072
    rh_MFJ2: 0.41
    rh_RFJ4: -0.259
    rh_RFJ3: -0.182
    rh_RFJ2: 0.92
    rh_LFJ5: 0.341
    rh_LFJ4: -0.299
    rh_LFJ3: -0.212
    rh_LFJ2: 0.46
    rh_THJ5: 0.757
    rh_THJ4: 1.14
    rh_THJ3: 0.169
    rh_THJ2: -0.3
    rh_THJ1: -0.197
    rh_WRJ1: 0.00337
  taught_arm_rad:
  - -0.43321
  - -1.33114
  - 2.23603
  - -1.17379
  - 1.13894
  - -1.65742
