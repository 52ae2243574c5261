"""Taking hold by touch: each actuator closes until it feels the object, then all tighten."""

import math
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from slip_control.grip.gripper import Gripper, Tuning
from slip_control.grip.stepped_grip import SteppedGrip
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.contact_state import ContactState

CLOSED_ON_NOTHING = "the hand closed on nothing"
_TIGHTEN_PER_S = 3.5
_BALANCE_PER_S = 1.5
"""Low enough to settle with 100 ms more delay than the hand has of its own."""
_SETTLES_WITH_LAG_S = 0.2
"""With a longer lag, both are lowered in proportion."""
_SHARE_OF_LIMIT = 0.85
_TOLERANCE = 0.03
_STEADY_S = 0.15
_GIVE_UP_S, _GIVE_UP_LAGS = 18.0, 40


def longest_grasp_s(hand: HandSpec) -> float:
    """The first grip gives up after this long."""
    return _GIVE_UP_S + _GIVE_UP_LAGS * hand.force_lag_s * hand.moves_in_steps


class _Situation(NamedTuple):
    """Which actuators have yet to find the object, and why there can be no grip, if that is so."""

    searching: np.ndarray
    any_searching: bool
    failure: str | None


class FirstGrip:
    """A guarded approach, followed by an integral controller of the normal forces F.

        speed = (3.5 /s × (goal - Σ F) / sides + 1.5 /s × n × (the side's mean F - F)) / stiffness

    for each touching pad, of the n on its side. An actuator takes the mean over its pads. For a
    hand that moves in steps, `SteppedGrip` gives the first term.

    Attributes:
        done: The grip has reached its force and is steady.
        failure: Why there will be no grip, once that is plain.
    """

    def __init__(self, gripper: Gripper) -> None:
        self._gripper = gripper
        self._sides = [np.flatnonzero(side).tolist() for side in gripper.on_side]
        self._carried = [np.flatnonzero(pads).tolist() for pads in gripper.carries]
        # For each actuator and side, the pads that it brings to bear there.
        self._groups = gripper.carries[:, None] & gripper.on_side
        self._stepped = SteppedGrip() if gripper.moves_in_steps else None
        self._give_up_s = longest_grasp_s(gripper.hand)
        self.done = False
        self.failure: str | None = None
        self._elapsed_s = 0.0
        self._steady_s = 0.0
        self._blocked = False
        self._known: tuple[list[bytes], _Situation] | None = None

    def goal_n(self, wanted_n: float, limit_n: float, touch: ContactState) -> float:
        """The sum of the normal forces to aim at: as wanted, or as much as the limit allows."""
        factor = max(touch.force_safety_factor.tolist())
        return float(min(wanted_n, _SHARE_OF_LIMIT * len(self._sides) * limit_n / factor))

    def step(
        self,
        touch: ContactState,
        free: np.ndarray,
        goal_n: float,
        tuning: Tuning,
        dt_s: float,
        limit_n: float = math.inf,
        lag_s: float = 0.0,
        *,
        at_limit: bool = False,
        pending_travel: float = 0.0,
    ) -> np.ndarray:
        """How far to close each actuator in this frame, shape (actuators,).

        Args:
            free: Shape (actuators,), bool: those that have travel left.
            limit_n, lag_s: Closing goes on unfelt for the lag, and must not pass the limit then.
            at_limit: No more closing is allowed, so a grip short of its goal is done too.
            pending_travel: Closing that is not felt yet.
        """
        self._elapsed_s += dt_s
        searching, any_searching, failure = self._situation(touch, free)
        if failure:
            self.failure = failure
        elif self._elapsed_s > self._give_up_s:
            self.failure = f"the grip did not settle in {self._give_up_s:.0f} s"
            if self._blocked:
                self.failure += f": the limit of {limit_n:g} N came before every fingertip touched"
        if self.failure:
            return np.zeros(len(free))
        unfelt_n = _SHARE_OF_LIMIT * limit_n / max(touch.force_safety_factor.tolist())
        safe_speeds = unfelt_n / max(lag_s, 1e-3) / tuning.stiffnesses
        approach = np.minimum(tuning.approach_speeds, safe_speeds) * dt_s
        if any_searching:
            self._blocked |= at_limit
            self._steady_s = 0.0
            return searching * approach
        grip_n = float(touch.normal_n.sum())
        damping = _SETTLES_WITH_LAG_S / max(lag_s, _SETTLES_WITH_LAG_S)
        if self._stepped:
            pending_n = len(self._sides) * tuning.stiffness * pending_travel
            forces_n = grip_n, goal_n, pending_n
            error_n = self._stepped.missing_n(*forces_n, lag_s, dt_s, at_limit=at_limit) / damping
            self.done = self._stepped.done
            if not error_n:
                return np.zeros(len(free))
        else:
            error_n = goal_n - grip_n
            reached = abs(error_n) < _TOLERANCE * goal_n or (at_limit and error_n > 0)
            self._steady_s = self._steady_s + dt_s if reached else 0.0
            self.done = self._steady_s >= max(_STEADY_S, lag_s)
        steps = self._force_rates(touch, error_n) * (dt_s * damping) / tuning.stiffnesses
        return np.minimum(np.maximum(steps, -approach), approach)

    def _situation(self, touch: ContactState, free: np.ndarray) -> _Situation:
        """It seldom changes, so it is worked out only when the flags that it rests on do."""
        flags = [one.tobytes() for one in (touch.working, touch.tared, touch.contact, free)]
        if self._known is None or flags != self._known[0]:
            feeling = touch.working & touch.tared  # An actuator that cannot feel stays open.
            waiting = (self._groups @ feeling) & ~(self._groups @ touch.contact)
            searching = waiting.any(axis=1) & free
            failure = None
            if not self._gripper.opposed(feeling):
                failure = "a grip needs working, tared fingertips on two sides"
            elif not searching.any() and not self._gripper.opposed(touch.contact):
                failure = CLOSED_ON_NOTHING
            self._known = flags, _Situation(searching, bool(searching.any()), failure)
        return self._known[1]

    def _force_rates(self, touch: ContactState, error_n: float) -> np.ndarray:
        """How fast each actuator should raise its side's force, N/s; 0 if it does not touch."""
        force_n, contact = touch.normal_n.tolist(), touch.contact.tolist()
        rates = [_TIGHTEN_PER_S * error_n / len(self._sides)] * len(force_n)
        for side in self._sides:
            if len(side) > 1 and (pressing_n := [force_n[pad] for pad in side if contact[pad]]):
                mean_n = _mean(pressing_n)
                for pad in side:
                    rates[pad] += _BALANCE_PER_S * len(side) * (mean_n - force_n[pad])
        return np.array(
            [_mean([rates[pad] for pad in pads if contact[pad]]) for pads in self._carried]
        )


def _mean(values: list[float]) -> float:
    """0 of none. The last bit of `sum` depends on Python's version."""
    return reduce(add, values, 0.0) / max(len(values), 1)
