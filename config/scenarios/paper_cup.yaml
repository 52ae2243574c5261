# A paper cup, the easiest to crush.
version: 1
object:
  mass_kg: 0.012
  diameter_m: 0.07
  height_m: 0.12
  friction: 0.7
  kinetic_ratio: 0.9
  crush_force_n: 4.5
  wall_stiffness_n_m: 1000
  look: paper_cup
pour:
  rate_kg_s: 0.05
  total_kg: 0.28
