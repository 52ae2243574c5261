"""Fits friction, restitution and wall stiffness to the tracked motion of an object."""
