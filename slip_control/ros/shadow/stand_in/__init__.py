"""A stand-in for the Shadow Hand's ROS 1 driver, backed by the simulator or by a bag."""
