"""The gain of the skin's shear, learned from changes of load that are known some other way."""

import math
from typing import NamedTuple

from slip_control.kernels import helper, hypot, kernel, power, slotted

UNKNOWN_GAIN, UNKNOWN_SD = 1.25, 0.5
"""Of a sensor that nothing has checked: the middle of 0.5 to 3, and the spread of its log."""
TRUSTED_SD = 0.25
PLAUSIBLE_GAINS = 0.2, 8.0
_LEAST_CORRELATION = 0.85
_LEAST_CHANGE_N = 0.3
_CONTRADICTION_SDS = 3.0


class Gain(NamedTuple):
    """Felt over true load, and the standard deviation of its logarithm."""

    value: float = UNKNOWN_GAIN
    sd: float = UNKNOWN_SD

    def contradicts(self, other: "Gain") -> bool:
        return contradict(self, other)

    def with_evidence(self, other: "Gain | None") -> "Gain":
        """As `fused`, if there is any evidence."""
        return self if other is None else fused(self, other)


@helper
def contradict(one: Gain, other: Gain) -> bool:
    apart = abs(math.log(one.value / other.value))
    return apart > _CONTRADICTION_SDS * hypot(one.sd, other.sd)


@helper
def fused(belief: Gain, evidence: Gain) -> Gain:
    """The product of two log-normal beliefs. Evidence that contradicts the belief replaces it."""
    if contradict(belief, evidence):
        return evidence
    variance = power(belief.sd, 2)
    share = variance / (variance + power(evidence.sd, 2))
    value = belief.value * power(evidence.value / belief.value, share)
    return Gain(value, belief.sd * math.sqrt(1 - share))


@slotted
class GainFit:
    """A least-squares line through the origin, of the felt load against a reference for it.

        gain = Σ felt × reference / Σ reference²,  sd = √(share² + (error / the largest reference)²)

    Only a reference that has grown further than before adds a point, so a long hold counts once.

    Args:
        share, error_n: The reference's own error.

    Attributes:
        follows: The reference has grown, and the felt load follows it.
        refuted: The reference has grown by much, and the felt load has not followed it.
    """

    follows: bool
    refuted: bool
    _slope: float
    _sd: float
    _share: float
    _error_n: float
    _largest_n: float
    _count: float
    _x: float
    _y: float
    _xx: float
    _xy: float
    _yy: float

    def __init__(self, share: float, error_n: float) -> None:
        self._share, self._error_n = share, error_n
        self._largest_n = 0.0
        self._count = self._x = self._y = self._xx = self._xy = self._yy = 0.0
        self._slope = self._sd = math.nan
        self.follows = self.refuted = False

    @property
    def gain(self) -> Gain | None:
        """`line`, while the felt load `follows` it."""
        return self.line if self.follows else None

    @property
    @helper
    def line(self) -> Gain:
        return Gain(self._slope, self._sd)

    @kernel
    def update(self, reference_n: float | None, felt_n: float) -> bool:
        """Take one frame, and say whether the line was fitted anew."""
        if reference_n is None or reference_n <= self._largest_n:
            return False
        weight = reference_n - self._largest_n
        self._largest_n = reference_n
        self._count += weight
        self._x += weight * reference_n
        self._y += weight * felt_n
        self._xx += weight * power(reference_n, 2)
        self._xy += weight * reference_n * felt_n
        self._yy += weight * power(felt_n, 2)
        if reference_n < _LEAST_CHANGE_N:
            return False
        spreads = self._count * self._xx - power(self._x, 2)
        spreads *= self._count * self._yy - power(self._y, 2)
        together = self._count * self._xy - self._x * self._y
        self._slope = self._xy / self._xx
        self._sd = hypot(self._share, self._error_n / reference_n)
        correlated = spreads > 0 and together > _LEAST_CORRELATION * math.sqrt(spreads)
        self.follows = correlated and PLAUSIBLE_GAINS[0] < self._slope < PLAUSIBLE_GAINS[1]
        self.refuted = not self.follows and reference_n > 8 * self._error_n
        return True
