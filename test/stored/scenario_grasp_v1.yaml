# Written by `slip-control grasp`.
version: 1
name: sphere
object:
  mass_kg: 0.05
  shape: sphere
  diameter_m: 0.07
  height_m: 0.07
  friction: 0.8
  kinetic_ratio: 0.9
  crush_force_n: 40.0
pour:
  rate_kg_s: 0.3
  total_kg: 0.1
grasp:
  posture_rad:
    rh_WRJ2: 0.12
    rh_FFJ4: -0.3091
    rh_FFJ3: 0.2968
    rh_FFJ2: 0.781
    rh_MFJ4: -0.1845
    rh_MFJ3: 0.0519
    rh_MFJ2: 1.0108
    rh_RFJ4: 0.1001
    rh_RFJ3: 0.1664
    rh_RFJ2: 0.9153
    rh_LFJ5: 0.6559
    rh_LFJ4: -0.1024
    rh_LFJ3: -0.2218
    rh_LFJ2: 0.7308
    rh_THJ5: 0.3743
    rh_THJ4: 1.1817
    rh_THJ3: 0.1694
    rh_THJ2: -0.132
    rh_THJ1: -0.0555
  object_position_m: [0.0182, -0.06689, 0.11315]
  object_rotation_rad: [0.35664, 0.15228, 1.05081]
  approach_m: [0.0, 0.0, 0.11]
grip:
  split: equal
