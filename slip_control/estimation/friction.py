"""The load on the fingertips, and the friction that they can count on."""

from collections import deque

from slip_control.tactile.biotac.frame import FRAME_PERIOD_S

OVERREAD = 1.08
"""Under a load that has grown the skin has crept, and its shear reads this much too high."""
LEAST_FRICTION = 0.25
"""A slip at a lower ratio of load to grip was a blow or a twist, and teaches nothing."""
_WARNED_SHARE = 0.87
"""The share of the limit that is in use when the skin warns."""
_LEVEL, _TREND = 0.16, 0.007
_LOOK_BACK, _SETTLING_FRAMES = 12, 25
_NEW_EPISODE_S = 0.4


class FrictionEstimator:
    """Friction is the ratio of load to grip just before a slip or its warning.

    Attributes:
        load_n: The friction force on all the pads, smoothed.
        load_n_s: How fast it rises.
        ratio: The load over the sum of the normal forces.
        friction: The coefficient; None until something has slipped.
    """

    def __init__(self) -> None:
        self.load_n = self.load_n_s = self.ratio = 0.0
        self.friction: float | None = None
        self._ratios: deque[float] = deque([0.0], maxlen=_LOOK_BACK)
        self._frames, self._settled_at = 0, _SETTLING_FRAMES
        self._told_s, self._at_episode = -float("inf"), 0.0

    def settle(self) -> None:
        """The next readings may jump by a load that was there all along, which is no rise."""
        self._settled_at = self._frames + _SETTLING_FRAMES

    def feel(self, load_n: float, grip_n: float) -> None:
        """Take one frame's friction and normal force, each summed over the fingertips."""
        self._frames += 1
        if self._frames <= self._settled_at:
            self.load_n, self.load_n_s = load_n, 0.0
        expected_n = self.load_n + self.load_n_s * FRAME_PERIOD_S
        surprise_n = load_n - expected_n
        self.load_n = max(expected_n + _LEVEL * surprise_n, 0.0)
        self.load_n_s += _TREND * surprise_n / FRAME_PERIOD_S
        self.ratio = self.load_n / grip_n if grip_n > 0 else 0.0
        self._ratios.append(self.ratio)

    def learn(self, time_s: float, *, slipping: bool) -> None:
        """Take a frame with an alarm or a warning. The ratio as the episode began teaches."""
        quiet_s, self._told_s = time_s - self._told_s, time_s
        if quiet_s > _NEW_EPISODE_S:
            self._at_episode = sum(self._ratios) / len(self._ratios)
        found = self._at_episode / (1.0 if slipping else _WARNED_SHARE)
        if found >= LEAST_FRICTION and self._frames > _SETTLING_FRAMES + _LOOK_BACK:
            self.friction = min(found, self.friction or found)
