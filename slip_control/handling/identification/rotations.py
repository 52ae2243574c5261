"""Unit quaternions (w, x, y, z) along the last axis.

SciPy's `Rotation` costs more per call than a whole roll-out, and a fit makes thousands of calls.
"""

import numpy as np

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_FROM_RIGHT = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_SIGNS = np.array([[1, -1, -1, -1], [1, 1, 1, -1], [1, -1, 1, 1], [1, 1, -1, 1]])


def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The rotation `second`, and after it `first`."""
    return (first[..., None, :] * second[..., _FROM_RIGHT] * _SIGNS).sum(axis=-1)


def inverse(rotation: np.ndarray) -> np.ndarray:
    return rotation * [1, -1, -1, -1]


def exp(vector: np.ndarray) -> np.ndarray:
    """From a rotation vector, rad."""
    half = np.linalg.norm(vector, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(half), vector * np.sinc(half / np.pi) / 2], axis=-1)


def difference(to: np.ndarray, since: np.ndarray) -> np.ndarray:
    """The shortest rotation vector, in fixed axes, that turns `since` into `to`."""
    turn = product(to, inverse(since))
    sine = np.maximum(np.linalg.norm(turn[..., 1:], axis=-1, keepdims=True), 1e-30)
    angle = 2 * np.arctan2(sine, np.abs(turn[..., :1]))
    return turn[..., 1:] * np.copysign(angle / sine, turn[..., :1])


def rotate(rotation: np.ndarray, vector: np.ndarray) -> np.ndarray:
    twice = 2 * np.cross(rotation[..., 1:], vector)
    return vector + rotation[..., :1] * twice + np.cross(rotation[..., 1:], twice)
