"""Fingertip force, added weight and container class, from tactile frames."""
