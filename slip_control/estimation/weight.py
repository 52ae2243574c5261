"""Added weight: the time for which pellets are felt landing, times the funnel's rate."""

import math

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.biotac.frame import FINGERS
from slip_control.tactile.biotac.pac_bands import (
    BLOCK_S,
    LOAD,
    REST_POWER,
    RING,
    SLIDE,
    THUD,
    PacMode,
)

LONGEST_PAUSE_S = 0.2
"""Impacts closer together than this belong to one pour."""
SHORTEST_POUR_S = 0.15
"""A briefer burst is a knock."""
LONGEST_BLIND_S = 1.0
_REST = REST_POWER[THUD] + REST_POWER[RING]
_SLIDE_LEAK, _LOAD_LEAK = 0.6, 0.002


class WeightEstimator:
    """Impacts show above 240 Hz. Sliding and squeezing spill a little into those bands.

    Their spill is taken off first. While it is large enough to hide impacts, a pour under way is
    taken to go on; that time is given back unless impacts are felt again afterwards.

    Attributes:
        impact_power: In the thud and ring bands, above rest, summed over every impact felt.
    """

    def __init__(self, rate_kg_s: float) -> None:
        self.rate_kg_s = rate_kg_s
        self.impact_power = 0.0, 0.0
        self._rest = np.full(len(FINGERS), _REST)
        self._recent = 1.0
        self._poured_s = 0.0
        self._burst_s = self._quiet_s = self._blind_s = 0.0

    @property
    def pouring(self) -> bool:
        return self._burst_s >= SHORTEST_POUR_S

    @property
    def added_kg(self) -> float:
        under_way_s = self._burst_s + self._blind_s if self.pouring else 0.0
        return (self._poured_s + under_way_s) * self.rate_kg_s

    def resume(self, added_kg: float) -> None:
        """Go on from an earlier estimate."""
        self._poured_s = added_kg / self.rate_kg_s

    def update(self, power: np.ndarray, fingers: np.ndarray, mode: PacMode) -> None:
        """Add one block of band power, shape (5, 4), as felt by `fingers`, shape (5,), bool."""
        count, level, spill, thud, ring = _listen(power, fingers, self._rest)
        if count == 0:
            self._end_burst(self._blind_s)
            return
        sparse = mode is PacMode.SPARSE
        if sparse:  # One difference a frame is noisy; average over 100 ms.
            level = self._recent = self._recent + 0.1 * (min(level, 8.0) - self._recent)
        if level > 1.3 + 1.6 / math.sqrt(count):
            self._burst_s += self._quiet_s + self._blind_s + BLOCK_S
            self._quiet_s = self._blind_s = 0.0
            if mode is PacMode.FULL:
                self.impact_power = self.impact_power[0] + thud, self.impact_power[1] + ring
        elif self._burst_s == 0:
            _learn_rest(power, self._rest, *((8.0, 0.003) if sparse else (3.0, 0.01)))
        else:
            if self.pouring and spill > 3 * _REST * count:
                self._blind_s += BLOCK_S
            else:
                self._quiet_s += BLOCK_S
            if self._quiet_s > LONGEST_PAUSE_S or self._blind_s > LONGEST_BLIND_S:
                self._end_burst(0.0)

    def _end_burst(self, credit_s: float) -> None:
        if self.pouring:
            self._poured_s += self._burst_s + credit_s
        self._burst_s = self._quiet_s = self._blind_s = 0.0


@in_place
def _listen(
    power: np.ndarray, fingers: np.ndarray, rest: np.ndarray
) -> tuple[int, float, float, float, float]:
    """The fingers' count, mean level over rest and spill, spill, and thud and ring above rest."""
    count, level, spills, thud, ring = 0, 0.0, 0.0, 0.0, 0.0
    for finger in range(len(power)):
        if fingers[finger]:
            spill = _SLIDE_LEAK * power[finger, SLIDE] + _LOAD_LEAK * power[finger, LOAD]
            level += (power[finger, THUD] + power[finger, RING]) / (rest[finger] + spill)
            thud += power[finger, THUD] - REST_POWER[THUD]
            ring += power[finger, RING] - REST_POWER[RING]
            count, spills = count + 1, spills + spill
    return count, level / max(count, 1), spills, thud, ring


@in_place
def _learn_rest(power: np.ndarray, rest: np.ndarray, clip: float, rate: float) -> None:
    for finger in range(len(power)):
        fast = min(power[finger, THUD] + power[finger, RING], clip * rest[finger])
        rest[finger] = min(max(rest[finger] + rate * (fast - rest[finger]), 0.5 * _REST), 3 * _REST)
