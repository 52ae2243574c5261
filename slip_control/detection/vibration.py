"""The vibration detector: sliding shakes the skin, in whichever band the surface gives."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.detection.protocol import Evidence, Observation
from slip_control.estimation.background import Sound
from slip_control.kernels import helper, kernel, slotted
from slip_control.tactile.contact_state import VIBRATION
from slip_control.tactile.sensor_spec import VibrationTuning
from slip_control.tactile.vibration import (
    FINE_BANDS,
    FINE_OVER_SLIDE,
    FULL_RATE,
    LOAD,
    RING,
    SLIDE,
    THUD,
    VibrationMode,
)

_BAND, _ALLOWANCE, _FROM_LOAD, _FROM_THUD, _FROM_RING, _ARM, _BLOWS = range(7)
_TESTED = np.array(
    [
        (SLIDE, 1.8, 0.002, 0.24, 0.0025, 4.0, 0.0),
        (THUD, 2.6, 0.0005, 0.0, 0.02, 8.0, 55.0),
        (FINE_BANDS[0], 5.3, 0.009, 0.05, 0.0025, 22.0, 0.0),
        (FINE_BANDS[-1], 3.1, 0.0005, 0.5, 0.0025, 8.0, 0.0),
    ]
)
"""A row for each band that is tested; a sensor without the fine bands has the first two.

The allowance is the root power, over the expected one, that adds no evidence. Then come the shares
of other bands' power that a squeeze or a blow spills into this one. The last two are in rest
powers: the arm's gears at 1 rad/s, and pellets on a soft wall. Tuned on simulated drawn robots.
"""
_FASTEST_ARM_RAD_S = 1.5
_MOST_PER_BLOCK = 1.0
_ALARM_SUM = 1.9
_NAMING_SCORE = 0.3
_REFERENCE_M_S, _POWER_EXPONENT = 0.025, 1.5
_LOUD_RING = 10.0
_RINGS_HIGH, _IS_A_BLOW = 0.04, 0.4
"""Thud over ring power: 0.01 for a pellet on a stiff wall, and 0.1 to 0.2 on a bottle's."""
_CUES = ("vibration",)
TRACE = "vibration_score"

_LIMITATIONS = {
    VibrationMode.NONE: "no Pac: sliding vibration and added weight cannot be felt",
    VibrationMode.SPARSE: "only two Pac samples a frame: sliding vibration cannot be told from "
    "impacts, and the weight estimate is rough",
}


