"""Labels for each frame, from the simulator's truth and by the rules that score a trial."""

import numpy as np
from scipy.ndimage import binary_opening

from slip_control.sim import truth as columns
from slip_control.trials.measures import ONSET_S, SLIDING_M_S, fall_row, find_slips

_ROUNDING_S = 1e-6
"""Of a result's times."""


def frame_labels(
    truth: np.ndarray,
    ends: np.ndarray,
    tick_s: float,
    lift_off_s: float | None,
    release_due_s: float | None,
) -> dict[str, np.ndarray]:
    """Each label is worked out at every tick, and holds in a frame if it does at any of its ticks.

    Args:
        truth: All of a trial's rows, shape (ticks, columns).
        ends: The row of each frame's last tick, shape (frames,).
        lift_off_s, release_due_s: On the clock of `truth`.
    """
    at = columns.layout_of(truth)
    times_s = truth[:, columns.TIME]
    contact = truth[:, at.normal] > columns.TOUCH_N
    run = np.ones((round(ONSET_S / tick_s) + 1, 1), dtype=bool)

    def lasting(speed_m_s: np.ndarray) -> np.ndarray:
        return binary_opening(contact & (speed_m_s > SLIDING_M_S), run)

    first_s = np.inf if lift_off_s is None else lift_off_s - _ROUNDING_S
    last_s = np.inf if release_due_s is None else release_due_s + _ROUNDING_S
    aloft = np.flatnonzero((times_s >= first_s) & (times_s <= last_s))
    in_hand = np.zeros(len(truth), dtype=bool)
    in_hand[aloft[: fall_row(truth[aloft])]] = True
    object_slip = np.zeros(len(truth), dtype=bool)
    for slip in find_slips(truth[aloft]) if in_hand.any() else ():
        object_slip |= (times_s >= slip.onset_s) & (times_s < (slip.end_s or np.inf))
    by_tick = {
        "label_contact": contact,
        "label_slide": lasting(truth[:, at.speed]),
        "label_twist": lasting(np.abs(truth[:, at.twist]) * columns.PATCH_RADIUS_M),
        "label_slip": lasting(columns.rubbing_speed(truth)),
        "label_object_slip": object_slip & in_hand,
        "label_in_hand": in_hand,
    }
    starts = np.concatenate(([0], ends[:-1] + 1))
    return {name: np.logical_or.reduceat(ticks, starts) for name, ticks in by_tick.items()}
