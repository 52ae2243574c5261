"""The kinds of grasp, and how one is told from the contacts that it makes."""

import numpy as np

PINCH, ABOVE, RIM, POWER = KINDS = ("pinch", "above", "rim", "power")
TITLES = {PINCH: "pinch", ABOVE: "grasp from above", RIM: "rim grasp", POWER: "power grasp"}
SIDE = "side"
FACE_KINDS = (ABOVE, SIDE)
"""Those of a gripper without fingers."""
TITLES[SIDE] = "grasp from the side"
WALL_M = 0.015
"""A vessel that is no thicker than this between two pads is held by its wall."""


def is_from_above(reach: np.ndarray) -> np.ndarray:
    """Whether the way from the palm to the contacts, shape (..., 3), is more down than along."""
    return -reach[..., 2] > np.linalg.norm(reach[..., :2], axis=-1)


def kind_of(
    points: np.ndarray, normals: np.ndarray, palm: np.ndarray, *, vessel: bool, wrapped: bool
) -> str:
    """From the pads' contacts and the palm's origin, in the object's frame.

    A vessel is held by its rim if a pad presses on it from within or from on top.

    Args:
        normals: Into the object.
        wrapped: The palm or another link bears on it too.
    """
    if wrapped:
        return POWER
    outwards = points[:, :2] / (np.linalg.norm(points[:, :2], axis=1, keepdims=True) + 1e-9)
    from_within = (normals[:, :2] * outwards).sum(axis=1) > 0.5
    if vessel and (from_within | (normals[:, 2] < -0.7)).any():
        return RIM
    return ABOVE if is_from_above(points.mean(axis=0) - palm) else PINCH
