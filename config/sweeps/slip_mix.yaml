# The default of `slip-control dataset`: the four shipped objects, each with correction off, so that
# it slips and falls, and with correction on, so that it is held.
version: 1
vary:
  scenario: [rigid_cup, soft_cup, paper_cup, bottle]
  grip.enabled: [false, true]
draw:
  object.friction: "0.5:1.0"
  pour.rate_kg_s: "0.04:0.1"
repeats: 10
