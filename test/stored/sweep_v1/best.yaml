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
  kind: pellets
  rate_kg_s: 0.1
  rate_error: 0.0
  pauses: 0
  total_kg: 0.35
  load_share: null
hand:
  finger_gain_nm_rad: 2.0
  thumb_gain_nm_rad: 8.0
  dead_band_rad: 0.002
  command_delay_s: 0.01
  position_filter_s: 0.05
  coupling: j2_first
lab:
  stand_x_m: 1.0
  stand_y_m: 0.0
  stand_height_m: 0.22
  lift_m: 0.15
  robot: ''
  robot_arguments: ''
grasp:
  posture_rad:
    rh_WRJ2: 0.12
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
  object_position_m:
  - 0.001
  - -0.055
  - 0.129
  object_rotation_rad:
  - 0.0
  - -0.364
  - 0.2
  approach_m: null
  taught_arm_rad: null
name: bottle
disturbance:
  kind: none
  hold_s: null
detector:
  name: fused
  model: control
  samples_before: null
  samples_after: null
  correlation_threshold: null
  vibration_threshold: 1.0
  learned_threshold: 1.0
  friction_guess: 0.83
  force_ratio: null
  shear: auto
  always_direction: false
  options: {}
grip:
  enabled: true
  rule: anticipate
  margin: 1.23
  friction_guess: 0.83
  split: optimised
  j2_speed_rad_s: 0.5
  force_cap_n: 3.5
  max_force_n: 15.0
  first_grip_n: 3.2
  approach_speed_rad_s: 0.3
  stiffness_n_rad: 35.0
  calibration: simulated
gripper:
  digits: {}
