"""Mains hum in Pac, measured and taken out."""

import numpy as np

from slip_control.arrays import Floats2D
from slip_control.kernels import helper, kernel, slotted
from slip_control.tactile.biotac.frame import FULL_SCALE, PAC_RATE_HZ

MAINS_HZ = (50, 60)
_HARMONICS = (1, 3)
_CYCLE = PAC_RATE_HZ // 10
"""After this many samples, every one of those tones repeats."""
_ANGLES = np.outer(np.arange(_CYCLE), np.outer(MAINS_HZ, _HARMONICS)) * 2 * np.pi / PAC_RATE_HZ
_TONES = np.stack((np.cos(_ANGLES), np.sin(_ANGLES)), axis=2).reshape(_CYCLE, -1)
_TERMS = _TONES.shape[1]
_FIRST_MEMORY, _MEMORY = 100.0, 500.0
"""In samples."""
_LARGEST_ERROR = 80.0
"""A blow or a squeeze is far larger than any hum, and would make the weights ring."""


@slotted
class HumCanceller:
    """An LMS canceller of the tones of 50 and 60 Hz mains, with weights w for each pad.

        y = x - w · tones,  w ← w + 2 y × tones / memory

    Its memory is 0.25 s, and shorter at first and after lost samples, which shift the phase.
    """

    _tones: Floats2D
    _weights: Floats2D
    _phase: int
    _memory: float

    def __init__(self, pads: int) -> None:
        self._tones = _TONES
        self._weights = np.zeros((pads, _TERMS))
        self._phase = 0
        self._memory = _FIRST_MEMORY

    @helper
    def skip(self, samples: int) -> None:
        """About so many samples were lost."""
        self._phase = (self._phase + samples) % _CYCLE
        self._memory = _FIRST_MEMORY

    @kernel
    def cancel(self, batch: Floats2D, middle: float) -> None:
        """Clean a batch of shape (pads, n) in place. `middle` is its level at rest."""
        weights = self._weights
        phase = self._phase
        memory = self._memory
        # The pads are the inner loop, since one pad's samples each wait for the last.
        for sample in range(batch.shape[1]):
            now = self._tones[(phase + sample) % _CYCLE]
            gain = 2 / min(memory + sample, _MEMORY)
            for pad in range(len(batch)):
                clean = batch[pad, sample]
                if not 0 <= clean <= FULL_SCALE:
                    continue
                for tone in range(_TERMS):
                    clean -= weights[pad, tone] * now[tone]
                batch[pad, sample] = min(max(clean, 0.0), FULL_SCALE)
                step = gain * min(max(clean - middle, -_LARGEST_ERROR), _LARGEST_ERROR)
                for tone in range(_TERMS):
                    weights[pad, tone] += step * now[tone]
        self._phase = (phase + batch.shape[1]) % _CYCLE
        self._memory = min(memory + batch.shape[1], _MEMORY)
