"""Planned arm moves through moveit_py."""
