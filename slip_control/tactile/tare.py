"""Each channel's untouched level, kept true as the sensor drifts."""

import numpy as np

from slip_control.compiled import in_place

BLOCK_S = 1.0
_DRIFT_GAIN = 0.5


class Baseline:
    """The tare: a mean of the first untouched frames, which then follows drift block by block.

    After each block in which a pad touched nothing, level += 0.5 (block's mean - level).

    Attributes:
        level: Shape (pads, channels). Provisional until `ready`.
        at_tare: The level before any drift.
        ready: Shape (pads,): that pad's tare is complete.
    """

    def __init__(self, first: np.ndarray, tare_frames: int, block_frames: int) -> None:
        self.level = first.astype(float, order="C")
        self.at_tare = self.level.copy()
        self.ready = np.zeros(len(first), dtype=bool)
        self._tare_frames = tare_frames
        self._block_frames = block_frames
        self._tare_count = np.zeros(len(first))
        self._pending = True
        self._start_block(None)

    def restart(self) -> None:
        """Take a new tare from the next frames."""
        self._tare_count[:] = 0
        self.ready = np.zeros_like(self.ready)
        self._pending = True
        self._start_block(None)

    def restore(self, level: np.ndarray, ready: np.ndarray) -> None:
        """Go on from an earlier tare."""
        self.level, self.ready = level.astype(float, order="C"), ready.copy()
        self.at_tare = self.level.copy()
        self._tare_count = np.where(ready, self._tare_frames, 0.0)

    def adopt(self, counts: np.ndarray, channels: np.ndarray) -> None:
        """Take the level of channels, shape (pads, channels), bool, that had no value until now."""
        self.level[channels] = self.at_tare[channels] = counts[channels]
        self._start_block(None)

    def update(self, counts: np.ndarray, untouched: np.ndarray, working: np.ndarray) -> None:
        """Add one frame, shape (pads, channels).

        Args:
            untouched: Shape (pads,): pads known to touch nothing. Only these can be tared.
            working: Shape (pads,): pads whose values can be believed.
        """
        if self._pending and np.count_nonzero(untouched):
            taring = working & untouched & ~self.ready
            if np.count_nonzero(taring):
                self._tare_count += taring
                share = 1 / self._tare_count[taring, None]
                self.level[taring] += share * (counts[taring] - self.level[taring])
                self.at_tare[taring] = self.level[taring]
                self.ready = self._tare_count >= self._tare_frames
                self._pending = not self.ready.all()
                self._start_block(None)
                return
        _add_to_block(counts, untouched, self._sum, self._squares, self._untouched)
        self._frames += 1
        if self._frames == self._block_frames:
            mean = self._sum / self._block_frames
            self._follow_drift(mean, working & self.ready)
            self._start_block(mean)

    def _follow_drift(self, mean: np.ndarray, tracked: np.ndarray) -> None:
        """Take in a block's mean, shape (pads, channels), for the pads that are `tracked`."""
        free = tracked & self._untouched
        self.level[free] += _DRIFT_GAIN * (mean - self.level)[free]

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
    for pad in range(len(counts)):
        always_untouched[pad] &= untouched[pad]
        for channel in range(counts.shape[1]):
            sums[pad, channel] += counts[pad, channel]
            squares[pad, channel] += counts[pad, channel] ** 2
