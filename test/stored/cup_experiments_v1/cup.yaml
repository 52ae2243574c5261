version: 1
robot:
  hand: suction
