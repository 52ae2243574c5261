"""Added weight from the skin's shear, and what it says together with the timed pour."""

import math

import numpy as np

from slip_control.arrays import Floats2D
from slip_control.estimation.shear_gain import Gain
from slip_control.kernels import helper, hypot, kernel, slotted
from slip_control.rates import gain_at
from slip_control.tactile.sensor_spec import ShearTuning

GRAVITY = 9.81
_TIMED_SHARE, _TIMED_KG = 0.02, 0.003
_FUNNEL_SHARE = 0.2
"""Standard deviations: of a timed pour, and of a funnel that is off its rate."""
_UNHEARD = 0.08
_STATED_HOLDS, _MEASURED_HOLDS = 0.5, 0.82
"""How likely each is beforehand: impacts go unfelt; the funnel keeps a rate that was only stated,
or one that was measured."""
_UNCHECKED_SHARE = 0.15
_SMOOTHING = 0.08
_EXACT = Gain(1.0, 0.0)


@slotted
class ShearScale:
    """A scale that weighs by how far each pad's shear has grown since it was zeroed.

        added = Σ (T - T₀) · d / (g × overread),  over the pads' low-passed shears T

    d is gravity's direction or, where that is not known, the shear's own.

    Args:
        timed: The sensor can time a pour too, so that `estimate` has two readings to go by.
        checked: The funnel's rate was measured.

    Attributes:
        added_kg: The reading, in the shear's own gain.
        since_grasp_n: The same sum from the first frame on, whatever the hand has done.
    """

    added_kg: float
    since_grasp_n: float
    _sd_share: float
    _sd_kg: float
    _smooth_overread: float
    _pellets_overread: float
    _holds: float
    _timed: bool
    _gain: float
    _at_zero_kg: float
    _timed_kg: float
    _timed_at_zero_kg: float
    _smooth: Floats2D
    _zero: Floats2D
    _at_grasp: Floats2D
    _zeroed: bool
    _grasped: bool

    def __init__(
        self, pads: int, tuning: ShearTuning, *, timed: bool, checked: bool = False
    ) -> None:
        self._holds = _MEASURED_HOLDS if checked else _STATED_HOLDS
        self._sd_share = tuning.weight_sd_share
        self._sd_kg = tuning.weight_sd_kg
        self._smooth_overread, self._pellets_overread = tuning.weight_overread
        self._timed = timed
        self.added_kg = self._at_zero_kg = 0.0
        self._timed_kg = self._timed_at_zero_kg = math.nan
        self._smooth, self._zero, self._at_grasp = np.zeros((3, pads, 3))
        self._zeroed = self._grasped = False
        self.since_grasp_n = 0.0
        self._gain = 1.0

    @helper
    def estimate(self, timed_kg: float, gain: Gain = _EXACT) -> tuple[float, float]:
        """The added weight and its standard deviation, kg."""
        self._gain = gain.value
        shear_kg = max(self.added_kg, 0.0) / gain.value
        # Two of these reach as far up as two of the gain's own, which is log-normal.
        sd_share = hypot(self._sd_share, math.expm1(2 * gain.sd) / 2)
        if not self._timed:
            return shear_kg, hypot(sd_share * shear_kg, self._sd_kg)
        return combine(timed_kg, shear_kg, sd_share, self._sd_kg, self._holds)

    @kernel
    def update(
        self,
        shear_n: Floats2D,
        timed_kg: float,
        dt_s: float,
        steady: bool,
        moved: bool,
        down: Floats2D | None = None,
    ) -> None:
        """Take one frame's shear, shape (pads, 3), and the timed pour so far.

        Args:
            steady: The shear is the weight. Otherwise the reading follows the timed pour.
            moved: What changes now is not a pour: the hand lifts, turns or sets down the object.
            down: Gravity's direction in each pad's axes, shape (pads, 3).
        """
        if not self._grasped:
            _copy(shear_n, self._at_grasp)
            _copy(shear_n, self._smooth)
            self._grasped = True
        smoothing = gain_at(_SMOOTHING, dt_s)
        along = self._smooth if down is None else down
        zeros = self._zero, self._at_grasp
        grown_n, self.since_grasp_n = _grown(shear_n, smoothing, self._smooth, *zeros, along)
        if moved:
            self._zeroed = False
        if moved or not steady:
            self.added_kg += (
                0.0 if math.isnan(self._timed_kg) else (timed_kg - self._timed_kg) * self._gain
            )
        elif not self._zeroed:
            _copy(self._smooth, self._zero)
            self._zeroed = True
            self._at_zero_kg = self.added_kg
            self._timed_at_zero_kg = timed_kg
        else:
            grown_kg = grown_n / GRAVITY
            heard = min(
                (timed_kg - self._timed_at_zero_kg) / (0.4 * abs(grown_kg) / self._gain + 1e-3), 1.0
            )
            smooth = self._smooth_overread
            overread = smooth + (self._pellets_overread - smooth) * max(heard, 0.0)
            self.added_kg = self._at_zero_kg + grown_kg / overread
        self._timed_kg = timed_kg


@helper
def timed_alone(timed_kg: float) -> tuple[float, float]:
    """The estimate and its standard deviation, kg, where nothing can check the funnel's rate.

    Water is not heard, so until something is, the weight is unknown.
    """
    if not timed_kg:
        return 0.0, math.inf
    return timed_kg, hypot(_UNCHECKED_SHARE * timed_kg, _TIMED_KG)


@kernel
def combine(
    timed_kg: float, shear_kg: float, sd_share: float, sd_kg: float, holds: float
) -> tuple[float, float]:
    """The mean and standard deviation, kg, of a mixture of three hypotheses.

    The funnel keeps its rate, with the prior `holds`; it does not; or impacts go unfelt. Under the
    first two, the timed weight t and the shear's s are fused by their variances, and the hypothesis
    is weighted by its prior times the likelihood N(t - s; 0, σt² + σs²). Under the third, the
    estimate is s, and t is uniform. Timing is far the more exact if it holds; shear is rough, but
    tells whether it does.
    """
    shear_variance = (sd_share * shear_kg) ** 2 + sd_kg**2
    apart = timed_kg - shear_kg
    total = mean = square = 0.0
    for prior, share in ((holds, _TIMED_SHARE), (1 - _UNHEARD - holds, _FUNNEL_SHARE)):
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


@helper
def _copy(source: np.ndarray, into: np.ndarray) -> None:
    for pad in range(len(into)):
        for axis in range(3):
            into[pad, axis] = source[pad, axis]


@helper
def _grown(
    shear_n: np.ndarray,
    gain: float,
    smooth: np.ndarray,
    zero: np.ndarray,
    at_grasp: np.ndarray,
    way: np.ndarray,
) -> tuple[float, float]:
    """Update `smooth`, and give its growth along `way` since `zero` and since `at_grasp`."""
    since_zero = since_grasp = 0.0
    for pad in range(len(shear_n)):
        from_zero = from_grasp = squares = 0.0
        for axis in range(3):
            smooth[pad, axis] += gain * (shear_n[pad, axis] - smooth[pad, axis])
            from_zero += (smooth[pad, axis] - zero[pad, axis]) * way[pad, axis]
            from_grasp += (smooth[pad, axis] - at_grasp[pad, axis]) * way[pad, axis]
            squares += way[pad, axis] ** 2
        since_zero += from_zero / math.sqrt(squares + 1e-6)
        since_grasp += from_grasp / math.sqrt(squares + 1e-6)
    return since_zero, since_grasp
