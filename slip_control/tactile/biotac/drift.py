"""A tare that also follows the electrodes' drift while they are pressed."""

import numpy as np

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

    def _follow_drift(self, mean: np.ndarray, tracked: np.ndarray) -> None:
        # Two blocks can have the same mean while the grip goes up and down within them.
        variance = self._squares / self._block_frames - mean**2
        was_steady = self._steady
        self._steady = np.sort(variance, axis=1)[:, -2] <= STEADY_COUNTS**2
        if self._last_mean is not None:
            change = mean - self._last_mean
            # The second largest: one spiky electrode is no sign of a moving contact.
            quiet = np.sort(np.abs(change), axis=1)[:, -2] <= DRIFT_LIMIT_COUNTS
            quiet &= was_steady & self._steady
            # The rate bridges the moving blocks. Drift is common to a sensor's electrodes, so their
            # median leaves out the few that a creeping contact moves.
            self._rates_seen += quiet
            common = change.copy()
            common[:, :-1] = np.median(change[:, :-1], axis=1, keepdims=True)
            weight = np.maximum(1 / np.maximum(self._rates_seen, 1), 0.1) * quiet
            self._rate += weight[:, None] * (common - self._rate)
            settle = quiet & self._untouched
            # Under a contact, what an electrode does on its own may be a slowly growing load.
            self._own += 0.1 * quiet[:, None] * (change - common - self._own)
            own = np.minimum(np.maximum(self._own, -OWN_DRIFT_COUNTS), OWN_DRIFT_COUNTS)
            drift = np.where(quiet[:, None], common, self._rate) + own
            drift[settle] = change[settle]
            drift[settle] += 0.5 * (self._last_mean - self.level)[settle]
            self.level[tracked] += drift[tracked]
