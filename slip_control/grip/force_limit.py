"""How much further the hand may close. Force is felt late, so it has to be foreseen."""

import math
from collections import deque
from operator import itemgetter

from slip_control.estimation.actuator_force import LONGEST_LAG_S
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.contact_state import ContactState

AIM = 0.88
"""The share of the limit that is aimed at, since the estimate is good only to a tenth."""
_NOISE_N = 0.15
"""And however low the limit, the aim is this far under it."""
_REPORTED_LATE_S = 0.02
"""Positions are filtered, so a force is felt at least this long before its joint reports."""
_NEVER = -math.inf
_TRAVEL = itemgetter(1)


def most_forces_n(touch: ContactState) -> list[float]:
    """The most that each pad may be pressing with, given how well it is calibrated."""
    most_n = touch.normal_n * touch.force_safety_factor if touch.most_n is None else touch.most_n
    forces_n: list[float] = most_n.tolist()
    return forces_n


class ForceLimit:
    """A predictor of each pad's force, from what it last felt and the closing since.

        F = F_felt + force_share × stiffness × (travel since that force was settled)

    That also bounds a pad that has frozen or failed: its last feeling just grows old.

    Args:
        least_stiffness: Counted on even if a lower one is given, N per travel.
    """

    def __init__(
        self, hand: HandSpec, force_lag_s: float, period_s: float, least_stiffness: float = 0.0
    ) -> None:
        self._least_stiffness = least_stiffness
        self.lag_s = self._stated_lag_s = force_lag_s
        """From a command until its force is felt: as stated, or as measured if that is longer."""
        self._period_s = period_s
        self._shares = [pad.force_share for pad in hand.pads]
        sides = list(hand.sides.values())
        self._lone_pads = [
            (side[0], other) for side in sides if len(side) == 1 for other in sides if other != side
        ]
        most_frames = round(max(force_lag_s, LONGEST_LAG_S) / period_s)
        self._closings: deque[tuple[float, float, int]] = deque(maxlen=40 * most_frames + 40)
        self._frames = 0
        self._closed = 0.0
        self._felt_n = [0.0] * len(hand.pads)
        self._closed_when_felt = [0.0] * len(hand.pads)
        self._felt_at_s = [_NEVER] * len(hand.pads)
        self.pending_travel = 0.0
        """Closing that was commanded too recently to be felt yet."""

    def update(self, touch: ContactState) -> None:
        """Take in a frame's forces. Call it on every frame."""
        self._frames += 1
        self.lag_s = max(self._stated_lag_s, touch.command_lag_s - _REPORTED_LATE_S)
        self.pending_travel = self._pending(touch.time_s) if self._closings else 0.0
        if not touch.confirmed and touch.felt_at_s == self._felt_at_s:
            return
        settled = self._closed - self.pending_travel
        read_n = most_forces_n(touch)
        forces_n = read_n.copy()
        # A pad alone on its side takes the others' whole reaction: a check on its reading.
        for pad, other_side in self._lone_pads:
            forces_n[pad] = max(forces_n[pad], sum(map(read_n.__getitem__, other_side)))
        if touch.confirmed:
            self._felt_at_s = list(touch.felt_at_s)
            self._felt_n = forces_n
            self._closed_when_felt = [settled] * len(forces_n)
            return
        working, tared = touch.working.tolist(), touch.tared.tolist()
        for pad, felt_at_s in enumerate(touch.felt_at_s):
            if felt_at_s != self._felt_at_s[pad] and working[pad] and tared[pad]:
                self._felt_at_s[pad] = felt_at_s
                self._felt_n[pad] = forces_n[pad]
                self._closed_when_felt[pad] = settled

    def _pending(self, time_s: float) -> float:
        """Forget the closings that have been felt by now, and add up the rest."""
        closings, felt_by_s = self._closings, time_s - self.lag_s
        # Frames must have come as well: time that passed in a stall has shown us nothing.
        felt_by_frame = self._frames - round(self.lag_s / self._period_s)
        while closings and closings[0][0] <= felt_by_s and closings[0][2] <= felt_by_frame:
            closings.popleft()
        return sum(map(_TRAVEL, closings))

    def closed(self, time_s: float, travel: float) -> None:
        """Note a command that closed the hand by up to `travel`; negative if it opened it."""
        self._closed += travel
        self._closings.append((time_s, travel, self._frames))

    def is_reached(self, room: float, dead_band: float) -> bool:
        """No `room`, as `travel_to_limit` gave it, is left, and no closing is still to be felt."""
        return max(room, self.pending_travel) <= dead_band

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
            if (since := closed - self._closed_when_felt[pad]) > 0:
                left -= since
            if left < room:
                room = left
        return max(room, 0.0)

    def state(self) -> tuple[list[float], list[float]]:
        """What each pad last felt, N, and how far the hand has closed since."""
        return self._felt_n, [self._closed - then for then in self._closed_when_felt]

    def restore(self, felt_n: list[float], closed_since: list[float]) -> None:
        """Go on from an earlier `state`."""
        self._felt_n = list(felt_n)
        self._closed_when_felt = [self._closed - since for since in closed_since]
