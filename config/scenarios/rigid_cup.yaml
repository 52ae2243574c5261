# A rigid plastic cup.
version: 1
object:
  mass_kg: 0.05
  diameter_m: 0.07
  height_m: 0.12
  friction: 0.8
  kinetic_ratio: 0.9
  crush_force_n: 40
  wall_stiffness_n_m: 50000
  look: plastic_cup
pour:
  rate_kg_s: 0.05
  total_kg: 0.5
