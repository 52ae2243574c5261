"""Pac as power in bands, in blocks that do not depend on how the samples were batched."""

from functools import cache

import numpy as np

from slip_control.compiled import in_place
from slip_control.remembered import remembered
from slip_control.tactile.biotac.frame import FULL_SCALE, PAC_RATE_HZ
from slip_control.tactile.biotac.hum import HumCanceller
from slip_control.tactile.sensor_spec import Band, VibrationTuning
from slip_control.tactile.vibration import (
    BANDS,
    BLOCK_S,
    FINE_BANDS,
    FINE_HZ,
    LOAD,
    RING,
    SLIDE,
    VibrationMode,
)

BLOCK = round(BLOCK_S * PAC_RATE_HZ)

_TAPS = 160
_LANES = 16
"""The filters run over a multiple of so many outputs, which leaves no scalar remainder."""
_MID_SCALE = 2048
_SPLICE_BLOCKS = 4
_SLIDING = [SLIDE, *FINE_BANDS]
_LONGEST_BATCH_S = 0.15
"""The Shadow driver's buffer holds 135 ms."""


@cache
@remembered
def _filter_bank(bands_hz: tuple[Band, ...]) -> np.ndarray:
    """The first taps of each band's Butterworth filter, newest sample last, shape (8, taps)."""
    from scipy import signal  # It is slow to import, and most commands need no filter.

    bank = np.zeros((len(bands_hz), _TAPS), np.float32)
    fade = np.minimum(np.linspace(4, 0, _TAPS), 1)
    for band, edges in enumerate(bands_hz):
        order = 1 if band == LOAD else 3
        sections = signal.butter(order, edges, "bandpass", output="sos", fs=PAC_RATE_HZ)
        response = signal.sosfilt(sections, signal.unit_impulse(_TAPS)) * fade
        window = np.hanning(_TAPS)
        response -= window * response.sum() / window.sum()  # Cutting it short must let no DC in.
        bank[band] = response[::-1]
    return bank


