"""The load on the pads, and the friction that they can count on."""

import math

from slip_control.estimation.row_queue import RowQueue
from slip_control.kernels import helper, kernel, slotted
from slip_control.rates import REFERENCE_PERIOD_S, TIME_TOLERANCE_S, gain_at
from slip_control.tactile.pad_contacts import TYPICAL_FRICTION

LEAST_FRICTION = 0.25
"""A slip at a lower ratio of load to grip was a blow or a twist, and teaches nothing."""
_WARNED_SHARE = 0.87
"""The share of the limit that is in use when the skin warns."""
_ALPHA, _BETA = 0.16, 0.007
_LOOK_BACK_S, _SETTLING_S = 0.12, 0.25
_NEW_EPISODE_S, _FIRST_MOMENTS_S = 0.4, 0.035
_SKIN_TRAILS_S = 0.15
_QUICK = 0.5
_NEAR_HIGHEST, _FORGETTING_S = 0.85, 20.0


@slotted
class AlphaBetaFilter:
    """An alpha-beta filter, which tracks a level x that is never negative, and its rate v.

        innovation = z - (x + v dt)
        x ← x + v dt + α innovation
        v ← v + β innovation / dt

    α and β are given for dt = 10 ms, and are rescaled to keep the response at any other.
    """

    level: float
    rate: float
    _alpha: float
    _beta: float

    def __init__(self, alpha: float, beta: float) -> None:
        self._alpha = alpha
        self._beta = beta
        self.level = 0.0
        self.rate = 0.0

    @helper
    def reset(self, level: float) -> None:
        self.level = level
        self.rate = 0.0

    @helper
    def update(self, measured: float, dt_s: float) -> None:
        alpha = gain_at(self._alpha, dt_s)
        predicted = self.level + self.rate * dt_s
        innovation = measured - predicted
        self.level = max(predicted + alpha * innovation, 0.0)
        self.rate += self._beta * (alpha / self._alpha) * innovation / REFERENCE_PERIOD_S


@slotted
class FrictionEstimator:
    """An estimate of the friction coefficient μ from the slips that have been felt.

    Friction cannot be exceeded, so μ is the highest load / grip of the 0.12 s before a slip and of
    its first moments. A slip under 85 % of the highest ratio that has held was a twist, a blow or a
    false alarm, and teaches nothing. A warning counts as a slip at 87 % of the limit.

    The skin trails a load that comes abruptly, as in a lift, so such a slip gives only a lower
    bound. Until a gradual slip shows μ, it is the geometric mean of that bound and a typical μ.

    Attributes:
        load: The filtered friction force on all the pads, N, and how fast it rises.
        ratio: The load over the sum of the normal forces.
        friction: The coefficient; None until something has slipped.
    """

    load: AlphaBetaFilter
    ratio: float
    friction: float | None
    _bound: float | None
    _abrupt: bool
    _before: tuple[float | None, float | None]
    _elapsed_s: float
    _settled_s: float
    _ratios: RowQueue
    """The elapsed time and the quick ratio of each recent frame."""
    _alarm_s: float
    _onset_s: float
    _quick_ratio: float
    _highest_ratio: float
    _ratio_at_onset: float

    def __init__(self) -> None:
        self.load = AlphaBetaFilter(_ALPHA, _BETA)
        self.ratio = 0.0
        self.friction = None
        self._bound = None
        self._abrupt = False
        self._before = None, None
        self._elapsed_s = 0.0
        self._settled_s = _SETTLING_S
        self._ratios = RowQueue(2, most=1000)
        self._ratios.push()
        self._alarm_s = self._onset_s = -float("inf")
        self._quick_ratio = self._highest_ratio = self._ratio_at_onset = 0.0

    @helper
    def settle(self) -> None:
        """The next readings may jump by a load that was there all along, which is no rise."""
        self._settled_s = self._elapsed_s + _SETTLING_S

    @helper
    def rescale(self, factor: float) -> None:
        """The loads so far should have read that many times as much."""
        self.load.level *= factor
        self.load.rate *= factor
        if self.friction is not None:
            self._rescale_friction(factor)
        self._quick_ratio *= factor
        self._highest_ratio *= factor
        self._ratio_at_onset *= factor

    def _rescale_friction(self, factor: float) -> None:
        self.friction = self.friction and self.friction * factor
        friction, bound = self._before
        self._before = friction and friction * factor, bound and bound * factor
        if self._bound:
            self._bound *= factor
            self.friction = _from_bound(self._bound)

    @kernel
    def update(self, load_n: float, grip_n: float, dt_s: float) -> None:
        """Take one frame's friction and normal force, each summed over the pads."""
        self._elapsed_s += dt_s
        if self._elapsed_s <= self._settled_s + TIME_TOLERANCE_S:
            self.load.reset(load_n)
        self.load.update(load_n, dt_s)
        self.ratio = self.load.level / grip_n if grip_n > 0 else 0.0
        now = load_n / grip_n if grip_n > 0 else 0.0
        self._quick_ratio += gain_at(_QUICK, dt_s) * (now - self._quick_ratio)
        ratios = self._ratios
        newest = ratios.push()
        rows = ratios.rows
        rows[newest, 0] = self._elapsed_s
        rows[newest, 1] = self._quick_ratio
        while self._elapsed_s - rows[ratios.at(0), 0] > _LOOK_BACK_S - TIME_TOLERANCE_S:
            held = rows[ratios.at(0), 1]
            ratios.pop()
            self._highest_ratio = max(self._highest_ratio * (1 - dt_s / _FORGETTING_S), held)

    def note_jump(self, time_s: float) -> None:
        """The load has jumped. If a slip has just begun, that was why, and it taught nothing."""
        if not self._abrupt and time_s - self._onset_s < _SKIN_TRAILS_S:
            self._abrupt = True
            self.friction, self._bound = self._before

    def learn(self, time_s: float, *, slipping: bool, abrupt: bool = False) -> None:
        """Take a frame with an alarm or a warning. `abrupt`: the arm moves, or the load jumps."""
        if time_s - self._alarm_s > _NEW_EPISODE_S:
            self._onset_s, self._abrupt = time_s, abrupt
            self._before = self.friction, self._bound
            self._ratio_at_onset = float(self._ratios.ordered()[:, 1].max())
        self._alarm_s = time_s
        if time_s - self._onset_s > _FIRST_MOMENTS_S:
            return
        self._ratio_at_onset = max(self._ratio_at_onset, self._quick_ratio)
        found = self._ratio_at_onset / (1.0 if slipping else _WARNED_SHARE)
        if found < max(LEAST_FRICTION, _NEAR_HIGHEST * self._highest_ratio):
            return
        if not self._abrupt:
            self.friction, self._bound = found, None
        elif self.friction is None or self._bound:
            self._bound = max(found, self._bound or 0.0)
            self.friction = _from_bound(self._bound)


def _from_bound(bound: float) -> float:
    return math.sqrt(bound * max(bound, TYPICAL_FRICTION))
