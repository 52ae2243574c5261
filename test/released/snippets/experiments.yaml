version: 1
scenario: my_cup.yaml    # The object's shape and mass; rigid_cup by default.
tracker: {length_unit: mm, up: y}
experiments:
  - {kind: slide, file: slide.csv, sample: {shape: box, size_m: [0.08, 0.06, 0.015]}}
  - {kind: drop, file: drop.csv, start_s: 2.5}
  - {kind: press, file: press.csv, probe: rigid}
