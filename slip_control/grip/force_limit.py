"""How much further the hand may close. Force is felt late, so it has to be foreseen."""

from collections import deque

import numpy as np

from slip_control.grip.perception import Percept
from slip_control.tactile.biotac.frame import FINGERS, THUMB

FORCE_LAG_S = 0.1
"""From a command, through the motor and the skin, to a settled force estimate."""
_LAG_FRAMES = 10
AIM = 0.88
"""The share of the limit that is aimed at, since the estimate is good only to a tenth."""
_OPPOSED = 0.97
"""The fingers do not all push the same way, so their sum is a little more than the thumb's."""
_FINGER_SHARE = 0.5
"""A finger's stiffness is at most this share of the thumb's, which opposes them all."""


class ForceLimit:
    """Each digit's force is what it last felt, plus the stiffness times the closing since.

    That also bounds a fingertip that has frozen or failed: its last feeling just grows old.
    """

    def __init__(self) -> None:
        self._closings: deque[tuple[float, float, int]] = deque(maxlen=400)
        self._frames = 0
        self._closed_rad = 0.0
        self._felt_n = [0.0] * len(FINGERS)
        self._closed_when_felt = [0.0] * len(FINGERS)
        self._felt_at_s = [-np.inf] * len(FINGERS)

    def update(self, percept: Percept) -> None:
        """Take in a frame's forces. Call it on every frame."""
        now_s = percept.touch.time_s
        self._frames += 1
        # Frames must have come as well: time that passed in a stall has shown us nothing.
        while self._closings and self._closings[0][0] <= now_s - FORCE_LAG_S:
            if self._frames - self._closings[0][2] < _LAG_FRAMES:
                break
            self._closings.popleft()
        settled_rad = self._closed_rad - sum(step for _, step, _ in self._closings)
        believed = (percept.touch.working & percept.tared).tolist()
        forces = (percept.force_n * percept.caution).tolist()
        # The fingers together press as hard as the thumb: a check on a thumb that reads low.
        forces[THUMB] = max(forces[THUMB], _OPPOSED * sum(forces[:THUMB]))
        for digit, force in enumerate(forces):
            if believed[digit] and percept.felt_at_s[digit] != self._felt_at_s[digit]:
                self._felt_at_s[digit] = percept.felt_at_s[digit]
                self._felt_n[digit], self._closed_when_felt[digit] = force, settled_rad

    def closed(self, time_s: float, step_rad: float) -> None:
        """Note a command that closed the digits by up to `step_rad`; negative if it opened them."""
        self._closed_rad += step_rad
        self._closings.append((time_s, step_rad, self._frames))

    def room_rad(self, limit_n: float, stiffness_n_rad: float) -> float:
        """The closing that would bring the first digit to the limit; 0 if one is there."""
        room = np.inf
        for digit, (felt, then) in enumerate(
            zip(self._felt_n, self._closed_when_felt, strict=True)
        ):
            if felt == 0 and self._felt_at_s[digit] == -np.inf:
                continue  # It has never felt anything, and so was never closed.
            stiffness = stiffness_n_rad * (1.0 if digit == THUMB else _FINGER_SHARE)
            room = min(room, (AIM * limit_n - felt) / stiffness - max(self._closed_rad - then, 0))
        return max(room, 0.0)

    def memory(self) -> tuple[list[float], list[float]]:
        """What each digit last felt, N, and how far the hand has closed since, rad."""
        return self._felt_n, [self._closed_rad - then for then in self._closed_when_felt]

    def recall(self, felt_n: list[float], closed_since_rad: list[float]) -> None:
        """Go on from an earlier `memory`."""
        self._felt_n = list(felt_n)
        self._closed_when_felt = [self._closed_rad - since for since in closed_since_rad]

    @property
    def unfelt_rad(self) -> float:
        """Closing that was commanded too recently to be felt yet."""
        return sum(step for _, step, _ in self._closings)
