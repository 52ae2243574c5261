"""The vibration detector: sliding shakes the skin, which shows in one band."""

from collections.abc import Sequence

import numpy as np

from slip_control.compiled import in_place
from slip_control.detection.protocol import Evidence, Observation
from slip_control.tactile.contact_state import VIBRATION
from slip_control.tactile.vibration import LOAD, RING, SLIDE, THUD, VibrationMode

_SPILL = np.zeros(4)
_SPILL[[LOAD, THUD, RING]] = 0.004, 0.24, 0.003
"""The share of each other band's power that a squeeze or an impact puts into the sliding band."""
_ARM_POWER = 300.0
_ALLOWANCE = 1.7
"""Root power over expected root power that adds nothing to a finger's evidence."""
_MOST_PER_BLOCK = 1.0
_ALARM_SUM = 2.2
_NAMING_SCORE = 0.3

_LIMITATIONS = {
    VibrationMode.NONE: "no Pac: sliding vibration and added weight cannot be felt",
    VibrationMode.SPARSE: "only two Pac samples a frame: sliding vibration cannot be told from "
    "impacts, and the weight estimate is rough",
}


class VibrationDetector:
    """A leaky CUSUM test, on each pad, of the sliding band's power P against what is explained.

        S ← clip(0.8 S + min(√(P / (rest + spill + arm)) - 1.7, 1)),  score = Σ S / threshold

    One block can add only so much, and quiet takes it off faster, so a knock dies away before it
    raises the alarm and the alarm ends soon after the slip.

    Args:
        rest_power: Of an untouched pad, in each band.
        threshold: Scales the evidence that an alarm needs.
    """

    needs = frozenset({VIBRATION})

    def __init__(self, pads: int, rest_power: Sequence[float], threshold: float = 1.0) -> None:
        self._alarm_sum = _ALARM_SUM * threshold
        self._state = np.zeros((3, pads))
        self._rest = self._state[0] = float(rest_power[SLIDE])
        self._sums = self._state[2]
        self._fingers = np.zeros(pads, dtype=bool)
        self._score = 0.0

    def update(self, seen: Observation) -> Evidence:
        touch = seen.touch
        if touch.vibration_mode is not VibrationMode.FULL or touch.gap:
            self._sums[:], self._score = 0, 0.0
            if touch.vibration_mode is not VibrationMode.FULL:
                return Evidence(limitation=_LIMITATIONS[touch.vibration_mode])
        if touch.vibration:
            self._score = 0.0
            for power in touch.vibration:
                arm = _ARM_POWER * min(seen.arm_speed_rad_s, 1.0)
                score = _add_block(
                    power, seen.watched, self._rest, arm, self._alarm_sum, self._state
                )
                if score > self._score:
                    self._score = score
                    if score >= _NAMING_SCORE:
                        self._fingers = self._sums >= 0.4 * self._sums.max()
        score = self._score
        return Evidence(
            score >= 1, score, self._fingers, ("vibration",), {"vibration_score": score}
        )


@in_place
def _add_block(
    power: np.ndarray,
    watched: np.ndarray,
    nominal: float,
    arm_power: float,
    alarm_sum: float,
    state: np.ndarray,
) -> float:
    """Add a block to each finger's rest power, spill and sum of evidence, and give the score."""
    rest, spill, sums = state[0], state[1], state[2]
    score = 0.0
    for finger in range(len(power)):
        spilt = 0.0
        for band in range(len(_SPILL)):
            spilt += power[finger, band] * _SPILL[band]
        # The sliding band is the narrowest, so it rings on after the blow that struck it.
        spill[finger] = max(spilt, 0.5 * spill[finger])
        expected = rest[finger] + spill[finger] + arm_power
        excess = np.sqrt(power[finger, SLIDE] / expected) - _ALLOWANCE
        total = 0.8 * sums[finger] + min(excess, _MOST_PER_BLOCK)
        sums[finger] = min(max(total, 0.0), alarm_sum * 1.1) * watched[finger]
        score += sums[finger] / alarm_sum
    if score < 0.3:
        for finger in range(len(power)):
            learned = rest[finger] + 0.005 * (power[finger, SLIDE] - rest[finger])
            rest[finger] = min(max(learned, nominal), 3 * nominal)
    return score
