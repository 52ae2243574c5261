"""A tare that also follows the electrodes' drift while they are pressed."""

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.kernels import helper, kernel
from slip_control.tactile.tare import Baseline

DRIFT_LIMIT_COUNTS = 7.0
"""A block's mean that moves no more than this from the last has drifted, with noise, untouched."""
STEADY_COUNTS = 10.0
OWN_DRIFT_COUNTS = 0.45


class ElectrodeBaseline(Baseline):
    """The baseline of a BioTac's electrodes and, last, its Pdc, in counts.

    Only slow changes are put down to drift, in contact or out of it. So a held contact keeps its
    size however long it lasts, and drift does not add up to a contact.
    """

    def __init__(self, first: np.ndarray, tare_frames: int, block_frames: int) -> None:
        super().__init__(first, tare_frames, block_frames)
        self._rate, self._own = np.zeros((2, *self.level.shape))
        self._rates_seen = np.zeros(len(first))
        self._steady = np.zeros(len(first), dtype=bool)
        self._scratch = np.zeros(self.level.shape[1])

    def _follow_drift(self, mean: np.ndarray, tracked: np.ndarray) -> None:
        follows = self._last_mean is not None
        last = mean if self._last_mean is None else self._last_mean
        block = mean, self._squares, self._block_frames, last, follows, tracked, self._untouched
        learned = self._steady, self._rates_seen, self._rate, self._own, self.level
        _follow(*block, *learned, self._scratch)


@helper
def _sort(values: np.ndarray) -> None:
    """An insertion sort: NumPy's takes seconds to compile."""
    for index in range(1, len(values)):
        value, at = values[index], index
        while at and values[at - 1] > value:
            values[at], at = values[at - 1], at - 1
        values[at] = value


@kernel
def _follow(
    mean: Floats2D,
    squares: Floats2D,
    frames: int,
    last: Floats2D,
    follows: bool,
    tracked: Bools,
    untouched: Bools,
    steady: Bools,
    rates_seen: Floats,
    rate: Floats2D,
    own: Floats2D,
    level: Floats2D,
    ordered: Floats,
) -> None:
    """Take in a block. One that `follows` no `last` mean only shows how steady each pad is."""
    channels = len(ordered)
    electrodes = channels - 1
    for pad in range(len(untouched)):
        # Two blocks can have the same mean while the grip goes up and down within them.
        for channel in range(channels):
            ordered[channel] = squares[pad, channel] / frames - mean[pad, channel] ** 2
        _sort(ordered)
        was_steady, steady[pad] = steady[pad], ordered[-2] <= STEADY_COUNTS**2
        if not follows:
            continue
        for channel in range(channels):
            ordered[channel] = abs(mean[pad, channel] - last[pad, channel])
        _sort(ordered)
        # The second largest: one spiky electrode is no sign of a moving contact.
        quiet = was_steady and steady[pad] and ordered[-2] <= DRIFT_LIMIT_COUNTS
        # The rate bridges the moving blocks. Drift is common to a sensor's electrodes, so their
        # median leaves out the few that a creeping contact moves.
        for channel in range(electrodes):
            ordered[channel] = mean[pad, channel] - last[pad, channel]
        _sort(ordered[:electrodes])
        median = (ordered[(electrodes - 1) // 2] + ordered[electrodes // 2]) / 2
        rates_seen[pad] += quiet
        for channel in range(channels):
            change = mean[pad, channel] - last[pad, channel]
            common = median if channel < electrodes else change
            if quiet:
                rate[pad, channel] += max(1 / rates_seen[pad], 0.1) * (common - rate[pad, channel])
                # Under a contact, what an electrode does on its own may be a slowly growing load.
                own[pad, channel] += 0.1 * (change - common - own[pad, channel])
            drift = common if quiet else rate[pad, channel]
            drift += min(max(own[pad, channel], -OWN_DRIFT_COUNTS), OWN_DRIFT_COUNTS)
            if quiet and untouched[pad]:
                drift = change + 0.5 * (last[pad, channel] - level[pad, channel])
            if tracked[pad]:
                level[pad, channel] += drift
