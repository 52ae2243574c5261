"""ROS 1's wire protocols and message formats, without any ROS package."""