class PacBands:
    """A bank of FIR filters on each pad's Pac, whose mean square is taken in 10 ms blocks.

    Attributes:
        mode: What the source has been delivering.
        hum: Takes the mains out first.
    """

    def __init__(self, pads: int, tuning: VibrationTuning) -> None:
        self.mode = VibrationMode.NONE
        self._bank = _filter_bank(tuning.bands_hz + FINE_HZ)
        self.hum = HumCanceller(pads)
        # Single precision is ample for counts from mid-scale, and filters twice as fast.
        self._samples = np.zeros((_TAPS + BLOCK) * pads + _LANES, np.float32)
        self._filtered = np.zeros((2, -(-BLOCK * pads // _LANES) * _LANES), np.float32)
        self._filled = 0
        self._last_s = self._changed_s = -np.inf
        self._newest = np.zeros(pads)
        self._sparse_frames = self._spliced_blocks = 0
        self._most_made_up = 0.0
        self._last_power = np.full((pads, len(self._bank)), np.inf)

    def update(self, time_s: float, batch: np.ndarray) -> list[np.ndarray]:
        """The power in each block that this batch completes, counts squared.

        A block has shape (pads, 8), or (pads, 4) where the samples are sparse.
        """
        count, since_s = batch.shape[1], time_s - self._last_s
        if count == 0:
            if since_s > _LONGEST_BATCH_S:
                self.mode = VibrationMode.NONE
            return []
        if len(batch) != len(self._newest):
            pads = len(self._newest)
            raise ValueError(f"pac must have a row for each of {pads} fingers, not {batch.shape}")
        self._last_s = time_s
        fresh = np.array(batch, float, order="C")

        if _changes(fresh, self._newest) or self._changed_s == -np.inf:
            self._changed_s = time_s
        elif time_s - self._changed_s > _LONGEST_BATCH_S:  # Noise never stops on a live channel.
            self.mode, self._filled = VibrationMode.NONE, 0
            return []

        # Two samples may also be a short batch of the full stream, so wait for a few in a row.
        self._sparse_frames = self._sparse_frames + 1 if count <= 2 and since_s > 0.004 else 0
        if self._sparse_frames >= (5 if self.mode is VibrationMode.FULL else 1):
            self.mode = VibrationMode.SPARSE
            self._filled = 0
            return [_sparse_power(fresh)] if count == 2 else []
        self.mode = VibrationMode.FULL

        splice = self._filled > 0 and self._lost_samples(since_s, count)
        if splice:
            self._spliced_blocks = _SPLICE_BLOCKS
            self.hum.skip(round(since_s * PAC_RATE_HZ) - count)
        self.hum.cancel(fresh, _MID_SCALE)
        waiting = max(self._filled - _TAPS, 0) + count
        power = np.empty((waiting // BLOCK, len(batch), len(self._bank)))
        _filter(fresh, splice, self._samples, self._filled, self._bank, self._filtered, power)
        self._filled = _TAPS + waiting % BLOCK
        blocks = [power[0]] if len(power) == 1 else list(power)
        for block in blocks:
            if self._spliced_blocks:  # A cut through an impact's ring would pass for sliding.
                self._spliced_blocks -= 1
                block[:, _SLIDING] = np.minimum(block, self._last_power)[:, _SLIDING]
            else:
                self._last_power = block
        return blocks

    def _lost_samples(self, since_s: float, count: int) -> bool:
        """Whether a batch is too short for its time, by more than the source has lately made up."""
        short_by = since_s * PAC_RATE_HZ - count
        self._most_made_up = max(0.99 * self._most_made_up, -short_by)
        return short_by > self._most_made_up + 0.85 * BLOCK


@in_place
def _changes(fresh: np.ndarray, newest: np.ndarray) -> bool:
    """Whether any finger has a good sample that differs from its last."""
    changed = False
    for finger in range(len(fresh)):
        for value in fresh[finger]:
            if 0 <= value <= FULL_SCALE:
                changed |= value != newest[finger]
                newest[finger] = value
    return changed


@in_place
def _filter(
    fresh: np.ndarray,
    splice: bool,
    samples: np.ndarray,
    filled: int,
    bank: np.ndarray,
    filtered: np.ndarray,
    power: np.ndarray,
) -> None:
    """Add a batch to the `filled` samples, and put each completed block's power in `power`.

    Args:
        samples: Flat, with all the pads' values of one instant side by side.
        filtered: Scratch space for two bands.
    """
    pads, at, block = len(fresh), filled, 0
    for index in range(fresh.shape[1]):
        for pad in range(pads):
            last = samples[(at - 1) * pads + pad] if at else 0.0
            value = fresh[pad, index] - _MID_SCALE
            if not 0 <= fresh[pad, index] <= FULL_SCALE:  # Missing or junk: repeat the last.
                value = last
            if at == 0:
                for earlier in range(_TAPS):
                    samples[earlier * pads + pad] = value
            elif splice and index == 0:  # Leave no step, which would ring in every band.
                for earlier in range(at):
                    samples[earlier * pads + pad] += value - last
            samples[(at or _TAPS) * pads + pad] = value
        at = (at or _TAPS) + 1
        if at < _TAPS + BLOCK:
            continue
        for first in range(0, len(bank), 2):
            _convolve(samples[pads:], pads, bank[first], bank[first + 1], filtered[0], filtered[1])
            for band in range(2):
                for pad in range(pads):
                    total = np.float32(0)
                    for sample in range(BLOCK):
                        total += filtered[band, sample * pads + pad] ** 2
                    power[block, pad, first + band] = total / BLOCK
        later = samples[BLOCK * pads :]
        for earlier in range(_TAPS * pads):
            samples[earlier] = later[earlier]
        at, block = _TAPS, block + 1


@in_place
def _convolve(
    samples: np.ndarray,
    stride: int,
    taps: np.ndarray,
    other_taps: np.ndarray,
    out: np.ndarray,
    other_out: np.ndarray,
) -> None:
    """Two FIR filters. The outputs are the inner loop, so it vectorises with its sums in order."""
    for index in range(len(out)):
        out[index] = other_out[index] = 0.0
    for tap in range(0, _TAPS, 4):
        w, x = samples[tap * stride :], samples[(tap + 1) * stride :]
        y, z = samples[(tap + 2) * stride :], samples[(tap + 3) * stride :]
        a, b, c, d = taps[tap], taps[tap + 1], taps[tap + 2], taps[tap + 3]
        e, f, g, h = other_taps[tap], other_taps[tap + 1], other_taps[tap + 2], other_taps[tap + 3]
        for at in range(len(out)):
            first = out[at] + w[at] * a + x[at] * b + y[at] * c + z[at] * d
            other_out[at] = other_out[at] + w[at] * e + x[at] * f + y[at] * g + z[at] * h
            out[at] = first


def _sparse_power(pair: np.ndarray) -> np.ndarray:
    """Two neighbouring samples show only that something fast is going on, scaled as `RING`."""
    power = np.zeros((len(pair), BANDS))
    good = ((pair >= 0) & (pair <= FULL_SCALE)).all(axis=1)
    power[:, RING] = 0.38 * (pair[:, 1] - pair[:, 0]) ** 2 * good
    return power
