# The objects and pours over which figures are quoted. Each trial draws all six anew.
version: 1
scenario: rigid_cup
draw:
  object.mass_kg: "0.02:0.08"
  object.diameter_m: "0.06:0.085"
  object.friction: "0.5:1.0"
  object.kinetic_ratio: "0.85:1.0"
  pour.rate_kg_s: "0.01:0.1"
  pour.total_kg: "0.4:0.6"
repeats: 100
