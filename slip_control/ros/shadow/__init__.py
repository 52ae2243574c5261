"""The bridge to the Shadow Hand's ROS 1 driver, and a stand-in for that driver."""
