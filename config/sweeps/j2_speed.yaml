# The thesis's study: how fast should the J2 joints close on a slipping cup? 180 trials.
version: 1
scenario: rigid_cup
vary:
  grip.j2_speed_rad_s: "0.10:0.95:0.05"
repeats: 10
