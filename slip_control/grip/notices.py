"""Gathers what the loop has to tell the user over a run, each thing once."""

from slip_control.grip.perception import Percept
from slip_control.grip.status import WARNING_STATES, GripStatus
from slip_control.tactile.biotac.frame import FINGERS
from slip_control.tactile.health import ABSENT

_PATIENCE_FRAMES = 20
"""A first batch of Pac may be this late without anything being wrong."""


class Notices:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self._frames = 0
        self._faults: list[str | None] = [None] * len(FINGERS)

    def add(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)

    def note(self, percept: Percept, status: GripStatus | None = None) -> None:
        """Take in one frame's outcome."""
        self._frames += 1
        if percept.faults != self._faults:
            self._faults = percept.faults
            for finger, fault in zip(FINGERS, percept.faults, strict=True):
                if fault and not (fault == ABSENT and self._frames == 1):
                    self.add(f"{finger} is left out: {fault}")
        if percept.evidence.limitation and self._frames > _PATIENCE_FRAMES:
            self.add(percept.evidence.limitation)
        if status and status.state in WARNING_STATES:
            self.add(status.reason)
