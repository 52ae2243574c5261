"""What the loop knows about the robot when a frame arrives."""

from dataclasses import dataclass
from enum import IntEnum

from slip_control.arrays import Floats


class Phase(IntEnum):
    """What the grip controller is doing. Recordings store these numbers."""

    OPEN = 0
    CLOSING = 1
    HOLDING = 2
    RELEASING = 3
    DROPPED = 4


OPEN, CLOSING, HOLDING = Phase.OPEN, Phase.CLOSING, Phase.HOLDING
"""For the steps of every frame, since looking a member up in an enum is slow."""


@dataclass(frozen=True, slots=True)
class HandState:
    """The robot's state at one frame. It and the frame are the detectors' whole input.

    Attributes:
        joints: Reported positions in the order of `Robot.joints`, in SI; NaN where unknown.
        target: The loop's last closing command per actuator, in SI; NaN before the first.
        phase: The controller's phase.
        tare: A tare was asked for since the last frame.
        efforts: Reported with the joints, in N m or N; NaN where unknown, and None if all are.
    """

    joints: Floats
    target: Floats
    phase: Phase
    tare: bool = False
    efforts: Floats | None = None
