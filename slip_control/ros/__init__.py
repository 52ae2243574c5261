"""The ROS 2 nodes. They convert messages and parameters; the loop itself is in `grip`."""
