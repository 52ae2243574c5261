"""Which fingertips can be believed. The driver has no validity flag, so the values must tell."""

import numpy as np

from slip_control.tactile.frame import FINGERS, FULL_SCALE, MISSING, TactileFrame

FROZEN_AFTER_S = 0.2
"""Single values repeat all the time; a whole live fingertip never does for this long."""
RECOVERY_S = 0.3

ABSENT = "no data"
JUNK = "values that no sensor gives; none is fitted, or its cable is loose"
FROZEN = "frozen: its electrodes no longer change"


class SensorHealth:
    """Attributes:
    faults: Why each finger is left out, or None while it works.
    working: Shape (5,), True where `faults` is None.
    valid: Shape (5,), True where this frame's values are in range.
    changed_s: When each finger's electrodes last changed.
    """

    def __init__(self) -> None:
        self.faults: list[str | None] = [None] * len(FINGERS)
        self.working = np.ones(len(FINGERS), dtype=bool)
        self.valid = self.working.copy()
        self.changed_s = [0.0] * len(FINGERS)
        self._faulty_s = [-np.inf] * len(FINGERS)
        self._repeats = [0] * len(FINGERS)
        self._last: list[list[int]] = [[]] * len(FINGERS)

    def update(self, frame: TactileFrame) -> None:
        now = frame.time_s
        rows = frame.electrodes.tolist()
        others = zip(frame.pdc.tolist(), frame.tac.tolist(), frame.tdc.tolist(), strict=True)
        for finger, (row, slow) in enumerate(zip(rows, others, strict=True)):
            if row != self._last[finger]:
                self._last[finger], self.changed_s[finger], self._repeats[finger] = row, now, 0
            else:
                self._repeats[finger] += 1
            fault = _out_of_range(row, slow)
            self.valid[finger] = fault is None
            # Counting repeats too keeps a pause in the stream from passing for a freeze.
            still = now - self.changed_s[finger] >= FROZEN_AFTER_S and self._repeats[finger] >= 5
            if fault is None and still:
                fault = FROZEN
            if fault is not None:
                self._faulty_s[finger] = now
            elif now - self._faulty_s[finger] < RECOVERY_S:
                continue
            if fault != self.faults[finger]:
                self.faults[finger] = fault
                self.working = np.array([fault is None for fault in self.faults])


def _out_of_range(electrodes: list[int], slow: tuple[int, int, int]) -> str | None:
    low, high = min(electrodes), max(electrodes)
    if high == MISSING:
        return ABSENT
    if low < MISSING or not 0 < high <= FULL_SCALE or min(slow) < MISSING or max(slow) > FULL_SCALE:
        return JUNK
    return None
