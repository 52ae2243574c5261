version: 1
gripper:
  digits:
    ff: {joint: jaw, open: 0.8, closed: 0.1}
    th: {joint: jaw, open: 0.8, closed: 0.1}
grip:
  stiffness_n_rad: 200   # At least your gripper's force per unit of closing.
