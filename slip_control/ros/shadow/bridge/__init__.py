"""The nodes that bring ROS 1 drivers into the ROS 2 graph."""
