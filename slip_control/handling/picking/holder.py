"""What an attempt needs of a simulated hand with its reflex."""

from typing import Protocol

import numpy as np

from slip_control.grip.status import GripStatus


class Holder(Protocol):
    """A hand in a `World` for one attempt. The reflex in it sees only the hand's own sensors."""

    period_s: float

    @property
    def speed_scale(self) -> float:
        """The share of its planned speed at which the reflex asks the arm to move."""
        ...

    @property
    def peak_n(self) -> np.ndarray:
        """Truth: for each part, the hardest that the hand has pressed on it."""
        ...

    @property
    def slip_m(self) -> float:
        """Truth: how far parts have slid in the hand."""
        ...

    @property
    def status(self) -> GripStatus: ...

    @property
    def has_arrived(self) -> bool:
        """Whether it feels the part, so that the arm should go no further."""
        ...

    @property
    def centring_m_s(self) -> float:
        """While it closes, how fast the arm should give way along the tool's y."""
        ...

    def step(self, arm: np.ndarray) -> None:
        """Simulate one frame, at whose end the arm is asked to be at those joints."""
        ...

    def grasp(self) -> None: ...

    def holds(self, part: int) -> bool:
        """Truth: whether that part is in the hand."""
        ...

    def why_missed(self) -> str:
        """Once the reflex has given up its grasp."""
        ...

    def why_lost(self) -> str:
        """For a part that it no longer holds."""
        ...

    def let_go(self) -> None:
        """Leave no force on any part."""
        ...
