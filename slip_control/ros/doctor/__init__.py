"""Judges a set-up and says what to fix. Of its modules, only `listening` needs ROS."""
