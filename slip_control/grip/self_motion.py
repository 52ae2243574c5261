"""What the robot itself is doing, which the detectors must not take for slip."""

import math
from collections import deque

import numpy as np

from slip_control.robot.hand_state import HandState
from slip_control.robot.joints import ARM

ARM_MOVING_RAD_S = 0.01
_FELT_SQUEEZE_N = 0.3
_SPAN_S = 0.1
_ARM_SPAN_S = 0.03


class SelfMotion:
    """Follows our commands and the arm. A recording without them shows a squeeze by its force."""

    def __init__(self) -> None:
        self.arm_speed_rad_s = 0.0
        self.arm_moved_s = self.squeezed_s = self.eased_s = -math.inf
        self._target = b""
        self._arm: deque[tuple[float, list[float]]] = deque()
        self._forces: deque[tuple[float, list[float]]] = deque()

    def update(self, time_s: float, hand: HandState | None, force_n: np.ndarray) -> None:
        if hand is None:
            changes, _ = _changes(self._forces, time_s, force_n.tolist(), _SPAN_S)
            if max(changes) > _FELT_SQUEEZE_N:
                self.squeezed_s = time_s
            if min(changes) < -_FELT_SQUEEZE_N:
                self.eased_s = time_s
            return
        target = hand.target.tobytes()
        if self._target and target != self._target:
            self.squeezed_s = time_s
        self._target = target
        changes, span_s = _changes(self._arm, time_s, hand.joints[ARM].tolist(), _ARM_SPAN_S)
        change = max(map(abs, changes))
        self.arm_speed_rad_s = change / span_s if change > 0 and span_s > 0 else 0.0
        if self.arm_speed_rad_s > ARM_MOVING_RAD_S:
            self.arm_moved_s = time_s


def _changes(
    history: deque[tuple[float, list[float]]], time_s: float, values: list[float], span_s: float
) -> tuple[list[float], float]:
    """Add to a history; give each value's change across it, and the time that it covers."""
    history.append((time_s, values))
    while len(history) > 2 and time_s - history[1][0] >= span_s - 1e-6:
        history.popleft()
    then_s, then = history[0]
    return [now - old for now, old in zip(values, then, strict=True)], time_s - then_s
