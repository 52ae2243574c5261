"""What the loop knows about the robot when a frame arrives."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Phase(IntEnum):
    """What the grip controller is doing. Recordings store these numbers."""

    OPEN = 0
    CLOSING = 1
    HOLDING = 2
    RELEASING = 3
    DROPPED = 4


@dataclass(frozen=True, slots=True)
class HandState:
    """With the frame, this is the whole input of the detectors, so recordings keep it.

    Attributes:
        joints: Reported positions in `JOINTS` order, shape (30,), rad; NaN where unknown.
        target: The loop's last closing command per digit, shape (5,), rad; NaN before the first.
        phase: The controller's phase.
        tare: A tare was asked for since the last frame.
    """

    joints: np.ndarray
    target: np.ndarray
    phase: Phase
    tare: bool = False
