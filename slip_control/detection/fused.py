"""The default detector: vibration and correlation together."""

from slip_control.detection.correlation import CorrelationDetector
from slip_control.detection.protocol import Evidence, Observation
from slip_control.detection.skin_shift import SkinShiftDetector
from slip_control.detection.vibration import VibrationDetector
from slip_control.tactile.pac_bands import PacMode

_AGREEMENT = 0.65
"""Two independent signs that both reach this share of their thresholds raise the alarm."""


class FusedDetector:
    """Vibration is the quicker sign and also tells when the slip ends; correlation backs it up.

    Without full-rate Pac, the skin's shift takes vibration's place.
    """

    def __init__(self, correlation: CorrelationDetector, vibration: VibrationDetector) -> None:
        self._correlation = correlation
        self._vibration = vibration
        self._shift = SkinShiftDetector()

    def update(self, seen: Observation) -> Evidence:
        pattern, motion = self._correlation.update(seen), self._vibration.update(seen)
        limitation = motion.limitation
        heard = seen.touch.pac_mode is PacMode.FULL
        if not heard:
            motion = self._shift.update(seen)
            limitation = f"{limitation}; slip is found from the electrodes alone"

        agreed = min(pattern.score, motion.score) / _AGREEMENT if heard else 0.0
        signs = [sign for sign in (motion, pattern) if sign.slipping or agreed >= 1]
        return Evidence(
            slipping=bool(signs),
            score=max(pattern.score, motion.score, agreed),
            fingers=signs[0].fingers if signs else None,
            cues=tuple(cue for sign in signs for cue in sign.cues),
            traces=pattern.traces | motion.traces,
            limitation="; ".join(filter(None, (limitation, pattern.limitation))) or None,
        )
