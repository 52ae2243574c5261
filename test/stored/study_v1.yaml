version: 1
scenario: bottle
set:
  pour.rate_kg_s: 0.1
  pour.total_kg: 0.35
vary:
  grip.enabled: [true, false]
draw:
  object.friction: "0.6:0.8"
repeats: 1
seed: 5
