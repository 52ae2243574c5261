"""Faults of single electrodes, and jumps that no touch makes. The pad as a whole still works."""

import math

import numpy as np

from slip_control.arrays import Floats2D, Ints
from slip_control.kernels import helper, slotted
from slip_control.tactile.biotac.frame import FULL_SCALE
from slip_control.tactile.tare import Baseline

_FROZEN_S, _FEWEST_REPEATS = 0.5, 25
_ONE_FRAME_S = 0.015
"""Over a longer time a touch, too, may change a pattern in proportion."""
_OFFSET_COUNTS = 50.0
_GAIN_STEP, _CALM_SHARE, _CALM_FRAMES = 0.3, 0.02, 3
_BEFORE, _SIZE, _CALM = range(3)
_ALIKE, _NOISE_COUNTS = 0.25, 7.0
"""A jump is a fault's if it explains a frame's change to within that share, and the noise."""
_FROZEN, _RAILED, _OFFSET, _GAIN = (1 << bit for bit in range(4))
_TEXTS = {
    _FROZEN: "have partly frozen",
    _RAILED: "partly read the end of their range",
    _OFFSET: "have jumped together, as by an offset",
    _GAIN: "have jumped in proportion, as by a change of gain",
}


@slotted
class ElectrodeHealth:
    """A monitor of each electrode of a BioTac SP, whose noise never lets one rest for long.

    A touch moves the electrodes near it, over several frames. So a change d in one frame is a fault
    if d ≈ c for all electrodes, or if d ≈ c × (counts - tare). What it finds lasts until a tare.

    Attributes:
        defects: What is wrong with each pad's electrodes, or None.
    """

    defects: list[str | None]
    _last: Floats2D
    _repeats: Floats2D
    _changed_s: Floats2D
    _jumps: Floats2D
    _found: Ints
    _time_s: float

    def __init__(self, pads: int, electrodes: int) -> None:
        self._last = np.full((pads, electrodes), np.nan)
        self._repeats, self._changed_s = np.zeros((2, pads, electrodes))
        self._jumps = np.full((pads, 3), -1.0)
        self._found = np.zeros(pads, np.int64)
        self._time_s = -math.inf
        self._describe()

    @helper
    def update(
        self, time_s: float, values: np.ndarray, baseline: Baseline, working: np.ndarray
    ) -> None:
        """Take one frame. `values` has shape (pads, electrodes or more)."""
        last = self._last
        repeats = self._repeats
        changed_s = self._changed_s
        found = self._found
        level = baseline.level
        count = last.shape[1]
        gap = time_s - self._time_s > _ONE_FRAME_S
        self._time_s = time_s
        new = False
        for pad in range(len(last)):
            now, total, squares, largest, along, size = 0, 0.0, 0.0, 0.0, 0.0, 1e-9
            for channel in range(count):
                value = values[pad, channel] if values[pad, channel] >= 0 else np.nan
                step, pressed = value - last[pad, channel], last[pad, channel] - level[pad, channel]
                total, squares = total + step, squares + step * step
                along, size = along + step * pressed, size + pressed * pressed
                largest = max(largest, step * step)
                last[pad, channel] = value
                if step != 0 or not working[pad]:
                    repeats[pad, channel], changed_s[pad, channel] = 0, time_s
                repeats[pad, channel] += 1
                if value == 0 or value == FULL_SCALE:
                    now |= _RAILED
                elif repeats[pad, channel] > _FEWEST_REPEATS:
                    now |= _FROZEN * (time_s - changed_s[pad, channel] > _FROZEN_S)
            unexplained = _ALIKE**2 * squares + count * _NOISE_COUNTS**2
            if not gap and abs(total) > count * _OFFSET_COUNTS:
                now |= _OFFSET * (squares - total**2 / count < unexplained)
            # A skin that is let go relaxes in proportion too, but over several frames.
            jump, noise = self._jumps[pad], 2 * count * _NOISE_COUNTS**2
            if jump[_CALM] >= 0:
                jump[_CALM] = jump[_CALM] + 1 if squares < _CALM_SHARE * jump[_SIZE] + noise else -1
                if jump[_CALM] == _CALM_FRAMES:
                    now, jump[_CALM] = now | _GAIN, -1
            elif not (gap or now) and abs(along) > _GAIN_STEP * size and squares > 3 * noise:
                spread = squares - largest > 2 * noise  # One electrode's spike is no jump.
                sudden = spread and jump[_BEFORE] < _CALM_SHARE * squares + noise
                lasting = size + 2 * along + squares > 0.04 * size
                if sudden and lasting and squares - along**2 / size < unexplained:
                    jump[_CALM], jump[_SIZE] = 0, squares
            jump[_BEFORE] = squares
            now = (found[pad] | now * working[pad]) * baseline.ready[pad]
            new |= now != found[pad]
            found[pad] = now
        if new:
            self._describe()

    def _describe(self) -> None:
        self.defects = [
            " and ".join(text for bit, text in _TEXTS.items() if found & bit) or None
            for found in self._found.tolist()
        ]
