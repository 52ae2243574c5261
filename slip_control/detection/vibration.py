"""The vibration detector: sliding shakes the skin, and Pac hears it between 45 and 170 Hz."""

import numpy as np

from slip_control.detection.protocol import Evidence, Observation
from slip_control.tactile.frame import FINGERS
from slip_control.tactile.pac_bands import LOAD, REST_POWER, RING, SLIDE, THUD, PacMode

_SPILL = np.zeros(4)
_SPILL[[LOAD, THUD, RING]] = 0.004, 0.24, 0.003
"""The share of each other band's power that a squeeze or an impact puts into the sliding band."""
_ARM_POWER = 300.0
_ALLOWANCE = 1.7
"""Root power over expected root power that adds nothing to a finger's evidence."""
_MOST_PER_BLOCK = 1.0
_ALARM_SUM = 2.2

_LIMITATIONS = {
    PacMode.NONE: "no Pac: sliding vibration and added weight cannot be felt",
    PacMode.SPARSE: "only two Pac samples a frame: sliding vibration cannot be told from impacts, "
    "and the weight estimate is rough",
}


class VibrationDetector:
    """Each finger sums how far its sliding band exceeds what noise, impacts and squeezing explain.

    One block can add only so much, and quiet takes it off faster, so a knock dies away before it
    raises the alarm and the alarm ends soon after the slip.

    Args:
        threshold: Scales the evidence that an alarm needs.
    """

    def __init__(self, threshold: float = 1.0) -> None:
        self._alarm_sum = _ALARM_SUM * threshold
        self._rest = np.full(len(FINGERS), REST_POWER[SLIDE])
        self._spill = np.zeros(len(FINGERS))
        self._sums = np.zeros(len(FINGERS))
        self._fingers = np.zeros(len(FINGERS), dtype=bool)
        self._score = 0.0
        self._run = 0

    def update(self, seen: Observation) -> Evidence:
        touch = seen.touch
        if touch.pac_mode is not PacMode.FULL or touch.gap:
            self._sums[:], self._score, self._run = 0, 0.0, 0
            if touch.pac_mode is not PacMode.FULL:
                return Evidence(limitation=_LIMITATIONS[touch.pac_mode])
        if touch.pac:
            self._score = 0.0
            for power in touch.pac:
                score = self._add_block(power, seen)
                if score > self._score:
                    self._score, self._fingers = score, self._sums >= 0.4 * self._sums.max()
        return Evidence(
            slipping=self._score >= 1,
            score=self._score,
            fingers=self._fingers,
            cues=("vibration",),
            traces={"vibration_score": self._score},
        )

    def _add_block(self, power: np.ndarray, seen: Observation) -> float:
        # The sliding band is the narrowest, so it rings on after the blow that struck it.
        self._spill = np.maximum(power @ _SPILL, 0.5 * self._spill)
        expected = self._rest + self._spill + _ARM_POWER * min(seen.arm_speed_rad_s, 1.0)
        excess = np.sqrt(power[:, SLIDE] / expected) - _ALLOWANCE
        sums = 0.8 * self._sums + np.minimum(excess, _MOST_PER_BLOCK)
        self._sums = np.minimum(np.maximum(sums, 0), self._alarm_sum * 1.1) * seen.watched
        score = float(self._sums.sum()) / self._alarm_sum
        if score < 0.3:
            learned = self._rest + 0.005 * (power[:, SLIDE] - self._rest)
            self._rest = np.minimum(np.maximum(learned, REST_POWER[SLIDE]), 3 * REST_POWER[SLIDE])
        return score
