"""Added weight: the time for which pellets are felt landing, times the funnel's rate."""

import math
from collections.abc import Sequence

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.kernels import helper, kernel, slotted
from slip_control.tactile.vibration import (
    BLOCK_S,
    FULL_RATE,
    LOAD,
    RING,
    SLIDE,
    SPARSE_RATE,
    THUD,
    VibrationMode,
)

LONGEST_PAUSE_S = 0.2
"""Impacts closer together than this belong to one pour."""
SHORTEST_POUR_S = 0.15
"""A briefer burst is a knock."""
LONGEST_BLIND_S = 1.0
_SLIDE_LEAK, _LOAD_LEAK = 0.6, 0.002


@slotted
class WeightEstimator:
    """A pour timer: added weight = the funnel's rate × the time for which impacts are felt.

    A block holds impacts when the mean over the n pads of (thud + ring) / (rest + spill) passes
    1.3 + 1.6 / √n. The spill is what sliding and squeezing leak into those two bands. While it is
    large enough to hide impacts, a pour under way is taken to go on; that time is given back
    unless impacts are felt again afterwards.

    Args:
        rest_power: Of an untouched pad, in each band.
    """

    rate_kg_s: float
    _thud: float
    _ring: float
    _nominal: Floats
    _nominal_rest: float
    _rest: Floats
    _recent: float
    _poured_s: float
    _burst_s: float
    _quiet_s: float
    _blind_s: float

    def __init__(self, rate_kg_s: float, pads: int, rest_power: Sequence[float]) -> None:
        self.rate_kg_s = rate_kg_s
        self._thud = self._ring = 0.0
        self._nominal = np.array(rest_power, float)
        self._nominal_rest = float(rest_power[THUD] + rest_power[RING])
        self._rest = np.full(pads, self._nominal_rest)
        self._recent = 1.0
        self._poured_s = 0.0
        self._burst_s = self._quiet_s = self._blind_s = 0.0

    @property
    @helper
    def impact_power(self) -> tuple[float, float]:
        """In the thud and ring bands, above rest, summed over every impact felt."""
        return self._thud, self._ring

    @impact_power.setter
    def impact_power(self, power: tuple[float, float]) -> None:
        self._thud, self._ring = power

    @property
    @helper
    def pouring(self) -> bool:
        return self._burst_s >= SHORTEST_POUR_S

    @property
    @helper
    def hears_impacts(self) -> bool:
        """A pour, a knock, or the pause after one."""
        return self._burst_s > 0

    @property
    @helper
    def added_kg(self) -> float:
        under_way_s = self._burst_s + self._blind_s if self.pouring else 0.0
        return (self._poured_s + under_way_s) * self.rate_kg_s

    def restore(self, added_kg: float) -> None:
        """Go on from an earlier estimate."""
        self._poured_s = added_kg / self.rate_kg_s

    @kernel
    def update(self, power: Floats2D, pads: Bools, mode: VibrationMode) -> None:
        """Add one block of band power, shape (pads, 4), as felt by `pads`, shape (pads,), bool."""
        count, level, spill, thud, ring = _impact_level(power, pads, self._rest, self._nominal)
        if count == 0:
            self._end_burst(self._blind_s)
            return
        sparse = mode is SPARSE_RATE
        if sparse:  # One difference a frame is noisy; average over 100 ms.
            level = self._recent = self._recent + 0.1 * (min(level, 8.0) - self._recent)
        if level > 1.3 + 1.6 / math.sqrt(count):
            self._burst_s += self._quiet_s + self._blind_s + BLOCK_S
            self._quiet_s = self._blind_s = 0.0
            if mode is FULL_RATE:
                self._thud += thud
                self._ring += ring
        elif self._burst_s == 0:
            clip, gain = (8.0, 0.003) if sparse else (3.0, 0.01)
            _learn_rest(power, self._rest, self._nominal_rest, clip, gain)
        else:
            if self.pouring and spill > 3 * self._nominal_rest * count:
                self._blind_s += BLOCK_S
            else:
                self._quiet_s += BLOCK_S
            if self._quiet_s > LONGEST_PAUSE_S or self._blind_s > LONGEST_BLIND_S:
                self._end_burst(0.0)

    @helper
    def _end_burst(self, credit_s: float) -> None:
        if self.pouring:
            self._poured_s += self._burst_s + credit_s
        self._burst_s = self._quiet_s = self._blind_s = 0.0


@helper
def _impact_level(
    power: np.ndarray, pads: np.ndarray, rest: np.ndarray, nominal: np.ndarray
) -> tuple[int, float, float, float, float]:
    """The pads' count, mean level over rest and spill, spill, and thud and ring above rest."""
    count, level, spills, thud, ring = 0, 0.0, 0.0, 0.0, 0.0
    for pad in range(len(power)):
        if pads[pad]:
            spill = _SLIDE_LEAK * power[pad, SLIDE] + _LOAD_LEAK * power[pad, LOAD]
            level += (power[pad, THUD] + power[pad, RING]) / (rest[pad] + spill)
            thud += power[pad, THUD] - nominal[THUD]
            ring += power[pad, RING] - nominal[RING]
            count, spills = count + 1, spills + spill
    return count, level / max(count, 1), spills, thud, ring


@helper
def _learn_rest(
    power: np.ndarray, rest: np.ndarray, nominal: float, clip: float, rate: float
) -> None:
    for pad in range(len(power)):
        fast = min(power[pad, THUD] + power[pad, RING], clip * rest[pad])
        rest[pad] = min(max(rest[pad] + rate * (fast - rest[pad]), 0.5 * nominal), 3 * nominal)
