"""Taking hold by touch: each digit closes until it feels the object, then all tighten together."""

import numpy as np

from slip_control.grip.perception import Percept
from slip_control.grip.settings import GripSettings
from slip_control.tactile.biotac.frame import THUMB

_TIGHTEN_PER_S = 3.5
_BALANCE_PER_S = 1.5
"""Low enough to settle with 100 ms more delay than the hand has of its own."""
_TOLERANCE = 0.03
_STEADY_S = 0.15
_GIVE_UP_S = 12.0


class FirstGrip:
    """Attributes:
    done: The grip has reached its force and is steady.
    failure: Why there will be no grip, once that is plain.
    """

    def __init__(self) -> None:
        self.done = False
        self.failure: str | None = None
        self._elapsed_s = self._steady_s = 0.0

    def step(
        self, percept: Percept, free: np.ndarray, settings: GripSettings, dt_s: float
    ) -> np.ndarray:
        """How far to close each digit in this frame, shape (5,), rad.

        Args:
            free: Shape (5,), bool: the digits that have travel left.
        """
        self._elapsed_s += dt_s
        contact = percept.contact
        feeling = percept.touch.working & percept.tared  # A digit that cannot feel stays open.
        searching = feeling & free & ~contact
        if not (feeling[THUMB] and feeling[:THUMB].any()):
            self.failure = "a grip needs a working, tared thumb and one finger"
        elif not searching.any() and not (contact[THUMB] and contact[:THUMB].any()):
            self.failure = "the hand closed on nothing"
        elif self._elapsed_s > _GIVE_UP_S:
            self.failure = f"the grip did not settle in {_GIVE_UP_S:g} s"
        if self.failure:
            return np.zeros(len(free))
        approach_rad = settings.approach_speed_rad_s * dt_s
        if searching.any():
            self._steady_s = 0.0
            return searching * approach_rad

        # The thumb takes half of the sum by itself, so only the fingers are balanced.
        force = percept.force_n
        goal_n = min(
            settings.first_grip_n, 1.7 * settings.limit_n(percept.container) / percept.caution.max()
        )
        error_n = goal_n - force.sum()
        uneven_n = np.zeros(len(force))
        uneven_n[:THUMB] = force[:THUMB][contact[:THUMB]].mean() - force[:THUMB]
        self._steady_s = self._steady_s + dt_s if abs(error_n) < _TOLERANCE * goal_n else 0.0
        self.done = self._steady_s >= _STEADY_S
        speed = _TIGHTEN_PER_S * error_n / 2 + _BALANCE_PER_S * 4 * uneven_n
        return (
            np.clip(speed * dt_s / settings.stiffness_n_rad, -approach_rad, approach_rad) * contact
        )
