"""The default detector: vibration and correlation together."""

import math

from slip_control.detection.correlation import ALARM_S, CorrelationDetector
from slip_control.detection.protocol import Evidence, Observation
from slip_control.detection.skin_shift import SkinShiftDetector
from slip_control.detection.vibration import VibrationDetector
from slip_control.tactile.pac_bands import PacMode

_HOLD_S = 0.035
_CORRELATION_ALONE = 2.0
"""The pattern also shows the creep before a slip, so with Pac to ask, it must be this strong."""
_CORRELATION_WITHOUT_PAC = 1.25
"""On real sensors that hold still, it often passes its own threshold."""
_AGREEMENT = (0.7, 0.35)
"""Or correlation and vibration reach these shares of their thresholds together."""


class FusedDetector:
    """Vibration is the quicker sign and also tells when the slip ends; correlation backs it up.

    Without full-rate Pac, the skin's shift takes vibration's place.
    """

    def __init__(self, correlation: CorrelationDetector, vibration: VibrationDetector) -> None:
        self._correlation = correlation
        self._vibration = vibration
        self._shift = SkinShiftDetector()
        self._last: list[Evidence] = []
        self._hold_until_s = -math.inf

    def update(self, seen: Observation) -> Evidence:
        pattern, motion = self._correlation.update(seen), self._vibration.update(seen)
        limitation = motion.limitation
        heard = seen.touch.pac_mode is PacMode.FULL
        if heard:
            self._shift.interrupt()
        else:
            motion = self._shift.update(seen)
            limitation = f"{limitation}; slip is found from the electrodes alone"

        score, signs = motion.score, [motion] * motion.slipping
        if heard:
            agreed = min(pattern.score / _AGREEMENT[0], motion.score / _AGREEMENT[1])
            score = max(score, agreed, pattern.score / _CORRELATION_ALONE)
            if agreed >= 1:
                signs = [motion, pattern]
            elif pattern.score >= _CORRELATION_ALONE:
                signs.append(pattern)
        else:
            score = max(score, pattern.score / _CORRELATION_WITHOUT_PAC)
            signs += [pattern] * (pattern.score >= _CORRELATION_WITHOUT_PAC)
        # Correlation is blind once the hand closes, so its alarm has to outlast one frame.
        if pattern in signs:
            self._last = signs
            self._hold_until_s = seen.touch.time_s + (_HOLD_S if heard else ALARM_S)
        elif not signs and seen.touch.time_s < self._hold_until_s:
            signs = self._last
        return Evidence(
            slipping=bool(signs),
            score=score,
            fingers=signs[0].fingers if signs else None,
            cues=tuple(cue for sign in signs for cue in sign.cues),
            traces=pattern.traces | motion.traces,
            limitation="; ".join(filter(None, (limitation, pattern.limitation))) or None,
        )