@slotted
class VibrationDetector:
    """A leaky CUSUM test, for each pad and band, of the power P against what is explained.

        S ← clip(0.8 S + min(√(P / (background + spill + arm)) - allowance, 1))
        score = the highest band's Σ S over the pads / threshold
        speed = 25 mm/s × (the pads' mean excess power / `sliding_power`)^(2/3)

    One block can add only so much, and quiet takes it off faster, so a knock dies away before it
    raises the alarm and the alarm ends soon after the slip. Unless the wall is known to be rigid,
    and blows on it have rung high, the thud band has to be louder than pellets.

    Args:
        threshold: Scales the evidence that an alarm needs.

    Attributes:
        score, speed_m_s: As in the last frame's `Evidence`.
    """

    needs = frozenset({VIBRATION})

    score: float
    speed_m_s: float
    _mode: VibrationMode
    _rest: Floats
    _sliding_power: float
    _alarm_sum: float
    _spill: Floats2D
    _sums: Floats2D
    _blows: Floats
    _fingers: Bools
    _excess: float

    def __init__(self, pads: int, tuning: VibrationTuning, threshold: float = 1.0) -> None:
        rest = tuning.rest_power
        self._rest = np.array([*rest, *(rest[SLIDE] * share for share in FINE_OVER_SLIDE)], float)
        self._sliding_power = tuning.sliding_power or math.inf
        self._alarm_sum = _ALARM_SUM * threshold
        self._spill, self._sums = np.zeros((2, len(_TESTED), pads))
        self._blows = np.zeros(2)
        self._fingers = np.zeros(pads, dtype=bool)
        self._mode = VibrationMode.NONE
        self.score = self.speed_m_s = self._excess = 0.0

    def update(self, seen: Observation) -> Evidence:
        self.step(seen)
        return self.evidence()

    @kernel
    def step(self, seen: Observation) -> None:
        """Take one frame. `evidence` then gives its outcome."""
        touch = seen.touch
        self._mode = touch.vibration_mode
        if self._mode is not FULL_RATE or touch.gap:
            self._sums[:] = self.score = self.speed_m_s = self._excess = 0.0
        if self._mode is FULL_RATE and len(touch.vibration):
            self.score = 0.0
            for block in range(len(seen.sounds)):
                self._add(seen.sounds[block], seen)
            if not len(seen.sounds):
                self._add_against_rest(seen)

    def evidence(self) -> Evidence:
        if self._mode is not FULL_RATE:
            return Evidence(limitation=_LIMITATIONS[self._mode])
        score, fingers = self.score, self._fingers.copy()
        return Evidence(score >= 1, score, fingers, _CUES, {TRACE: score}, speed_m_s=self.speed_m_s)

    @kernel
    def _add(self, sound: Sound, seen: Observation) -> None:
        """Take one block: update the spills and the sums, and raise the score to its own."""
        ratio = sound.ratio
        background = sound.background
        watched = seen.watched
        rest = self._rest
        spill = self._spill
        sums = self._sums
        most = self._alarm_sum * 1.1
        arm_rad_s = min(seen.arm_speed_rad_s, _FASTEST_ARM_RAD_S)
        rigid = seen.rigid & _rings_high(ratio, background, rest, watched, self._blows)
        highest, loudest = 0.0, 0
        for row in range(len(_TESTED)):
            tested, band, total = _TESTED[row], int(_TESTED[row, _BAND]), 0.0
            for pad in range(len(ratio) if band < ratio.shape[1] else 0):
                over, under = ratio[pad], background[pad]
                spilt = tested[_FROM_LOAD] * over[LOAD] * under[LOAD] * rest[LOAD]
                spilt += tested[_FROM_RING] * over[RING] * under[RING] * rest[RING]
                if not rigid:
                    spilt += tested[_FROM_THUD] * over[THUD] * under[THUD] * rest[THUD]
                    spilt += tested[_BLOWS] * rest[band]
                # A narrow band rings on after the blow that struck it.
                spill[row, pad] = max(spilt / rest[band], 0.5 * spill[row, pad])
                expected = under[band] + spill[row, pad] + tested[_ARM] * arm_rad_s
                above = math.sqrt(over[band] * under[band] / expected) - tested[_ALLOWANCE]
                summed = 0.8 * sums[row, pad] + min(above, _MOST_PER_BLOCK)
                sums[row, pad] = min(max(summed, 0.0), most) if watched[pad] else 0.0
                total += sums[row, pad]
            if total > highest:
                highest, loudest = total, row
        power, pads = 0.0, 0
        for pad in range(len(watched)):
            if watched[pad]:
                power, pads = power + sound.excess[pad], pads + 1
        self._excess += 0.6 * (power / max(pads, 1) - self._excess)
        relative = self._excess / self._sliding_power
        self.speed_m_s = _REFERENCE_M_S * relative ** (1 / _POWER_EXPONENT)
        if highest / self._alarm_sum > self.score:
            self.score = highest / self._alarm_sum
            if self.score >= _NAMING_SCORE:
                self._name_fingers(sums[loudest])

    @helper
    def _name_fingers(self, sums: np.ndarray) -> None:
        highest = 0.0
        for value in sums:
            highest = max(highest, value)
        for pad in range(len(sums)):
            self._fingers[pad] = sums[pad] >= 0.4 * highest

    def _add_against_rest(self, seen: Observation) -> None:
        """For a caller that keeps no background."""
        for block in seen.touch.vibration:
            ratio = block / self._rest[: block.shape[1]]
            excess = np.maximum(block[:, SLIDE] - self._rest[SLIDE], 0.0)
            self._add(Sound(ratio=ratio, background=np.ones_like(ratio), excess=excess), seen)


@helper
def _rings_high(
    ratio: np.ndarray,
    background: np.ndarray,
    rest: np.ndarray,
    watched: np.ndarray,
    blows: np.ndarray,
) -> bool:
    """If this block holds a blow, add its thud and ring to `blows`. Each object starts afresh."""
    thud = ring = ring_at_rest = 0.0
    for pad in range(len(watched)):
        if watched[pad]:
            thud += (ratio[pad, THUD] - 1) * background[pad, THUD] * rest[THUD]
            ring += (ratio[pad, RING] - 1) * background[pad, RING] * rest[RING]
            ring_at_rest += background[pad, RING] * rest[RING]
    if not ring_at_rest:
        blows[0] = blows[1] = 0.0
    elif ring > _LOUD_RING * ring_at_rest and thud < _IS_A_BLOW * ring:
        blows[0], blows[1] = blows[0] + thud, blows[1] + ring
    return bool(blows[0] <= _RINGS_HIGH * blows[1])
