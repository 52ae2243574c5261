"""The default detector: every sign of slip weighed together, and the warning before one."""

import math

import numpy as np

from slip_control.arrays import Floats
from slip_control.detection.correlation import ALARM_S, CorrelationDetector
from slip_control.detection.electrodes_only import ElectrodesOnly
from slip_control.detection.incipient import IncipientSlip
from slip_control.detection.learned.detector import TRACE as LEARNED_TRACE
from slip_control.detection.learned.detector import LearnedDetector
from slip_control.detection.pad_features import PadFeatures
from slip_control.detection.protocol import Evidence, Observation
from slip_control.detection.sliding import TRACE as SLIDING_TRACE
from slip_control.detection.sliding import SlidingDetector
from slip_control.detection.vibration import TRACE as VIBRATION_TRACE
from slip_control.detection.vibration import VibrationDetector
from slip_control.kernels import copied, kernel, slotted
from slip_control.tactile.contact_state import ELECTRODES
from slip_control.tactile.sensor_spec import FusionWeights
from slip_control.tactile.vibration import FULL_RATE

_HOLD_S = 0.035
_CONE_IS_NEAR = 0.9
_NAMED = 0.2
"""A sign that gives this much of the sum is named in the event."""
_BACKSTOP = 0.45
_INCIPIENT = ("incipient",)


@slotted
class FusedDetector:
    """The sliding network, backed by a weighted sum of the other detectors' scores.

        sum = max(v, w_v v + w_l learned + w_c correlation + w_n [near the limit])
        score = max(sliding, 0.45 × sum)

    Each score is 1 at its own threshold, and v is vibration's. The sum catches a plain slip that
    the network, fitted to simulated robots, does not know. It counts in full where the network
    cannot run, as in a recording without our commands. Without full-rate vibration, the skin's
    shift and correlation are all that is left.

    Args:
        own_model: The user has trained the template or the learned model on these sensors, so the
            sum always counts in full.
    """

    needs = frozenset({ELECTRODES})

    _correlation: CorrelationDetector
    _vibration: VibrationDetector
    _learned: LearnedDetector
    _features: PadFeatures
    _sliding: SlidingDetector
    _incipient: IncipientSlip
    _electrodes_only: ElectrodesOnly
    _weights: Floats
    """Of vibration, the learned detector, correlation and being near the limit."""
    _backstop: float
    _parts: Floats
    """The first three of those times their scores."""
    _incipient_score: float
    _was_deaf: bool
    _blank: Evidence
    _found: Evidence
    _last: Evidence
    _hold_until_s: float

    def __init__(
        self,
        correlation: CorrelationDetector,
        vibration: VibrationDetector,
        learned: LearnedDetector,
        pads: int,
        weights: FusionWeights,
        *,
        own_model: bool = False,
    ) -> None:
        self._correlation = correlation
        self._vibration = vibration
        self._learned = learned
        self._features = PadFeatures(pads)
        self._sliding = SlidingDetector(self._features)
        self._incipient = IncipientSlip(self._features)
        self._weights = np.array(
            [weights.vibration, weights.learned, weights.correlation, weights.near_limit], float
        )
        self._parts = np.zeros(3)
        self._incipient_score = 0.0
        self._was_deaf = False
        self._backstop = 1.0 if own_model else _BACKSTOP
        self._electrodes_only = ElectrodesOnly()
        self._blank = self._found = self._last = Evidence()
        self._hold_until_s = -math.inf

    def update(self, seen: Observation) -> Evidence:
        time_s = seen.touch.time_s
        self._features.update(seen)
        self._incipient_score = self._incipient.score()
        if self._step(seen):
            found, hold_s = self._with_vibration(seen), _HOLD_S
        else:
            self._was_deaf = True
            pattern, motion = self._correlation.evidence(), self._vibration.evidence()
            found, hold_s = self._electrodes_only.update(seen, pattern, motion), ALARM_S
        # Correlation marks an onset, so its alarm has to outlast one frame.
        if found.slipping:
            if "correlation" in found.cues:
                self._last, self._hold_until_s = found, time_s + hold_s
        elif time_s < self._hold_until_s:
            found.slipping, found.fingers, found.cues = True, self._last.fingers, self._last.cues
        elif self._incipient_score >= 1:
            found.warning, found.cues = True, _INCIPIENT
            found.fingers = self._incipient.fingers()
        return found

    @kernel
    def _step(self, seen: Observation) -> bool:
        """Show the frame to the detectors. With full-rate vibration, weigh them and return True."""
        pattern, motion = self._correlation, self._vibration
        learned, sliding = self._learned, self._sliding
        pattern.step(seen)
        motion.step(seen)
        if seen.touch.vibration_mode is not FULL_RATE:
            return False
        learned.step(seen)
        sliding.step()
        parts, weights = self._parts, self._weights
        parts[0] = weights[0] * motion.score
        parts[1] = weights[1] * learned.score
        parts[2] = weights[2] * max(pattern.score, 0.0)
        near = self._incipient_score >= 1 or seen.friction_used >= _CONE_IS_NEAR
        weighed = max(parts[0] + parts[1] + parts[2] + weights[3] * near, motion.score)
        weighed *= self._backstop if self._features.ready else 1.0
        self._found = copied(self._blank)
        found = self._found
        found.slipping = sliding.slipping or weighed >= 1
        found.score = max(weighed, sliding.score)
        found.limitation = pattern.limitation
        found.speed_m_s = motion.speed_m_s
        return True

    def _with_vibration(self, seen: Observation) -> Evidence:
        if self._was_deaf:
            self._was_deaf = False
            self._electrodes_only.interrupt()
        found = self._found
        traces = found.traces = self._correlation.traces()
        traces[VIBRATION_TRACE] = self._vibration.score
        traces[LEARNED_TRACE] = self._learned.score
        traces[SLIDING_TRACE] = self._sliding.score
        traces["incipient_score"] = self._incipient_score
        if found.slipping:
            self._explain(found, seen)
        return found

    def _explain(self, found: Evidence, seen: Observation) -> None:
        """Give an alarm the cues of the signs behind it, and the pads of the strongest."""
        learned = self._learned.evidence()
        answers = self._vibration.evidence(), learned, self._correlation.evidence()
        signs = sorted(zip(self._parts, answers, strict=True), key=lambda sign: -sign[0])
        if self._sliding.slipping:
            signs.insert(0, (1.0, self._sliding.evidence()))
        cues = [cue for part, sign in signs if part >= _NAMED for cue in sign.cues]
        warned, at_cone = self._incipient_score >= 1, bool(seen.friction_used >= _CONE_IS_NEAR)
        found.cues = (*cues, *_INCIPIENT * warned, *("friction_cone",) * at_cone)
        found.fingers = next((sign.fingers for _, sign in signs if sign.slipping), seen.watched)
        found.direction = learned.direction
