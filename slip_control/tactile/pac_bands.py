"""Pac as power in four bands, in blocks that do not depend on how the samples were batched."""

from enum import Enum
from functools import cache

import numpy as np
from scipy import signal

from slip_control.tactile.frame import FINGERS, FULL_SCALE, PAC_RATE_HZ

BLOCK = 20
BLOCK_S = BLOCK / PAC_RATE_HZ
LOAD, SLIDE, THUD, RING = range(4)
BANDS_HZ = ((8, 25), (45, 170), (240, 390), (420, 950))
"""Changes of grip force; sliding; blows on a soft wall; blows on a rigid one."""
REST_POWER = np.array([11.0, 43.0, 18.0, 25.0])
"""In each band, counts squared, of a BioTac SP whose noise is 11 counts."""

_TAPS = 160
_SPLICE_BLOCKS = 4
_LONGEST_BATCH_S = 0.15
"""The Shadow driver's buffer holds 135 ms."""


class PacMode(Enum):
    FULL = "full"
    SPARSE = "sparse"
    """Only the two newest samples of each frame."""
    NONE = "none"


@cache
def _filter_bank() -> np.ndarray:
    """Maps the last `_TAPS + BLOCK` samples to a block of each band's output in one product."""
    bank = np.zeros((_TAPS + BLOCK, len(BANDS_HZ), BLOCK))
    fade = np.minimum(np.linspace(4, 0, _TAPS), 1)
    for band, edges in enumerate(BANDS_HZ):
        sections = signal.butter(
            1 if band == LOAD else 3, edges, "band", fs=PAC_RATE_HZ, output="sos"
        )
        response = signal.sosfilt(sections, signal.unit_impulse(_TAPS)) * fade
        window = np.hanning(_TAPS)
        response -= window * response.sum() / window.sum()  # Cutting it short must let no DC in.
        for sample in range(BLOCK):
            bank[sample + 1 : sample + 1 + _TAPS, band, sample] = response[::-1]
    return bank.reshape(_TAPS + BLOCK, -1)


class PacBands:
    """Attributes:
    mode: What the source has been delivering.
    """

    def __init__(self) -> None:
        self.mode = PacMode.NONE
        self._bank = _filter_bank()
        self._samples = np.empty((len(FINGERS), 0))
        self._last_s = -np.inf
        self._sparse_frames = self._spliced_blocks = 0
        self._most_made_up = 0.0
        self._slide_power = np.full(len(FINGERS), REST_POWER[SLIDE])

    def update(self, time_s: float, batch: np.ndarray) -> list[np.ndarray]:
        """The power in each block that this batch completes, shape (5, 4), counts squared."""
        count, since_s = batch.shape[1], time_s - self._last_s
        if count == 0:
            if since_s > _LONGEST_BATCH_S:
                self.mode = PacMode.NONE
            return []
        self._last_s = time_s
        fresh = batch.astype(float)
        if batch.min() < 0 or batch.max() > FULL_SCALE:
            fresh = self._mend(fresh)

        # Two samples may also be a short batch of the full stream, so wait for a few in a row.
        self._sparse_frames = self._sparse_frames + 1 if count <= 2 and since_s > 0.004 else 0
        if self._sparse_frames >= (5 if self.mode is PacMode.FULL else 1):
            self.mode = PacMode.SPARSE
            self._samples = self._samples[:, :0]
            return [_sparse_power(fresh)] if count == 2 else []
        self.mode = PacMode.FULL

        if self._samples.shape[1] == 0:
            self._samples = np.repeat(fresh[:, :1], _TAPS, axis=1)
        elif self._lost_samples(since_s, count):
            # Splice without a step, which would ring in every band.
            self._samples = self._samples + (fresh[:, :1] - self._samples[:, -1:])
            self._spliced_blocks = _SPLICE_BLOCKS
        samples = np.concatenate((self._samples, fresh), axis=1)
        blocks = []
        while samples.shape[1] >= _TAPS + BLOCK:
            filtered = (samples[:, : _TAPS + BLOCK] @ self._bank).reshape(len(FINGERS), -1, BLOCK)
            power = np.einsum("fbs,fbs->fb", filtered, filtered) / BLOCK
            if self._spliced_blocks:  # A cut through an impact's ring would pass for sliding.
                self._spliced_blocks -= 1
                power[:, SLIDE] = np.minimum(power[:, SLIDE], self._slide_power)
            else:
                self._slide_power = power[:, SLIDE]
            blocks.append(power)
            samples = samples[:, BLOCK:]
        self._samples = samples
        return blocks

    def _lost_samples(self, since_s: float, count: int) -> bool:
        """Whether a batch is too short for its time, by more than the source has lately made up."""
        short_by = since_s * PAC_RATE_HZ - count
        self._most_made_up = max(0.99 * self._most_made_up, -short_by)
        return short_by > self._most_made_up + 0.85 * BLOCK

    def _mend(self, fresh: np.ndarray) -> np.ndarray:
        """Replace each missing or junk sample with the good one before it."""
        known = self._samples.shape[1] > 0
        before = self._samples[:, -1:] if known else np.full((len(FINGERS), 1), FULL_SCALE / 2)
        good = (fresh >= 0) & (fresh <= FULL_SCALE)
        source = np.maximum.accumulate(good * np.arange(1, fresh.shape[1] + 1), axis=1)
        return np.take_along_axis(np.hstack((before, fresh)), source, axis=1)


def _sparse_power(pair: np.ndarray) -> np.ndarray:
    """Two neighbouring samples show only that something fast is going on, scaled as `RING`."""
    power = np.zeros((len(FINGERS), len(BANDS_HZ)))
    power[:, RING] = 0.38 * (pair[:, 1] - pair[:, 0]) ** 2
    return power
