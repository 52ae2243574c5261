# Simulated experiments. Put your tracker's files in their place; any subset will do.
version: 1
scenario: cup.yaml  # Its hand gives the cup's size and vacuum.
tracker: {length_unit: m, up: z, cup_axis: z}
experiments:
  # Each payload stays on the cup while the tool stops at several inclinations.
  - {kind: hang, file: hang_plate.csv, tool: hang_plate_tool.csv, mass_kg: 0.8, centre_m: [0.0, 0.0, -0.01]}
  # Each is released straight down, at command_s from the file's first row.
  - {kind: release, file: release_1_1.csv, mass_kg: 0.16, command_s: 0.1032}
  - {kind: release, file: release_5_1.csv, mass_kg: 0.593, command_s: 0.1018}
  - {kind: release, file: release_9_1.csv, mass_kg: 2.201, command_s: 0.101}
