"""Correlation with a slip's course in time, less what our squeeze and the load predict."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Floats3D, Ints, Singles, Singles2D, Singles3D
from slip_control.kernels import helper, kernel, slotted

AT_REST = math.log(2)
"""What `CourseMatch.update` gives, at most, for changes like those that it has learned."""
_LEARN_EVERY = 5
_PENDING = 3
"""Correlations wait for this many rounds of learning, so that a slip does not explain itself."""
_MEMORY = 60
"""Rounds of learning: 3 s."""
_LEAST_ROUNDS = 9
_MOST_OF_A_PAD = 3.0
"""One pad of five cannot raise an alarm alone, as a loose electrode on it would."""


@slotted
class CourseMatch:
    """An adaptive matched filter on each pad's taxels.

        z = each taxel's cross-correlation with the course
        C = the mean of z zᵀ over 3 s of movement, up to 0.15 s ago, plus noise² on the diagonal
        match = the mean over the pads of log(1 + zᵀ C⁻¹ z / taxels)

    While the skin sticks, squeezing and loading move a pad's taxels in a few fixed patterns. C
    holds them, as this very sensor shows them in this grasp, and C⁻¹ takes them out. Sliding moves
    the taxels in other patterns, with either sign.

    Args:
        course: Shape (samples,).
        noise: The least standard deviation of a taxel, in its own units.
        shape: (pads, taxels).

    Attributes:
        by_pad: Each pad's term of the last match; 0 for one that did not count.
    """

    by_pad: Floats
    _course: Singles
    _variance: float
    _correlations: Singles2D
    _pending: Singles3D
    _covariance: Floats3D
    _factor: Floats3D
    _whitened: Floats
    _rounds: Ints
    _due: int
    _slot: int

    def __init__(self, course: np.ndarray, noise: float, shape: tuple[int, int]) -> None:
        centred = course - course.mean()
        self._course = (centred / np.linalg.norm(centred)).astype(np.float32)
        self._variance = noise**2
        pads, taxels = shape
        self.by_pad = np.zeros(pads)
        self._correlations = np.zeros(shape, np.float32)
        self._pending = np.zeros((_PENDING, pads, taxels), np.float32)
        self._covariance, self._factor = np.zeros((2, pads, taxels, taxels))
        self._whitened = np.zeros(taxels)
        self._rounds = np.zeros(pads, np.int64)
        self._due = self._slot = 0

    @helper
    def forget(self) -> None:
        """The grasp is over, and the next may touch elsewhere."""
        self._rounds[:] = 0

    @kernel
    def update(self, window: Singles2D, pads: Bools, steps: int) -> float:
        """The match; 0 until a pad has been learned.

        Args:
            window: Shape (the course's samples or more, pads × taxels), the newest last.
            pads: Bool: those that count.
            steps: The samples that are new in it.
        """
        correlations = self._correlations
        _cross_correlate(window, self._course, correlations.reshape(-1))
        self._due -= steps
        if self._due <= 0:
            self._due = _LEARN_EVERY
            self._slot = (self._slot + 1) % _PENDING
            learned = self._rounds, self._covariance, self._factor
            _learn(correlations, pads, self._variance, self._pending[self._slot], *learned)
        return _match(correlations, pads, self._rounds, self._factor, self._whitened, self.by_pad)


@helper
def _cross_correlate(window: np.ndarray, course: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0.0
    start = len(window) - len(course)
    first = window[start]
    for sample in range(1, len(course)):
        seen, weight = window[start + sample], course[sample]
        for column in range(len(out)):
            out[column] += weight * (seen[column] - first[column])


@helper
def _learn(
    newest: np.ndarray,
    pads: np.ndarray,
    variance: float,
    pending: np.ndarray,
    rounds: np.ndarray,
    covariance: np.ndarray,
    factor: np.ndarray,
) -> None:
    """Add `pending` to each pad's covariance, and let `newest` wait in its place."""
    for pad in range(len(pads)):
        if not pads[pad]:
            continue
        rounds[pad] += 1
        old, learned, power = pending[pad], rounds[pad] - _PENDING, 0.0
        for taxel in range(len(old)):
            power += old[taxel] ** 2 / len(old)
        # A skin at rest teaches nothing, and must not make it forget how a load shows.
        if learned == 1 or (learned > 1 and power > variance):
            _add(old, 1 / min(learned, _MEMORY), variance, covariance[pad], factor[pad])
        for taxel in range(len(old)):
            old[taxel] = newest[pad, taxel]


@helper
def _add(
    sample: np.ndarray, gain: float, variance: float, mean: np.ndarray, upper: np.ndarray
) -> None:
    """Update the upper half of a mean outer product, and factorise it plus noise as Uᵀ U.

    This form of Cholesky's method works along rows, so that no term waits for the one before.
    """
    count = len(sample)
    for row in range(count):
        for column in range(row, count):
            product = np.float64(sample[column]) * sample[row]
            mean[row, column] += gain * (product - mean[row, column])
            upper[row, column] = mean[row, column] + variance * (row == column)
    for row in range(count):
        rest = upper[row, row:]
        for earlier in range(row):
            _subtract(upper[earlier, row], upper[earlier, row:], rest)
        rest[0] = diagonal = math.sqrt(max(rest[0], variance))
        for column in range(1, len(rest)):
            rest[column] /= diagonal


@helper
def _subtract(weight: float, values: np.ndarray, rest: np.ndarray) -> None:
    for index in range(len(rest)):
        rest[index] -= values[index] * weight


@helper
def _match(
    correlations: np.ndarray,
    pads: np.ndarray,
    rounds: np.ndarray,
    factor: np.ndarray,
    whitened: np.ndarray,
    by_pad: np.ndarray,
) -> float:
    total, counted = 0.0, 0
    for pad in range(len(pads)):
        by_pad[pad] = 0.0
        if not pads[pad] or rounds[pad] < _LEAST_ROUNDS:
            continue
        upper, squares = factor[pad], 0.0
        for row in range(len(whitened)):
            whitened[row] = correlations[pad, row]
        for row in range(len(whitened)):
            whitened[row] /= upper[row, row]
            _subtract(whitened[row], upper[row, row + 1 :], whitened[row + 1 :])
            squares += whitened[row] ** 2
        by_pad[pad] = min(math.log1p(squares / len(whitened)), _MOST_OF_A_PAD)
        total += by_pad[pad]
        counted += 1
    return total / max(counted, 1)
