"""The sensing half of the loop: condition, estimate, detect. A replay runs exactly this."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from slip_control.detection.factory import DetectorSettings, make_detector
from slip_control.detection.protocol import Evidence, Observation
from slip_control.detection.template import Template, load_template
from slip_control.estimation.container_class import ContainerClass, ContainerClassifier
from slip_control.estimation.load import Load, LoadEstimator
from slip_control.estimation.weight import WeightEstimator
from slip_control.grip.self_motion import SelfMotion
from slip_control.robot.hand_state import HandState, Phase
from slip_control.tactile.biotac.calibration import (
    SIMULATED,
    UNCALIBRATED_SHARE,
    Calibration,
    load_calibration,
)
from slip_control.tactile.biotac.conditioning import Conditioner, Touch
from slip_control.tactile.biotac.force import PDC_KNEE_N, ForceEstimator
from slip_control.tactile.biotac.frame import FINGERS, SP_ELECTRODES, THUMB, TactileFrame
from slip_control.tactile.biotac.pac_bands import PacMode
from slip_control.tactile.biotac.shear import ShearEstimator
from slip_control.tactile.biotac.warm_up import made_up_grasp

EVENT_GAP_S = 0.25
"""Alarms closer together than this are one slip."""
WARNING_GAP_S = 1.0
REWIND_S = 0.1
"""A stamp this far back starts afresh, as when a bag loops. Less is only jitter."""
_NEED_NO_SHEAR = frozenset({"correlation", "vibration", "learned", "fused"})
"""In a recording without the hand's states, where nothing is known to be held."""
_NO_FINGERS = np.zeros(len(FINGERS), dtype=bool)


@dataclass(frozen=True)
class SlipEvent:
    """An alarm, at the time of the frame that raised it.

    Attributes:
        kind: `slip`, or `incipient` for the warning before one.
        direction: Which way it slips, if the detector can tell.
    """

    time_s: float
    fingers: tuple[str, ...]
    evidence: tuple[str, ...]
    score: float
    kind: str = "slip"
    direction: str | None = None

    def as_dict(self, start_s: float = 0.0) -> dict[str, Any]:
        """As JSON types, with the time counted from `start_s`."""
        lists = {"fingers": list(self.fingers), "evidence": list(self.evidence)}
        return asdict(self) | lists | {"time_s": round(self.time_s - start_s, 6)}


@dataclass(slots=True)
class Percept:
    """What the loop makes of one frame. Arrays have shape (5,).

    Attributes:
        felt_at_s: When each force estimate was last backed by new values.
        faults: Why each finger is left out, or None.
        event: Set on the frame at which a slip is first found.
        caution: What to multiply each force by before holding it against a limit: more than 1
            for a fingertip without a calibration.
        load: The load, the friction, and how sure `added_kg` is.
    """

    touch: Touch
    force_n: np.ndarray
    felt_at_s: list[float]
    contact: np.ndarray
    tared: np.ndarray
    faults: list[str | None]
    evidence: Evidence
    event: SlipEvent | None
    added_kg: float
    container: ContainerClass
    caution: np.ndarray = field(default_factory=lambda: np.ones(len(FINGERS)))
    load: Load = field(default_factory=Load)


