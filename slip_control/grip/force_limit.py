"""How much further the hand may close. Force is felt late, so it has to be foreseen."""

import math
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Floats, Ints
from slip_control.estimation.actuator_force import LONGEST_LAG_S
from slip_control.kernels import helper, kernel, slotted
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.contact_state import ContactState

AIM = 0.88
"""The share of the limit that is aimed at, since the estimate is good only to a tenth."""
_NOISE_N = 0.15
"""And however low the limit, the aim is this far under it."""
_REPORTED_LATE_S = 0.02
"""Positions are filtered, so a force is felt at least this long before its joint reports."""
_NEVER = -math.inf
_CLOSING = np.dtype([("time_s", float), ("travel", float), ("frame", np.int64)])


@helper
def _most_force_n(touch: ContactState, pad: int) -> float:
    """The most that a pad may be pressing with, given how well it is calibrated."""
    most_n = touch.most_n
    return float(
        touch.normal_n[pad] * touch.force_safety_factor[pad] if most_n is None else most_n[pad]
    )


@kernel
def largest_force_n(touch: ContactState) -> float:
    """The most that any pad may be pressing with."""
    largest_n = -math.inf
    for pad in range(len(touch.normal_n)):
        largest_n = max(largest_n, _most_force_n(touch, pad))
    return largest_n


@slotted
class ForceLimit:
    """A predictor of each pad's force, from what it last felt and the closing since.

        F = F_felt + force_share × stiffness × (travel since that force was settled)

    That also bounds a pad that has frozen or failed: its last feeling just grows old.

    Args:
        least_stiffness: Counted on even if a lower one is given, N per travel.

    Attributes:
        lag_s: From a command until its force is felt: as stated, or as measured if that is longer.
        pending_travel: Closing that was commanded too recently to be felt yet.
    """

    lag_s: float
    pending_travel: float
    _least_stiffness: float
    _stated_lag_s: float
    _period_s: float
    _shares: Floats
    _sides: Ints
    _side_count: int
    _alone: Bools
    _closings: Annotated[np.ndarray, _CLOSING, 1]
    """A ring. Those that are pending have the numbers from `_oldest` up to `_newest`."""
    _oldest: int
    _newest: int
    _frames: int
    _closed: float
    _felt_n: Floats
    _closed_when_felt: Floats
    _felt_at_s: Floats

    def __init__(
        self, hand: HandSpec, force_lag_s: float, period_s: float, least_stiffness: float = 0.0
    ) -> None:
        self._least_stiffness = least_stiffness
        self.lag_s = self._stated_lag_s = force_lag_s
        self._period_s = period_s
        self._shares = np.array([pad.force_share for pad in hand.pads])
        self._sides = np.array([list(hand.sides).index(pad.side) for pad in hand.pads])
        self._side_count = len(hand.sides)
        self._alone = np.bincount(self._sides)[self._sides] == 1
        most_frames = round(max(force_lag_s, LONGEST_LAG_S) / period_s)
        self._closings = np.zeros(40 * most_frames + 40, _CLOSING)
        self._oldest = 0
        self._newest = -1
        self._frames = 0
        self._closed = 0.0
        self._felt_n = np.zeros(len(hand.pads))
        self._closed_when_felt = np.zeros(len(hand.pads))
        self._felt_at_s = np.full(len(hand.pads), _NEVER)
        self.pending_travel = 0.0

    @kernel
    def update(self, touch: ContactState) -> None:
        """Take in a frame's forces. Call it on every frame."""
        if len(touch.normal_n) != len(self._felt_n) or len(touch.felt_at_s) != len(self._felt_n):
            raise ValueError("the frame has another number of pads than the hand")
        self._frames += 1
        self.lag_s = max(self._stated_lag_s, touch.command_lag_s - _REPORTED_LATE_S)
        self.pending_travel = self._pending(touch.time_s)
        for pad in range(len(self._felt_n)):
            felt_at_s = touch.felt_at_s[pad]
            fresh = felt_at_s != self._felt_at_s[pad] and touch.working[pad] and touch.tared[pad]
            if fresh or touch.confirmed:
                self._felt_at_s[pad] = felt_at_s
                self._felt_n[pad] = self._checked_force_n(touch, pad)
                self._closed_when_felt[pad] = self._closed - self.pending_travel

    @helper
    def _checked_force_n(self, touch: ContactState, pad: int) -> float:
        """A pad alone on its side takes the others' whole reaction: a check on its reading."""
        force_n, sides = _most_force_n(touch, pad), self._sides
        for side in range(self._side_count if self._alone[pad] else 0):
            side_n = 0.0
            for other in range(len(sides)):
                if sides[other] == side:
                    side_n += _most_force_n(touch, other)
            force_n = max(force_n, side_n)
        return force_n

    @helper
    def _pending(self, time_s: float) -> float:
        """Forget the closings that have been felt by now, and add up the rest."""
        felt_by_s = time_s - self.lag_s
        # Frames must have come as well: time that passed in a stall has shown us nothing.
        felt_by_frame = self._frames - round(self.lag_s / self._period_s)
        closings, oldest, travel = self._closings, self._oldest, 0.0
        for number in range(oldest, self._newest + 1):
            closing = closings[number % len(closings)]
            felt = closing["time_s"] <= felt_by_s and closing["frame"] <= felt_by_frame
            if felt and number == oldest:
                oldest += 1
            else:
                travel += closing["travel"]
        self._oldest = oldest
        return travel

    @kernel
    def closed(self, time_s: float, travel: float) -> None:
        """Note a command that closed the hand by up to `travel`; negative if it opened it."""
        self._closed += travel
        self._newest += 1
        self._oldest = max(self._oldest, self._newest + 1 - len(self._closings))
        closing = self._closings[self._newest % len(self._closings)]
        closing["time_s"] = time_s
        closing["travel"] = travel
        closing["frame"] = self._frames

    def is_reached(self, room: float, dead_band: float) -> bool:
        """No `room`, as `travel_to_limit` gave it, is left, and no closing is still to be felt."""
        return max(room, self.pending_travel) <= dead_band

    @kernel
    def travel_to_limit(self, limit_n: float, stiffness: float, share: float = 1.0) -> float:
        """The closing that would bring the first pad to the limit; 0 if one is there.

        Args:
            share: Of the stiffness, for an object that was measured to be softer.
        """
        room, aim_n, closed = math.inf, min(AIM * limit_n, limit_n - _NOISE_N), self._closed
        stiffness = share * max(stiffness, self._least_stiffness)
        for pad, felt_n in enumerate(self._felt_n):
            if felt_n == 0 and self._felt_at_s[pad] == _NEVER:
                continue  # It has never felt anything, and so was never closed.
            left = (aim_n - felt_n) / (stiffness * self._shares[pad])
            if closed > self._closed_when_felt[pad]:
                left -= closed - self._closed_when_felt[pad]
            if left < room:
                room = left
        return max(room, 0.0)

    def state(self) -> tuple[list[float], list[float]]:
        """What each pad last felt, N, and how far the hand has closed since."""
        return self._felt_n.tolist(), (self._closed - self._closed_when_felt).tolist()

    def restore(self, felt_n: list[float], closed_since: list[float]) -> None:
        """Go on from an earlier `state`."""
        self._felt_n[:] = felt_n
        self._closed_when_felt[:] = self._closed - np.array(closed_since)
