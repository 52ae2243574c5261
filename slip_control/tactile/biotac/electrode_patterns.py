"""The electrodes as the learned detector's networks read them."""

import numpy as np

from slip_control.tactile.biotac.frame import FULL_SCALE, THUMB
from slip_control.tactile.contact_state import ContactState

MIRROR = np.r_[10:20, 0:10, 20, 22, 21, 23]
"""Each of a BioTac SP's electrodes, on the other side of the finger."""


def log_levels(touch: ContactState, *, tared: bool) -> np.ndarray:
    """Each electrode's log impedance, shape (pads, electrodes): over its tare, or the load's."""
    if tared:
        return np.log1p(np.maximum(touch.strain, -0.9))
    return np.log(FULL_SCALE / np.minimum(np.maximum(touch.despiked, 1), FULL_SCALE - 1) - 1)


def facing_alike(values: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Mirror the thumb's rows of (..., slots, electrodes) in place: it faces the other fingers.

    Args:
        slots: For each row, its pad's counterpart on the Shadow Hand.
    """
    if values.shape[-1] == len(MIRROR):
        for row in np.flatnonzero(slots == THUMB):
            values[..., row, :] = values[..., row, MIRROR]
    return values
