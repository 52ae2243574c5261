version: 1
object:
  mass_kg: 0.012
  diameter_m: 0.07
  height_m: 0.12
  friction: 0.7
  kinetic_ratio: 0.9
  crush_force_n: 4.5
  wall_stiffness_n_m: 1000.0
  look: "paper_cup"
pour:
  kind: "pellets"
  rate_kg_s: 0.05
  total_kg: 0.28
  load_share: null
hand:
  finger_gain_nm_rad: 2.0
  thumb_gain_nm_rad: 8.0
  dead_band_rad: 0.002
  command_delay_s: 0.01
  position_filter_s: 0.05
  coupling: "j2_first"
lab:
  stand_x_m: 1.0
  stand_y_m: 0.0
  stand_height_m: 0.22
  lift_m: 0.15
grasp:
  posture_rad: {"rh_WRJ2": 0.12, "rh_FFJ4": 0.259, "rh_FFJ3": -0.106, "rh_FFJ2": 0.39, "rh_MFJ4": 0.256, "rh_MFJ3": 0.072, "rh_MFJ2": 0.41, "rh_RFJ4": -0.259, "rh_RFJ3": -0.182, "rh_RFJ2": 0.92, "rh_LFJ5": 0.341, "rh_LFJ4": -0.299, "rh_LFJ3": -0.212, "rh_LFJ2": 0.46, "rh_THJ5": 0.757, "rh_THJ4": 1.14, "rh_THJ3": 0.169, "rh_THJ2": -0.3, "rh_THJ1": -0.197}
  object_position_m: [0.001, -0.055, 0.129]
  object_rotation_rad: [0.0, -0.364, 0.2]
disturbance:
  kind: "none"
  hold_s: null
detector:
  name: "fused"
  model: "control"
  samples_before: null
  samples_after: null
  correlation_threshold: null
  vibration_threshold: 1.0
grip:
  enabled: true
  j2_speed_rad_s: 0.5
  force_cap_n: 3.0
  max_force_n: 15.0
  first_grip_n: 3.2
  approach_speed_rad_s: 0.3
  stiffness_n_rad: 35.0
