# A 22 oz plastic bottle.
version: 1
object:
  mass_kg: 0.04
  diameter_m: 0.075
  height_m: 0.16
  friction: 0.7
  kinetic_ratio: 0.9
  crush_force_n: 40
  wall_stiffness_n_m: 10000
  look: bottle
pour:
  rate_kg_s: 0.05
  total_kg: 0.6
