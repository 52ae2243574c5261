"""Fits the stiffness and the release of a suction cup."""
