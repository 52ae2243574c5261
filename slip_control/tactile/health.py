"""Which fingertips can be believed. The driver has no validity flag, so the values must tell."""

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.biotac.frame import FINGERS, FULL_SCALE, MISSING, TactileFrame

FROZEN_AFTER_S = 0.2
"""Single values repeat all the time; a whole live fingertip never does for this long."""
RECOVERY_S = 0.3

ABSENT = "no data"
JUNK = "values that no sensor gives; none is fitted, or its cable is loose"
FROZEN = "frozen: its electrodes no longer change"
_FAULTS = (None, ABSENT, JUNK, FROZEN)
_NONE, _ABSENT, _JUNK, _FROZEN = range(4)
_CHANGED_S, _REPEATS, _FAULTY_S, _FAULT = range(4)


class SensorHealth:
    """Attributes:
    faults: Why each finger is left out, or None while it works.
    working: Shape (5,), True where `faults` is None.
    valid: Shape (5,), True where this frame's values are in range.
    changed_s: When each finger's electrodes last changed, shape (5,).
    values: The last frame's electrodes, then Pdc, Tac and Tdc, shape (5, electrodes + 3).
    """

    def __init__(self) -> None:
        self.faults: list[str | None] = [None] * len(FINGERS)
        self.working = np.ones(len(FINGERS), dtype=bool)
        self.valid = self.working.copy()
        self._state = np.zeros((4, len(FINGERS)))
        self._state[_FAULTY_S] = -np.inf
        self.changed_s = self._state[_CHANGED_S]
        self.values = self._last = np.empty((len(FINGERS), 0))

    def update(self, frame: TactileFrame) -> None:
        count = frame.electrodes.shape[1]
        if self._last.shape[1] != count:
            self._last = np.full((len(FINGERS), count), np.nan)
            self.values = np.empty((len(FINGERS), count + 3))
            self._parts = self.values[:, :count], *self.values[:, count:].T
        electrodes, pdc, tac, tdc = self._parts
        electrodes[:], pdc[:], tac[:], tdc[:] = frame.electrodes, frame.pdc, frame.tac, frame.tdc
        if _judge(float(frame.time_s), self.values, self._last, self._state, self.valid):
            self.faults = [_FAULTS[int(code)] for code in self._state[_FAULT]]
            self.working = self._state[_FAULT] == _NONE


@in_place
def _judge(
    now_s: float, values: np.ndarray, last: np.ndarray, state: np.ndarray, valid: np.ndarray
) -> bool:
    """Update `last`, `state` and `valid`, and say whether any finger's fault changed."""
    news, count = False, last.shape[1]
    for finger in range(len(values)):
        low, high, moved = np.inf, -np.inf, False
        for channel in range(count):
            value = values[finger, channel]
            low, high = min(low, value), max(high, value)
            moved |= value != last[finger, channel]
            last[finger, channel] = value
        state[_REPEATS, finger] = 0 if moved else state[_REPEATS, finger] + 1
        if moved:
            state[_CHANGED_S, finger] = now_s
        junk = low < MISSING or not 0 < high <= FULL_SCALE
        for channel in range(count, values.shape[1]):
            junk |= not MISSING <= values[finger, channel] <= FULL_SCALE
        fault = _ABSENT if high == MISSING else _JUNK if junk else _NONE
        valid[finger] = fault == _NONE
        # Counting repeats too keeps a pause in the stream from passing for a freeze.
        still = now_s - state[_CHANGED_S, finger] >= FROZEN_AFTER_S
        if fault == _NONE and still and state[_REPEATS, finger] >= 5:
            fault = _FROZEN
        if fault != _NONE:
            state[_FAULTY_S, finger] = now_s
        elif now_s - state[_FAULTY_S, finger] < RECOVERY_S:
            continue
        news |= fault != state[_FAULT, finger]
        state[_FAULT, finger] = fault
    return news
