"""Finds, tests and ranks grasps of an object: `slip-control grasp`."""
