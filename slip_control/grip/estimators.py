"""All that lies between the sensor and the detector."""

from typing import Any

import numpy as np

from slip_control.arrays import Bools
from slip_control.detection.protocol import Observation
from slip_control.estimation.background import Sound
from slip_control.estimation.container_class import ContainerClassifier
from slip_control.estimation.cross_talk import CrossTalk
from slip_control.estimation.load import Load, LoadEstimator
from slip_control.estimation.load_reading import LoadCues
from slip_control.estimation.weight import WeightEstimator
from slip_control.grip.force_check import ForceCheck
from slip_control.grip.hearing import Hearing
from slip_control.grip.load_tracker import LoadTracker
from slip_control.grip.percept import EVENT_GAP_S, EventMaker, Percept
from slip_control.grip.runaway import RunawayGuard
from slip_control.grip.self_motion import SelfMotion
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.robot.hand_state import CLOSING, HOLDING, OPEN, HandState
from slip_control.robot.robot import Robot
from slip_control.tactile.contact_state import ContactState
from slip_control.tactile.sensor import SensorSetup

_RINGS_S = 0.05


@slotted
class Estimators:
    """The estimators of one run, in their order: a contact state in, an observation out.

    Args:
        events: Tells when the alarm was last raised.
        load_source, shear: As `grip.load_source` and `detector.shear`.

    Attributes:
        seen: The last frame's observation, for the detector.
        shear_validated: As the sensor's.
        weight, classifier, loads, cross_talk, runaway: These serve one object, and each grasp
            replaces them.
    """

    seen: Observation
    shear_validated: bool
    force_check: ForceCheck
    motion: SelfMotion
    hearing: Hearing
    weight: WeightEstimator
    classifier: ContainerClassifier
    loads: LoadEstimator
    cross_talk: CrossTalk
    runaway: RunawayGuard
    _robot: Robot
    _setup: SensorSetup
    _events: EventMaker
    _funnel_rate_kg_s: float
    _load_source: str
    _trusts_shear: bool
    _has_cross_talk: bool
    _tracker: LoadTracker
    _phase: int
    _no_pads: Bools
    _watched: Bools
    _blank_cues: LoadCues
    _cues: LoadCues
    _blank_seen: Observation
    _blank_percept: Percept
    _percept: Percept

    def __init__(
        self,
        robot: Robot,
        setup: SensorSetup,
        events: EventMaker,
        *,
        funnel_rate_kg_s: float,
        load_source: str,
        shear: str,
    ) -> None:
        self._robot = robot
        self._setup = setup
        self._events = events
        self._funnel_rate_kg_s = funnel_rate_kg_s
        self._load_source = load_source
        self._trusts_shear = shear != "ignored"
        has_maps = setup.calibration.maps_by_pad(setup.pads)
        self._has_cross_talk = bool(setup.spec.shear.cross_talk and not has_maps)
        self._no_pads = self._watched = np.zeros(len(setup.pads), dtype=bool)
        self._phase = OPEN
        self.shear_validated = False
        self.force_check = ForceCheck(robot, setup.spec.period_s)
        self.motion = SelfMotion(robot)
        self.hearing = Hearing(setup)
        self._make_blanks(vouched=shear == "trusted")
        self._new_object()

    @kernel
    def update(self, touch: ContactState, hand: HandState | None) -> Percept:
        """Take one frame, and correct `touch`. The percept has no evidence or event yet."""
        pads = len(self._no_pads)
        flagged = pads == len(touch.working) == len(touch.tared) == len(touch.contact)
        if not (flagged and pads == len(touch.normal_n) == len(touch.force_safety_factor)):
            raise ValueError("the sensor's ContactState must hold one value for each pad")
        if hand is not None:
            self.force_check.update(touch, hand)
        motion = self.motion
        motion.update(touch, hand)
        felt_s = touch.time_s if self.weight.hears_impacts else self._events.alarm_s
        sounds = self.hearing.update(touch, hand, motion.arm_moved_s, felt_s)
        holding = False
        if hand is None:
            self._watched = touch.working
        else:
            if hand.phase == CLOSING or self._phase == CLOSING:
                self._follow_first_grip(touch, hand)
            self._phase = hand.phase
            if self._has_cross_talk:
                self._remove_cross_talk(touch, hand)
            holding = hand.phase == HOLDING
            self._watch(touch, holding)
        self._time_pour(touch)
        load = self._estimate_load(touch, hand, holding)
        self._observe(touch, hand, load, sounds)
        return self._sum_up(touch, load)

    def _follow_first_grip(self, touch: ContactState, hand: HandState) -> None:
        if hand.phase == CLOSING:
            if self._phase != CLOSING:
                self._new_object()
            by_servos_n = self.force_check.by_servos_n
            self.classifier.update_grip(hand.joints, touch.normal_n, touch.contact, by_servos_n)
        else:
            self.classifier.finish_grip(touch.contact, in_doubt=self.force_check.in_doubt)

    def _remove_cross_talk(self, touch: ContactState, hand: HandState) -> None:
        if hand.phase is CLOSING:
            self.cross_talk.learn(touch.shear, touch.dt_s)
        self.cross_talk.remove(touch.shear)

    @helper
    def _watch(self, touch: ContactState, holding: bool) -> None:
        """In a hold, the working pads that touch, or that cannot tell for want of a tare."""
        self._watched = copied(self._no_pads)
        for pad in range(len(self._watched) if holding else 0):
            self._watched[pad] = touch.working[pad] and (touch.contact[pad] or not touch.tared[pad])

    @helper
    def _time_pour(self, touch: ContactState) -> None:
        weight = self.weight
        # The arm's gears and a slip both sound like pellets, so neither may begin a pour.
        noisy_s = max(self.motion.arm_moved_s, self._events.alarm_s)
        deaf = touch.time_s - noisy_s < _RINGS_S and not weight.pouring
        pads = self._no_pads if deaf else self._watched
        for block in range(len(touch.vibration)):
            weight.update(touch.vibration[block], pads, touch.vibration_mode)
        if weight.pouring:
            self.classifier.update_impacts(weight.impact_power)

    @helper
    def _estimate_load(self, touch: ContactState, hand: HandState | None, holding: bool) -> Load:
        self._cues = copied(self._blank_cues)
        cues = self._cues
        cues.touch = touch
        cues.shear_trusted = holding and touch.shear.available and self._trusts_shear
        cues.shear_validated = self.shear_validated
        cues.timed_kg = self.weight.added_kg
        cues.slipping = touch.time_s - self._events.alarm_s < EVENT_GAP_S
        return self._tracker.update(cues, hand, self.motion)

    @helper
    def _observe(
        self, touch: ContactState, hand: HandState | None, load: Load, sounds: list[Sound]
    ) -> None:
        self.seen = copied(self._blank_seen)
        seen = self.seen
        motion = self.motion
        seen.touch = touch
        seen.force_n = touch.normal_n
        seen.watched = self._watched
        seen.since_squeeze_s = touch.time_s - motion.squeezed_s
        seen.since_eased_s = touch.time_s - motion.eased_s
        seen.arm_speed_rad_s = motion.arm_speed_rad_s
        seen.since_arm_moved_s = touch.time_s - motion.arm_moved_s
        seen.arm_acceleration_rad_s2 = motion.arm_acceleration_rad_s2
        seen.shear = touch.shear
        seen.shear_trusted = load.measured
        friction = load.friction
        if friction is not None and friction > 0:
            seen.friction_used = self.loads.friction.ratio / friction
        if hand is not None:
            seen.target = hand.target
        seen.sounds = sounds
        seen.motors_running = self.hearing.running
        seen.rigid = self.classifier.rigid
        seen.load = load

    @helper
    def _sum_up(self, touch: ContactState, load: Load) -> Percept:
        self._percept = copied(self._blank_percept)
        percept = self._percept
        percept.touch = touch
        percept.force_n = touch.normal_n
        percept.felt_at_s = touch.felt_at_s
        percept.contact = touch.contact
        percept.tared = touch.tared
        percept.faults = touch.faults
        percept.caution = touch.force_safety_factor
        percept.load = load
        percept.added_kg = load.added_kg
        percept.container = self.classifier.verdict
        percept.stiffness_share = self.classifier.stiffness_share
        return percept

    def _make_blanks(self, vouched: bool) -> None:
        """What all frames have in common. `update` fills in the rest of a copy of each."""
        later: Any = None
        self._blank_cues = LoadCues(
            touch=later,
            shear_trusted=False,
            timed_kg=0.0,
            arm_at_rest=True,
            slipping=False,
            shear_vouched=vouched,
            funnel_rate_kg_s=self._funnel_rate_kg_s,
        )
        self._blank_seen = Observation(*[later] * 7)
        self._blank_percept = Percept(*[later] * 10)

    def _new_object(self) -> None:
        spec = self._setup.spec
        pads = len(self._setup.pads)
        self.weight = WeightEstimator(self._funnel_rate_kg_s, pads, spec.vibration.rest_power)
        self.classifier = ContainerClassifier(self._robot, spec.period_s)
        self._tracker = LoadTracker(self._load_source, self._setup, self._robot)
        self.loads = self._tracker.estimator
        matrices = self._setup.calibration.matrices_by_pad(self._setup.pads)
        sheared = [pad for pad, one in matrices.items() if one.measured_axes]
        self.cross_talk = CrossTalk(self._robot.hand, spec.shear.cross_talk, sheared)
        self.runaway = RunawayGuard()
