"""What only the simulator knows. It scores and labels trials; the loop never sees it."""

import numpy as np

from slip_control.tactile.biotac.frame import FINGERS

COLUMNS = (
    "time_s",
    *(f"{finger}_normal_n" for finger in FINGERS),
    *(f"{finger}_speed_m_s" for finger in FINGERS),
    "load_n",
    "added_kg",
    "pouring",
    *(f"{body}_{part}" for body in ("object", "palm") for part in "x y z qw qx qy qz".split()),  # noqa: SIM905
    *(f"{finger}_stuck_share" for finger in FINGERS),
)
"""One row every 5 ms. `load_n` is the weight, with any force ramp; poses are in the world.
`stuck_share` is the part of a pad's contact patch that has not slipped; 0 without contact."""

TIME, LOAD, ADDED, POURING = (COLUMNS.index(c) for c in ("time_s", "load_n", "added_kg", "pouring"))
NORMAL = slice(1, 6)
SPEED = slice(6, 11)
OBJECT_POSE = slice(POURING + 1, POURING + 8)
PALM_POSE = slice(POURING + 8, POURING + 15)
STUCK = slice(POURING + 15, POURING + 20)

TOUCH_N = 0.01


def sliding_speed(rows: np.ndarray) -> np.ndarray:
    """The force-weighted mean sliding speed of the touching pads, shape (n,), m/s."""
    normal = rows[:, NORMAL]
    return (normal * rows[:, SPEED]).sum(axis=1) / np.maximum(normal.sum(axis=1), 1e-9)


def in_fingertips(rows: np.ndarray) -> np.ndarray:
    """Whether at least two pads press on the object, for rows of shape (..., columns)."""
    return (rows[..., NORMAL] > TOUCH_N).sum(axis=-1) >= 2
