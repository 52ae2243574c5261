"""Pac as power in bands, in blocks that do not depend on how the samples were batched."""

from functools import cache

import numpy as np

from slip_control.arrays import Floats, Floats2D, Singles2D, Singles3D
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.kernels.products import add_products
from slip_control.remembered import remembered
from slip_control.tactile.biotac.frame import FULL_SCALE, PAC_RATE_HZ
from slip_control.tactile.biotac.hum import HumCanceller
from slip_control.tactile.sensor_spec import Band, VibrationTuning
from slip_control.tactile.vibration import (
    BANDS,
    BLOCK_S,
    FINE_BANDS,
    FINE_HZ,
    FULL_RATE,
    LOAD,
    NO_RATE,
    RING,
    SLIDE,
    SPARSE_RATE,
    VibrationMode,
)

BLOCK = round(BLOCK_S * PAC_RATE_HZ)

_TAPS = 160
_MID_SCALE = 2048
_SPLICE_BLOCKS = 4
_SLIDING = (SLIDE, *FINE_BANDS)
_LONGEST_BATCH_S = 0.15
"""The Shadow driver's buffer holds 135 ms."""


@cache
@remembered
def _filter_bank(bands_hz: tuple[Band, ...]) -> np.ndarray:
    """The first taps of each band's Butterworth filter, newest sample last, shape (taps, 8)."""
    from scipy import signal  # It is slow to import, and most commands need no filter.

    bank = np.zeros((_TAPS, len(bands_hz)), np.float32)
    fade = np.minimum(np.linspace(4, 0, _TAPS), 1)
    for band, edges in enumerate(bands_hz):
        order = 1 if band == LOAD else 3
        sections = signal.butter(order, edges, "bandpass", output="sos", fs=PAC_RATE_HZ)
        response = signal.sosfilt(sections, signal.unit_impulse(_TAPS)) * fade
        window = np.hanning(_TAPS)
        response -= window * response.sum() / window.sum()  # Cutting it short must let no DC in.
        bank[:, band] = response[::-1]
    return bank


