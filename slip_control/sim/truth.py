"""What only the simulator knows. It scores and labels trials; the loop never sees it.

A row comes at every tick. `load_n` is the weight, with any force ramp; poses are in the world; and
`stuck_share` is the part of a pad's contact patch that has not slipped, 0 without contact.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from slip_control.robot.robot import reference_robot

TIME = 0
TOUCH_N = 0.01
_POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
_PER_PAD, _SHARED = 3, 4 + 2 * len(_POSE)


class Layout(NamedTuple):
    """Where each quantity is in a row of truth."""

    normal: slice
    speed: slice
    load: int
    added: int
    pouring: int
    object_pose: slice
    palm_pose: slice
    stuck: slice


def columns(pads: Sequence[str]) -> tuple[str, ...]:
    """The names of a row's values, for a hand with those pads."""
    return (
        "time_s",
        *(f"{pad}_normal_n" for pad in pads),
        *(f"{pad}_speed_m_s" for pad in pads),
        "load_n",
        "added_kg",
        "pouring",
        *(f"{body}_{part}" for body in ("object", "palm") for part in _POSE),
        *(f"{pad}_stuck_share" for pad in pads),
    )


@cache
def layout(pads: int) -> Layout:
    load = 1 + 2 * pads
    palm = load + 3 + len(_POSE)
    stuck = palm + len(_POSE)
    return Layout(
        normal=slice(1, 1 + pads),
        speed=slice(1 + pads, load),
        load=load,
        added=load + 1,
        pouring=load + 2,
        object_pose=slice(load + 3, palm),
        palm_pose=slice(palm, stuck),
        stuck=slice(stuck, stuck + pads),
    )


def layout_of(rows: np.ndarray) -> Layout:
    """Of rows of shape (..., columns), whose width tells the number of pads."""
    return layout((rows.shape[-1] - _SHARED) // _PER_PAD)


def sliding_speed(rows: np.ndarray) -> np.ndarray:
    """The force-weighted mean sliding speed of the touching pads, shape (n,), m/s."""
    at = layout_of(rows)
    normal = rows[:, at.normal]
    return (normal * rows[:, at.speed]).sum(axis=1) / np.maximum(normal.sum(axis=1), 1e-9)


def in_fingertips(rows: np.ndarray) -> np.ndarray:
    """Whether at least two pads press on the object, for rows of shape (..., columns)."""
    return (rows[..., layout_of(rows).normal] > TOUCH_N).sum(axis=-1) >= 2


# The reference robot's, for the tools that know no other.
COLUMNS = columns(reference_robot().hand.pad_names)
NORMAL, SPEED, LOAD, ADDED, POURING, OBJECT_POSE, PALM_POSE, STUCK = layout(
    len(reference_robot().hand.pads)
)
