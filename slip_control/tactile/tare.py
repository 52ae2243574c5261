"""Each channel's untouched level, kept true as the sensor drifts."""

import numpy as np

from slip_control.compiled import in_place

TARE_FRAMES = 30
BLOCK_FRAMES = 100
DRIFT_LIMIT_COUNTS = 7.0
"""A block's mean that moves no more than this from the last has drifted, with noise, untouched."""
STEADY_COUNTS = 10.0
OWN_DRIFT_COUNTS = 0.45


class Baseline:
    """Takes a tare from the first frames, then follows drift in blocks of one second.

    Only slow changes are put down to drift, in contact or out of it. So a held contact keeps its
    size however long it lasts, and drift does not add up to a contact.

    Attributes:
        level: Shape (5, channels), counts. Provisional until `ready`.
        at_tare: The level before any drift.
        ready: Shape (5,): that finger's tare is complete.
    """

    def __init__(self, first: np.ndarray) -> None:
        self.level = first.astype(float, order="C")
        self.at_tare = self.level.copy()
        self.ready = np.zeros(len(first), dtype=bool)
        self._rate, self._own = np.zeros((2, *self.level.shape))
        self._rates_seen = np.zeros(len(first))
        self._tare_count = np.zeros(len(first))
        self._pending = True
        self._steady = np.zeros(len(first), dtype=bool)
        self._start_block(None)

    def restart(self) -> None:
        """Take a new tare from the next frames."""
        self._tare_count[:] = 0
        self.ready[:] = False
        self._pending = True
        self._start_block(None)

    def restore(self, level: np.ndarray, ready: np.ndarray) -> None:
        """Go on from an earlier tare."""
        self.level, self.ready = level.astype(float, order="C"), ready.copy()
        self.at_tare = self.level.copy()
        self._tare_count = np.where(ready, TARE_FRAMES, 0.0)

    def adopt(self, counts: np.ndarray, channels: np.ndarray) -> None:
        """Take the level of channels, shape (5, channels), bool, that had no value until now."""
        self.level[channels] = self.at_tare[channels] = counts[channels]
        self._start_block(None)

    def update(self, counts: np.ndarray, untouched: np.ndarray, working: np.ndarray) -> None:
        """Add one frame, shape (5, channels).

        Args:
            untouched: Shape (5,): fingers known to touch nothing. Only these can be tared.
            working: Shape (5,): fingers whose values can be believed.
        """
        if self._pending and untouched.any():
            taring = working & untouched & ~self.ready
            if taring.any():
                self._tare_count += taring
                share = 1 / self._tare_count[taring, None]
                self.level[taring] += share * (counts[taring] - self.level[taring])
                self.at_tare[taring] = self.level[taring]
                self.ready = self._tare_count >= TARE_FRAMES
                self._pending = not self.ready.all()
                self._start_block(None)
                return
        _add_to_block(counts, untouched, self._sum, self._squares, self._untouched)
        self._frames += 1
        if self._frames == BLOCK_FRAMES:
            self._follow_drift(self._sum / BLOCK_FRAMES, working & self.ready)

    def _follow_drift(self, mean: np.ndarray, tracked: np.ndarray) -> None:
        # Two blocks can have the same mean while the grip goes up and down within them.
        variance = self._squares / BLOCK_FRAMES - mean**2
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
        self._start_block(mean)

    def _start_block(self, last_mean: np.ndarray | None) -> None:
        self._last_mean = last_mean
        self._sum = np.zeros_like(self.level)
        self._squares = np.zeros_like(self.level)
        self._frames = 0
        self._untouched = np.ones(len(self.level), dtype=bool)


@in_place
def _add_to_block(
    counts: np.ndarray,
    untouched: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    always_untouched: np.ndarray,
) -> None:
    for finger in range(len(counts)):
        always_untouched[finger] &= untouched[finger]
        for channel in range(counts.shape[1]):
            sums[finger, channel] += counts[finger, channel]
            squares[finger, channel] += counts[finger, channel] ** 2
