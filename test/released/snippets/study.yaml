version: 1
scenario: paper_cup
set:
  pour.rate_kg_s: 0.08
vary:
  grip.force_cap_n: "2:4:0.5"
  detector.name: [vibration, fused]
draw:
  object.friction: "0.5:1.0"
repeats: 20
seed: 0
