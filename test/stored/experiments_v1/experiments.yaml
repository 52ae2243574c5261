# Simulated experiments. Put your tracker's files in their place; any subset will do.
version: 1
scenario: rigid_cup  # The object's shape and mass, and every setting that is not fitted.
tracker: {length_unit: m, up: z, window_s: 0.05}
experiments:
  # A flat piece with the object's surface, pushed across a level sheet of fingertip skin.
  - {kind: slide, file: slide_1.csv, sample: &piece {shape: box, size_m: [0.08, 0.06, 0.015]}}
  # A fingertip pressed into its wall.
  - {kind: press, file: press.csv, probe: fingertip}
