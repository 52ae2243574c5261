"""Judges a set-up and says what to fix. It needs no ROS: `ros.survey` does the listening."""
