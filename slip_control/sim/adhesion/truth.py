"""What only the simulator knows of a gripper without fingers, in a row at every tick.

`hold_force_n` is the attraction, `needed_n` the least that would bear the load, and `wall_load_n`
the most that the gripper has loaded a fingertip's area of the object so far. The rest is as in
`sim.truth`.
"""

import numpy as np

from slip_control.sim import truth

_POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
COLUMNS = (
    *("time_s", "hold_force_n", "needed_n", "slide_m_s", "wall_load_n", "added_kg", "pouring"),
    "support_n",
    *(f"{body}_{part}" for body in ("object", "palm") for part in _POSE),
)
HOLD, NEEDED, SLIDE, WALL_LOAD, ADDED, POURING, SUPPORT = range(1, 8)
OBJECT_POSE, PALM_POSE = slice(8, 15), slice(15, 22)


def as_one_pad(rows: np.ndarray, friction: float) -> np.ndarray:
    """The rows of a hand with one pad, for the measures that all hands share.

    The pad presses with the attraction, under a load that would need `needed_n` at that friction.
    """
    at = truth.layout(1)
    padded = np.zeros((len(rows), at.support + 1))
    padded[:, truth.TIME] = rows[:, truth.TIME]
    padded[:, at.normal.start] = rows[:, HOLD]
    padded[:, at.speed.start] = rows[:, SLIDE]
    padded[:, at.load] = friction * rows[:, NEEDED]
    padded[:, [at.added, at.pouring, at.support]] = rows[:, [ADDED, POURING, SUPPORT]]
    padded[:, at.object_pose] = rows[:, OBJECT_POSE]
    padded[:, at.palm_pose] = rows[:, PALM_POSE]
    return padded