class Perception:
    """The same frames and hand states always give the same events.

    Args:
        funnel_rate_kg_s: The pour's rate, which the weight estimate rests on.
        template: Stands in for the one that `detector.model` names.
        calibration: By default, that of the simulated sensors. Its funnel rate, if any, wins.
    """

    _warm = False

    def __init__(
        self,
        detector: DetectorSettings,
        funnel_rate_kg_s: float,
        template: Template | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        self._settings = detector
        self.calibration = calibration or load_calibration(SIMULATED)
        self._caution = np.where(self.calibration.calibrated(), 1.0, 1 / UNCALIBRATED_SHARE)
        self._funnel_rate_kg_s = self.calibration.funnel_rate_kg_s or funnel_rate_kg_s
        self.template = template or load_template(detector.model)
        simulated = self.calibration.fitted == dict.fromkeys(FINGERS, SIMULATED)
        self._trusts_shear = simulated if detector.shear == "auto" else detector.shear == "trusted"
        self.reset()
        if not Perception._warm:
            Perception._warm = True
            _warm_up()

    def reset(self) -> None:
        """Forget everything, the tare included."""
        self.conditioner: Conditioner | None = None
        self.force = ForceEstimator(self.calibration.force_models())
        self.shear = ShearEstimator()
        self._motion = SelfMotion()
        self._detector = make_detector(self._settings, self.template)
        self._phase = Phase.OPEN
        self._time_s = self._alarm_s = self._warned_s = -math.inf
        self._electrodes = self.alarms = 0
        self._felt_at_s = [0.0] * len(FINGERS)
        self._new_object()

    def starts_afresh(self, frame: TactileFrame) -> bool:
        """Whether this frame belongs to another run than the last: earlier, or another sensor."""
        other_sensor = self._electrodes not in (0, frame.electrodes.shape[1])
        return other_sensor or frame.time_s < self._time_s - REWIND_S

    def update(self, frame: TactileFrame, hand: HandState | None) -> Percept:
        """Take one frame. Without `hand`, every working finger is watched, touching or not."""
        if self.starts_afresh(frame):
            self.reset()
        self._time_s, self._electrodes = frame.time_s, frame.electrodes.shape[1]
        if self.conditioner is None:
            self.conditioner = Conditioner(frame)
        conditioner, force = self.conditioner, self.force
        if hand is not None and hand.tare:
            conditioner.baseline.restart()
        hand_is_open = hand is None or hand.phase is Phase.OPEN
        touch = conditioner.update(frame, ~force.contact if hand_is_open else _NO_FINGERS)
        tared = conditioner.baseline.ready
        force.update(touch, tared)
        time_s, motion, shear = frame.time_s, self._motion, self.shear
        if hand is not None or self._settings.name not in _NEED_NO_SHEAR:
            shear.update(touch.strain, force.contact)
        motion.update(time_s, hand, force.force_n)

        watched, holding = touch.working, hand is not None and hand.phase is Phase.HOLDING
        if hand is not None:
            self._follow_grip(hand)
            watched = watched & (force.contact | ~tared) if holding else _NO_FINGERS
        weight = self.weight
        for power in touch.pac:
            weight.update(power, watched, touch.pac_mode)
        if weight.pouring:
            self.classifier.hear_impacts(weight.impact_power)

        trusted = holding and self._trusts_shear and self._electrodes == SP_ELECTRODES
        still_s = time_s - motion.arm_moved_s
        rest_s = min(still_s, time_s - motion.arm_lost_s)
        if trusted:
            pads, slipping = shear.pads, time_s - self._alarm_s < EVENT_GAP_S
            load = self.loads.feel(shear, weight.added_kg, rest_s, pads=pads, slipping=slipping)
        else:
            load = self.loads.reckon(sum(force.force_n.tolist()), weight.added_kg, rest_s)
        felt_at_s = conditioner.health.changed_s.tolist()
        if self._electrodes != SP_ELECTRODES:  # Past its knee, Pdc tells nothing new of the force.
            felt_at_s = np.where(force.force_n < PDC_KNEE_N, felt_at_s, self._felt_at_s).tolist()
        self._felt_at_s = felt_at_s
        load.followable = self._electrodes == SP_ELECTRODES and touch.pac_mode is PacMode.FULL
        self.seen = Observation(
            touch,
            force.force_n,
            watched,
            time_s - motion.squeezed_s,
            time_s - motion.eased_s,
            motion.arm_speed_rad_s,
            still_s,
            motion.arm_acceleration_rad_s2,
            shear,
            trusted,
            self.loads.friction.ratio / load.friction if load.friction else 0.0,
        )
        evidence, event = self._detector.update(self.seen), None
        if evidence.slipping or evidence.warning or evidence.hint:
            event = self._event(evidence) if evidence.slipping or evidence.warning else None
            if holding and load.steady:
                self.loads.friction.learn(time_s, slipping=evidence.slipping)
        return Percept(
            touch,
            force.force_n,
            felt_at_s,
            force.contact,
            tared,
            conditioner.health.faults,
            evidence,
            event,
            load.added_kg,
            self.classifier.verdict,
            self._caution,
            load,
        )

    def _new_object(self) -> None:
        self.weight = WeightEstimator(self._funnel_rate_kg_s)
        self.classifier = ContainerClassifier()
        self.loads = LoadEstimator()

    def _follow_grip(self, hand: HandState) -> None:
        contact = self.force.contact
        if hand.phase is Phase.CLOSING:
            if self._phase is not Phase.CLOSING:
                self._new_object()
            if contact[THUMB] and contact[:THUMB].any():
                self.classifier.feel_grip(hand.joints, self.force.force_n, contact)
        elif self._phase is Phase.CLOSING:
            self.classifier.finish_grip(contact)
        self._phase = hand.phase

    def _event(self, evidence: Evidence) -> SlipEvent | None:
        now_s = self._time_s
        if evidence.slipping:
            news, self._alarm_s = now_s - self._alarm_s > EVENT_GAP_S, now_s
            self.alarms += news
        else:
            news = now_s - max(self._warned_s, self._alarm_s) > WARNING_GAP_S
            self._warned_s = now_s
        if not news:
            return None
        felt = _NO_FINGERS if evidence.fingers is None else evidence.fingers
        fingers = tuple(name for name, yes in zip(FINGERS, felt, strict=True) if yes)
        kind, score = "slip" if evidence.slipping else "incipient", round(evidence.score, 3)
        return SlipEvent(now_s, fingers, evidence.cues, score, kind, evidence.direction)


def _warm_up() -> None:
    """Load all the compiled code, so that no real frame has to wait for it."""
    perception = Perception(DetectorSettings(), 0.05)
    for frame, hand in made_up_grasp():
        perception.update(frame, hand)
