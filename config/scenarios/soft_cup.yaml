# A thin plastic cup that dents under a fingertip.
version: 1
object:
  mass_kg: 0.015
  diameter_m: 0.07
  height_m: 0.12
  friction: 0.9
  kinetic_ratio: 0.9
  crush_force_n: 6
  wall_stiffness_n_m: 800
  look: soft_cup
pour:
  rate_kg_s: 0.05
  total_kg: 0.4
