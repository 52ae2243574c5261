"""What an attempt needs of a simulated hand with its reflex."""

from typing import Protocol

import numpy as np

from slip_control.grip.status import GripStatus


class Holder(Protocol):
    """A hand in a `World` for one attempt. The reflex in it sees only the hand's own sensors.

    Attributes:
        stand_off_m: How far short of the grasp the descent ends. The rest is along the approach.
        speed_scale: The share of its planned speed at which the reflex lets the arm move.
        peak_n: Truth: for each part, the hardest that the hand has pressed on it.
        slip_m: Truth: how far the part has slid since `grasp`.
    """

    period_s: float
    stand_off_m: float
    speed_scale: float
    peak_n: np.ndarray
    slip_m: float

    @property
    def status(self) -> GripStatus: ...

    @property
    def has_arrived(self) -> bool:
        """Whether it feels the part, so that the arm should go no further."""
        ...

    def step(self, arm: np.ndarray) -> None:
        """Simulate one frame, at whose end the arm is asked to be at those joints."""
        ...

    def grasp(self) -> None: ...

    def holds(self, part: int) -> bool:
        """Truth: whether that part is in the hand."""
        ...

    def why_lost(self) -> str:
        """For a part that it no longer holds."""
        ...

    def let_go(self) -> None:
        """Leave no force on any part."""
        ...
