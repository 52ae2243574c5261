"""Trials of a gripper without fingers, on the same scenarios, tasks and results."""
