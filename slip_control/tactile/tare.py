"""Each channel's untouched level, kept true as the sensor drifts."""

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.kernels import helper, kernel, slotted

BLOCK_S = 1.0
_DRIFT_GAIN = 0.5


@slotted
class Baseline:
    """The tare: a mean of the first untouched frames, which then follows drift block by block.

    After each block in which a pad touched nothing, level += 0.5 (block's mean - level).

    Attributes:
        level: Shape (pads, channels). Provisional until `ready`.
        at_tare: The level before any drift.
        ready: Shape (pads,): that pad's tare is complete.
    """

    level: Floats2D
    at_tare: Floats2D
    ready: Bools
    _tare_frames: int
    _block_frames: int
    _tare_count: Floats
    _pending: bool
    _last_mean: np.ndarray | None
    _sum: Floats2D
    _squares: Floats2D
    _frames: int
    _untouched: Bools
    _tracked: Bools

    def __init__(self, first: np.ndarray, tare_frames: int, block_frames: int) -> None:
        self.level = first.astype(float, order="C")
        self.at_tare = self.level.copy()
        self.ready = np.zeros(len(first), dtype=bool)
        self._tare_frames = tare_frames
        self._block_frames = block_frames
        self._tare_count = np.zeros(len(first))
        self._tracked = np.zeros(len(first), dtype=bool)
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

    @kernel
    def update(self, counts: Floats2D, untouched: Bools, working: Bools) -> None:
        """Add one frame, shape (pads, channels).

        Args:
            untouched: Shape (pads,): pads known to touch nothing. Only these can be tared.
            working: Shape (pads,): pads whose values can be believed.
        """
        if self._pending and self._add_to_tare(counts, untouched, working):
            self._check_tare()
            return
        sums = self._sum
        squares = self._squares
        for pad in range(len(counts)):
            self._untouched[pad] &= untouched[pad]
            self._tracked[pad] = working[pad] and self.ready[pad]
            for channel in range(counts.shape[1]):
                sums[pad, channel] += counts[pad, channel]
                squares[pad, channel] += counts[pad, channel] ** 2
        self._frames += 1
        if self._frames == self._block_frames:
            self._end_block()

    @helper
    def _add_to_tare(self, counts: np.ndarray, untouched: np.ndarray, working: np.ndarray) -> bool:
        """Whether any pad took this frame into its tare."""
        level = self.level
        at_tare = self.at_tare
        taken = False
        for pad in range(len(counts)):
            if working[pad] and untouched[pad] and not self.ready[pad]:
                taken = True
                self._tare_count[pad] += 1
                share = 1 / self._tare_count[pad]
                for channel in range(counts.shape[1]):
                    level[pad, channel] += share * (counts[pad, channel] - level[pad, channel])
                    at_tare[pad, channel] = level[pad, channel]
        return taken

    def _check_tare(self) -> None:
        self.ready = self._tare_count >= self._tare_frames
        self._pending = not self.ready.all()
        self._start_block(None)

    def _end_block(self) -> None:
        mean = self._sum / self._block_frames
        self._follow_drift(mean, self._tracked)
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
