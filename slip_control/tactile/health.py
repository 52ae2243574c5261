"""Which pads can be believed. Drivers have no validity flag, so the values must tell."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D, Ints
from slip_control.kernels import kernel, slotted
from slip_control.tactile.sensor_spec import HealthTuning

ABSENT = "no data"
JUNK = "values that no sensor gives; none is fitted, or its cable is loose"
FROZEN = "frozen: its electrodes no longer change"
IN_RANGE, NO_VALUES, OUT_OF_RANGE = range(3)
"""What a sensor says of one pad's values in one frame."""
_STUCK = 3
_FEWEST_REPEATS = 5


@slotted
class SensorHealth:
    """A monitor that leaves out a pad whose values are missing, out of range or frozen.

    Args:
        channels: How many of a pad's channels change all the time while it lives.
        frozen: The fault of a pad whose channels have stopped.
        quorum: How many of them must have changed for the pad to count as having changed.
        junk: The fault of a pad whose values are out of range.

    Attributes:
        faults: Why each pad is left out, or None while it works.
        working: Shape (pads,), True where `faults` is None.
        changed_s: When each pad's channels last changed, shape (pads,).
    """

    faults: list[str | None]
    working: Bools
    changed_s: Floats
    _texts: tuple[str | None, ...]
    _frozen_after_s: float
    _recovery_s: float
    _quorum: int
    _last: Floats2D
    _repeats: Ints
    _faulty_s: Floats
    _codes: Ints

    def __init__(
        self,
        pads: int,
        channels: int,
        tuning: HealthTuning,
        frozen: str = FROZEN,
        quorum: int = 1,
        junk: str = JUNK,
    ) -> None:
        self.changed_s = np.zeros(pads)
        self._texts = (None, ABSENT, junk, frozen)
        self._frozen_after_s = tuning.frozen_after_s or math.inf
        self._recovery_s = tuning.recovery_s
        self._quorum = quorum
        self._last = np.full((pads, channels), np.nan)
        self._repeats = np.zeros(pads, np.int64)
        self._faulty_s = np.full(pads, -np.inf)
        self._codes = np.full(pads, IN_RANGE, np.int64)
        self._describe()

    @kernel
    def update(self, time_s: float, values: Floats2D, ranges: Ints) -> None:
        """Take one frame.

        Args:
            values: Shape (pads, channels or more); the live channels come first.
            ranges: Shape (pads,): `IN_RANGE`, `NO_VALUES` or `OUT_OF_RANGE`.
        """
        last = self._last
        repeats = self._repeats
        changed_s = self.changed_s
        codes = self._codes
        changed = False
        for pad in range(len(values)):
            differing = 0
            for channel in range(last.shape[1]):
                differing += values[pad, channel] != last[pad, channel]
            moved = self._frozen_after_s == np.inf or differing >= self._quorum
            repeats[pad] = 0 if moved else repeats[pad] + 1
            if moved:
                changed_s[pad] = time_s
                for channel in range(last.shape[1]):
                    last[pad, channel] = values[pad, channel]
            fault = ranges[pad]
            # Counting repeats too keeps a pause in the stream from passing for a freeze.
            still = time_s - changed_s[pad] >= self._frozen_after_s
            if fault == IN_RANGE and still and repeats[pad] >= _FEWEST_REPEATS:
                fault = _STUCK
            if fault != IN_RANGE:
                self._faulty_s[pad] = time_s
            elif time_s - self._faulty_s[pad] < self._recovery_s:
                continue
            changed |= fault != codes[pad]
            codes[pad] = fault
        if changed:
            self._describe()

    def _describe(self) -> None:
        self.faults = [self._texts[code] for code in self._codes]
        self.working = self._codes == IN_RANGE
