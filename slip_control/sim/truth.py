"""What only the simulator knows. It scores and labels trials; the loop never sees it.

A row comes at every tick. `load_n` is the size of the weight plus any force ramp or outside pull;
poses are in the world; `stuck_share` is the part of a pad's contact patch that has not slipped, 0
without contact; `shear_n` and `torsion_nm` are the friction on a pad; and `support_n` is what a
stand, the table or a second hand bears.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from slip_control.robot.robot import reference_robot

TIME = 0
TOUCH_N = 0.01
HOLDING_PADS = 2
PATCH_RADIUS_M = 0.002
"""The mean lever of friction in a pad's patch: a pad twists at a moment of μ Fn times this."""
_POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
_PER_PAD, _SHARED = 6, 5 + 2 * len(_POSE)
_RELEASED_PER_PAD, _RELEASED_SHARED = 3, _SHARED - 1
"""The rows of release 0.1.0 end with `stuck_share`. No width fits both kinds."""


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
    twist: slice
    shear: slice
    torsion: slice
    support: int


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
        *(f"{pad}_{part}" for part in ("twist_rad_s", "shear_n", "torsion_nm") for pad in pads),
        "support_n",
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
        twist=slice(stuck + pads, stuck + 2 * pads),
        shear=slice(stuck + 2 * pads, stuck + 3 * pads),
        torsion=slice(stuck + 3 * pads, stuck + 4 * pads),
        support=stuck + 4 * pads,
    )


def layout_of(rows: np.ndarray) -> Layout:
    """Of rows of shape (..., columns), whose width tells the number of pads."""
    pads, left = divmod(rows.shape[-1] - _SHARED, _PER_PAD)
    return layout((rows.shape[-1] - _RELEASED_SHARED) // _RELEASED_PER_PAD if left else pads)


def completed(rows: np.ndarray) -> np.ndarray:
    """Rows of any release, with zeros in the columns that theirs did not have."""
    missing = layout_of(rows).support + 1 - rows.shape[-1]
    return np.concatenate((rows, np.zeros((*rows.shape[:-1], missing))), -1) if missing else rows


def rubbing_speed(rows: np.ndarray) -> np.ndarray:
    """How fast each pad's patch rubs, by sliding and twisting, shape (..., pads), m/s."""
    rows, at = completed(rows), layout_of(rows)
    return np.hypot(rows[..., at.speed], rows[..., at.twist] * PATCH_RADIUS_M)


def sliding_speed(rows: np.ndarray) -> np.ndarray:
    """The force-weighted mean sliding speed of the touching pads, shape (n,), m/s."""
    at = layout_of(rows)
    normal = rows[:, at.normal]
    return (normal * rows[:, at.speed]).sum(axis=1) / np.maximum(normal.sum(axis=1), 1e-9)


def in_fingertips(rows: np.ndarray) -> np.ndarray:
    """Whether two pads, or the only one, press on the object, for rows of shape (..., columns)."""
    touching = rows[..., layout_of(rows).normal] > TOUCH_N
    return touching.sum(axis=-1) >= min(HOLDING_PADS, touching.shape[-1])


# The reference robot's, for the tools that know no other.
COLUMNS = columns(reference_robot().hand.pad_names)
_REFERENCE = layout(len(reference_robot().hand.pads))
NORMAL, SPEED, LOAD, ADDED, POURING, OBJECT_POSE, PALM_POSE, STUCK = _REFERENCE[:8]
TWIST, SHEAR, TORSION, SUPPORT = _REFERENCE[8:]
