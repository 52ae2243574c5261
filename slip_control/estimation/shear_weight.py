"""Added weight from the skin's shear, and what it says together with the timed pour."""

import math

import numpy as np

from slip_control.compiled import in_place

GRAVITY = 9.81
_OVERREAD_SMOOTH, _OVERREAD_PELLETS = 1.05, 1.09
"""The skin creeps under a load, and further under one that wavers."""
_SHEAR_SHARE, _SHEAR_KG = 0.085, 0.012
_TIMED_SHARE, _TIMED_KG = 0.02, 0.003
_FUNNEL_SHARE = 0.3
"""Standard deviations: of shear, of a timed pour, and of a funnel that is off its rate."""
_RIGHT, _OFF, _UNHEARD = 0.72, 0.2, 0.08
"""How likely each is beforehand: the stated rate holds; it does not; impacts go unfelt."""
_UNCHECKED_SHARE = math.sqrt(_TIMED_SHARE**2 + _OFF / (_RIGHT + _OFF) * _FUNNEL_SHARE**2)
_SMOOTHING = 0.08


class ShearScale:
    """Weighs by how far each pad's shear has grown, along its own direction, since it was zeroed.

    Attributes:
        added_kg: The reading.
    """

    def __init__(self, added_kg: float = 0.0) -> None:
        self.added_kg = self._at_zero_kg = added_kg
        self._timed_kg = self._timed_at_zero_kg = math.nan
        self._smooth, self._zero = np.zeros((2, 5, 3))
        self._zeroed = False

    def update(self, shear_n: np.ndarray, timed_kg: float, *, steady: bool, moved: bool) -> None:
        """Take one frame's shear, shape (5, 3), and the timed pour so far.

        Args:
            steady: The shear is the weight. Otherwise the reading follows the timed pour.
            moved: What changes now is not a pour: the hand lifts, turns or sets down the object.
        """
        grown_n = _grown(shear_n, self._smooth, self._zero)
        if moved:
            self._zeroed = False
        if moved or not steady:
            self.added_kg += 0.0 if math.isnan(self._timed_kg) else timed_kg - self._timed_kg
        elif not self._zeroed:
            self._zero[:], self._zeroed = self._smooth, True
            self._at_zero_kg, self._timed_at_zero_kg = self.added_kg, timed_kg
        else:
            grown_kg = grown_n / GRAVITY
            heard = min((timed_kg - self._timed_at_zero_kg) / (0.4 * abs(grown_kg) + 1e-3), 1.0)
            overread = _OVERREAD_SMOOTH + (_OVERREAD_PELLETS - _OVERREAD_SMOOTH) * max(heard, 0.0)
            self.added_kg = self._at_zero_kg + grown_kg / overread
        self._timed_kg = timed_kg


def timed_alone(timed_kg: float) -> tuple[float, float]:
    """The estimate and its standard deviation, kg, where nothing can check the funnel's rate."""
    return timed_kg, math.hypot(_UNCHECKED_SHARE * timed_kg, _TIMED_KG)


@in_place
def combine(timed_kg: float, shear_kg: float) -> tuple[float, float]:
    """The estimate and its standard deviation, kg, over three accounts of the two readings.

    Timing is far the more exact if the funnel keeps its rate and every pellet is felt. Shear is
    rough, but it tells whether that is so.
    """
    shear_kg = max(shear_kg, 0.0)
    shear_variance = (_SHEAR_SHARE * shear_kg) ** 2 + _SHEAR_KG**2
    apart = timed_kg - shear_kg
    total = mean = square = 0.0
    for prior, share in ((_RIGHT, _TIMED_SHARE), (_OFF, _FUNNEL_SHARE)):
        timed_variance = (share * timed_kg) ** 2 + _TIMED_KG**2
        both = timed_variance + shear_variance
        weight = prior * math.exp(-(apart**2) / (2 * both)) / math.sqrt(2 * math.pi * both)
        value = timed_kg - apart * timed_variance / both
        total, mean = total + weight, mean + weight * value
        square += weight * (value**2 + timed_variance * shear_variance / both)
    weight = _UNHEARD / (max(shear_kg, timed_kg) + 0.1)
    total, mean = total + weight, mean + weight * shear_kg
    square += weight * (shear_kg**2 + shear_variance)
    mean /= total
    return mean, math.sqrt(max(square / total - mean**2, 0.0))


@in_place
def _grown(shear_n: np.ndarray, smooth: np.ndarray, zero: np.ndarray) -> float:
    total = 0.0
    for pad in range(len(shear_n)):
        along = squares = 0.0
        for axis in range(3):
            smooth[pad, axis] += _SMOOTHING * (shear_n[pad, axis] - smooth[pad, axis])
            along += (smooth[pad, axis] - zero[pad, axis]) * smooth[pad, axis]
            squares += smooth[pad, axis] ** 2
        total += along / math.sqrt(squares + 1e-6)
    return total