@slotted
class PacBands:
    """A bank of FIR filters on each pad's Pac, whose mean square is taken in 10 ms blocks.

    Attributes:
        mode: What the source has been delivering.
        hum: Takes the mains out first.
    """

    mode: VibrationMode
    hum: HumCanceller
    _bank: Singles2D
    _samples: Singles2D
    """A row an instant and a column a pad. The first `_filled` rows hold."""
    _filled: int
    _filtered: Singles3D
    _newest: Floats
    _last_s: float
    _changed_s: float
    _sparse_frames: int
    _spliced_blocks: int
    _most_made_up: float
    _power: Floats2D
    _sparse: Floats2D
    _last_power: Floats2D
    _blocks: list[Floats2D]
    _no_blocks: list[Floats2D]

    def __init__(self, pads: int, tuning: VibrationTuning) -> None:
        self.mode = VibrationMode.NONE
        self._bank = _filter_bank(tuning.bands_hz + FINE_HZ)
        self.hum = HumCanceller(pads)
        # Single precision is ample for counts from mid-scale, and filters twice as fast.
        self._samples = np.zeros((_TAPS + BLOCK, pads), np.float32)
        self._filtered = np.zeros((BLOCK, pads, self._bank.shape[1]), np.float32)
        self._filled = 0
        self._last_s = self._changed_s = -np.inf
        self._newest = np.zeros(pads)
        self._sparse_frames = self._spliced_blocks = 0
        self._most_made_up = 0.0
        self._blocks, self._no_blocks = [], []
        self._power = np.zeros((pads, self._bank.shape[1]))
        self._sparse = np.zeros((pads, BANDS))
        self._last_power = np.full((pads, self._bank.shape[1]), np.inf)

    def update(self, time_s: float, batch: np.ndarray) -> list[np.ndarray]:
        """The power in each block that this batch completes, counts squared.

        A block has shape (pads, 8), or (pads, 4) where the samples are sparse.
        """
        return self.listen(time_s, batch.astype(float, "C"))

    @kernel
    def listen(self, time_s: float, fresh: Floats2D) -> list[Floats2D]:
        """As `update`, for a copy of the batch, which it overwrites."""
        self._blocks = copied(self._no_blocks)
        count = fresh.shape[1]
        since_s = time_s - self._last_s
        if count == 0:
            if since_s > _LONGEST_BATCH_S:
                self.mode = NO_RATE
            return self._blocks
        if len(fresh) != len(self._newest):
            self._refuse(len(fresh), count)
        self._last_s = time_s
        if _changes(fresh, self._newest) or self._changed_s == -np.inf:
            self._changed_s = time_s
        elif time_s - self._changed_s > _LONGEST_BATCH_S:  # Noise never stops on a live channel.
            self.mode = NO_RATE
            self._filled = 0
            return self._blocks

        # Two samples may also be a short batch of the full stream, so wait for a few in a row.
        self._sparse_frames = self._sparse_frames + 1 if count <= 2 and since_s > 0.004 else 0
        if self._sparse_frames >= (5 if self.mode is FULL_RATE else 1):
            self.mode = SPARSE_RATE
            self._filled = 0
            if count == 2:
                _sparse_power(fresh, self._sparse)
                self._blocks.append(copied(self._sparse))
            return self._blocks
        self.mode = FULL_RATE

        splice = self._filled > 0 and self._lost_samples(since_s, count)
        if splice:
            self._spliced_blocks = _SPLICE_BLOCKS
            self.hum.skip(round(since_s * PAC_RATE_HZ) - count)
        self.hum.cancel(fresh, float(_MID_SCALE))
        filled = self._filled
        samples = self._samples
        for index in range(count):
            filled = _append(fresh[:, index], splice and index == 0, samples, filled)
            if filled == _TAPS + BLOCK:
                self._filter(self._power)
                self._blocks.append(copied(self._power))
                filled = _TAPS
        self._filled = filled
        return self._blocks

    def _refuse(self, *shape: int) -> None:
        pads = len(self._newest)
        raise ValueError(f"pac must have a row for each of {pads} fingers, not {shape}")

    @helper
    def _lost_samples(self, since_s: float, count: int) -> bool:
        """Whether a batch is too short for its time, by more than the source has lately made up."""
        short_by = since_s * PAC_RATE_HZ - count
        self._most_made_up = max(0.99 * self._most_made_up, -short_by)
        return short_by > self._most_made_up + 0.85 * BLOCK

    @helper
    def _filter(self, power: np.ndarray) -> None:
        """Put the completed block's power in `power`, and drop the oldest samples."""
        samples = self._samples
        filtered = self._filtered
        last_power = self._last_power
        pads, bands = power.shape
        filtered[:] = 0.0
        for sample in range(BLOCK):
            add_products(samples[sample + 1 : sample + 1 + _TAPS].T, self._bank, filtered[sample])
        spliced = self._spliced_blocks > 0
        self._spliced_blocks -= spliced
        for pad in range(pads):
            for band in range(bands):
                total = np.float32(0)
                for sample in range(BLOCK):
                    total += filtered[sample, pad, band] ** 2
                power[pad, band] = total / BLOCK
                if not spliced:
                    last_power[pad, band] = power[pad, band]
                elif band in _SLIDING:  # A cut through an impact's ring would pass for sliding.
                    power[pad, band] = min(power[pad, band], last_power[pad, band])
        earlier, later = samples.reshape(-1), samples[BLOCK:].reshape(-1)
        for index in range(len(later)):
            earlier[index] = later[index]


@helper
def _changes(fresh: np.ndarray, newest: np.ndarray) -> bool:
    """Whether any finger has a good sample that differs from its last."""
    changed = False
    for finger in range(len(fresh)):
        for value in fresh[finger]:
            if 0 <= value <= FULL_SCALE:
                changed |= value != newest[finger]
                newest[finger] = value
    return changed


@helper
def _append(instant: np.ndarray, splice: bool, samples: np.ndarray, filled: int) -> int:
    """Add each pad's next sample to the `filled` instants, and give their new number."""
    for pad in range(len(instant)):
        last = samples[filled - 1, pad] if filled else 0.0
        value = instant[pad] - _MID_SCALE
        if not 0 <= instant[pad] <= FULL_SCALE:  # Missing or junk: repeat the last.
            value = last
        if filled == 0:
            for earlier in range(_TAPS):
                samples[earlier, pad] = value
        elif splice:  # Leave no step, which would ring in every band.
            for earlier in range(filled):
                samples[earlier, pad] += value - last
        samples[filled or _TAPS, pad] = value
    return (filled or _TAPS) + 1


@helper
def _sparse_power(pair: np.ndarray, power: np.ndarray) -> None:
    """Two neighbouring samples show only that something fast is going on, scaled as `RING`."""
    for pad in range(len(pair)):
        good = 0 <= pair[pad, 0] <= FULL_SCALE and 0 <= pair[pad, 1] <= FULL_SCALE
        power[pad, RING] = 0.38 * (pair[pad, 1] - pair[pad, 0]) ** 2 * good
