"""Checks the pads' forces against the hand's mechanics, corrects them, and says what is wrong."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.estimation.actuator_force import ActuatorForces
from slip_control.estimation.force_fusion import (
    DEFLECTION,
    EFFORT,
    GRIP,
    PAD,
    PAD_STATE,
    PRESSURE,
    SIDE,
    SOURCE,
    SOURCES,
    ForceFusion,
)
from slip_control.grip.force_faults import force_faults
from slip_control.grip.joint_monitor import JointMonitor
from slip_control.grip.pressure_monitor import PressureMonitor
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.hand_state import CLOSING, HOLDING, OPEN, HandState, Phase
from slip_control.robot.robot import Robot
from slip_control.tactile.calibration import UNCALIBRATED_SHARE
from slip_control.tactile.contact_state import ContactState

_UNCALIBRATED_SD, _SERVO_SD, _EFFORT_SD = 0.4, 0.12, 0.22
"""Of a gain's logarithm. An uncalibrated pad's is 0.28, but its two sources share that error."""
_EARNED_SD = 0.08
"""The full limits are earned when the force's scale is known this well."""
_WITHOUT_POSITIONS = 1.08
"""The least safety factor once a joint has failed, whatever it showed before."""
_PRESSURE_NOISE_N = 0.01
_USUAL_STIFFNESS = 0.65
"""As a share of the hand file's bound."""
_REVIEW_S = 0.1
_FAINT_TOUCH_N, _PLAIN_TOUCH_N = 0.1, 0.25
_SPRING = np.dtype(
    [(name, float) for name in ("travel", "touching", "unconfirmed", "confirmed_n", "disputed")]
)


@slotted
class ForceCheck:
    """A cross-check of each pad's force by closing travel, joint efforts and the opposing side.

    From the first touch to the release, it replaces a contact state's `normal_n` with that of
    `ForceFusion`, and fills in the bound that the force limit goes by:

        most = safety factor × max(F, highest credible source, last confirmed F + k × closing since)

    k is the hand file's stiffness. The safety factor falls from the sensor's own
    to 1 as sources of different kinds come to agree.

    Attributes:
        problems: What disagrees in this grasp, for the user.
    """

    actuators: ActuatorForces
    fusion: ForceFusion
    joints: JointMonitor
    pressures: PressureMonitor
    problems: list[str]
    _robot: Robot
    _hand: HandSpec
    _sides: list[int]
    _actuators: list[int]
    _stiffness: float
    _named: dict[object, str]
    _defects: Sequence[str | None]
    _sound: Bools
    _readings: Floats2D
    _doubts: Floats2D
    _most_n: Floats
    _touched: Bools
    _on_air: Bools
    _spring: Annotated[np.ndarray, _SPRING, 1]
    _phase: int
    _saved: np.ndarray | None
    _review_s: float
    _lag_s: float

    def __init__(self, robot: Robot, period_s: float) -> None:
        self._robot = robot
        self._hand = hand = robot.hand
        names = [one.name for one in hand.actuators]
        self._sides = [list(hand.sides).index(pad.side) for pad in hand.pads]
        self._actuators = [names.index(pad.actuator) for pad in hand.pads]
        self._stiffness = hand.actuators[0].in_si().stiffness
        self.actuators = ActuatorForces(robot, period_s)
        self.fusion = ForceFusion(
            self._sides, self._actuators, np.ones((SOURCES, len(hand.pads))), 0.1
        )
        self.joints = JointMonitor(robot)
        self.pressures = PressureMonitor(hand.pad_names)
        self.problems = []
        self._named = {}
        self._defects = ()
        self._sound = np.ones(len(hand.pads), dtype=bool)
        self._readings, self._doubts = np.zeros((2, SOURCES, len(hand.pads)))
        self._most_n = np.zeros(len(hand.pads))
        self._touched = np.zeros(len(hand.pads), dtype=bool)
        self._on_air = np.ones(len(names), dtype=bool)
        self._spring = np.zeros(1, _SPRING)
        self._phase = Phase.OPEN
        self._saved = None
        self._review_s = -math.inf
        self._lag_s = 0.0

    @kernel
    def update(self, touch: ContactState, hand: HandState) -> None:
        """Take one frame, and change `touch`."""
        phase = hand.phase
        before = self._phase
        self._phase = phase
        holding = phase == HOLDING
        gripping = (holding or phase == CLOSING) and len(hand.target) == len(self._on_air)
        if gripping and phase != before and before != CLOSING:
            self._start(touch, hand)
        self.actuators.update(hand, self._on_air, touch.dt_s)
        if not gripping:
            if phase == OPEN and len(self.problems):
                self._forget_problems()
            return
        self.joints.update(touch.time_s, touch.dt_s, hand)
        if touch.defects is not self._defects:
            self._note_defects(touch.defects)
        if touch.pressure_n is not None and (not holding or phase != before):
            self.pressures.update(touch.time_s, touch.pressure_n, touch.normal_n, touch.working)
        rise_n, opposed = self._take_in(touch)
        self.fusion.update(self._readings, self._doubts, rise_n, touch.dt_s, opposed, holding)
        self._correct(touch)
        if not holding:
            self._note_lag()
        touch.command_lag_s = self._lag_s
        if touch.time_s >= self._review_s:
            self._review_s = touch.time_s + _REVIEW_S
            self._review(holding)

    @property
    def by_pads_n(self) -> np.ndarray:
        """Each pad's force by its own sensor alone, while the hand closes or holds."""
        return self._readings[PAD]

    @property
    def by_servos_n(self) -> np.ndarray:
        """Each pad's force by its servo's deflection alone; 0 where that is unknown."""
        return self._readings[DEFLECTION]

    @property
    def in_doubt(self) -> bool:
        """Whether the positions have failed, or no two kinds of source agree."""
        return bool(self.joints.failed.any() or self._spring["disputed"][0])

    def _note_lag(self) -> None:
        self._lag_s = self.actuators.lag_s

    def _review(self, holding: bool) -> None:
        if holding:
            self._named = force_faults(self.fusion, self._hand) | self._named
        self._list_problems()

    def _forget_problems(self) -> None:
        self.problems = []

    def _note_defects(self, defects: Sequence[str | None]) -> None:
        self._defects = defects
        if defects:
            self._sound = np.array([defect is None for defect in defects])
        for pad, defect in zip(self._hand.pad_names, defects, strict=False):
            if defect:
                self._named[pad] = f"the electrodes of {pad} {defect}; check the sensor"
        self._list_problems()

    def _list_problems(self) -> None:
        joints = filter(None, [self.joints.problem])
        self.problems = [*joints, *self.pressures.problems, *self._named.values()]

    def state(self) -> np.ndarray:
        """What this grasp has learned, as one vector of a fixed length."""
        learned = (self.actuators.state(), self._touched, *self._records())
        return np.concatenate([part.ravel() for part in learned], dtype=float)

    @staticmethod
    def state_size(hand: HandSpec) -> int:
        sides, pads = len(hand.sides), len(hand.pads)
        source, side, grip, spring, pad = (
            len(record.names or ()) for record in (SOURCE, SIDE, GRIP, _SPRING, PAD_STATE)
        )
        records = sides * (SOURCES * source + side) + grip + spring
        return 2 * len(hand.actuators) + pads * (pad - 1) + records

    def restore(self, saved: np.ndarray) -> None:
        """Before the first frame, go on from an earlier `state`."""
        self._saved = saved.copy()

    def _records(self) -> list[np.ndarray]:
        """Views of the learned numbers. A pad's first two are indices, which never change."""
        fusion = self.fusion
        pads = fusion.pads.view(float).reshape(len(fusion.pads), -1)[:, 2:]
        whole = (fusion.sources, fusion.sides, fusion.grip, self._spring)
        return [pads, *(part.view(float) for part in whole)]

    def _start(self, touch: ContactState, hand: HandState) -> None:
        prior_sd = np.empty((SOURCES, len(self._touched)))
        error = max(touch.normal_error_share, 0.01)
        prior_sd[PAD] = np.where(touch.force_safety_factor > 1, _UNCALIBRATED_SD, error / 2)
        prior_sd[PRESSURE] = _UNCALIBRATED_SD
        prior_sd[DEFLECTION], prior_sd[EFFORT] = _SERVO_SD, _EFFORT_SD
        linear = touch.pressure_n is None
        self.fusion = ForceFusion(self._sides, self._actuators, prior_sd, error, linear=linear)
        self.actuators.start(hand)
        self._named = {}
        self._defects = ()
        self.joints = JointMonitor(self._robot)
        self.pressures = PressureMonitor(self._hand.pad_names)
        self._touched[:] = False
        self._on_air[:] = hand.phase is Phase.CLOSING
        self._spring.view(float)[:] = 0.0
        if self._saved is not None:
            actuators = self.actuators.state()
            start = 0
            for part in (actuators, self._touched, *self._records()):
                part[...] = self._saved[start : start + part.size].reshape(part.shape)
                start += part.size
            self.actuators.restore(actuators)
            self._saved = None
        self._note_lag()

    @helper
    def _take_in(self, touch: ContactState) -> tuple[float, bool]:
        """Fill the readings and their doubts.

        Returns:
            What this frame's travel should add to the force, and whether two sides touch.
        """
        readings = self._readings
        doubts = self._doubts
        touched = self._touched
        pads = self.fusion.pads
        mechanical_n = self.actuators.force_n
        mechanical_doubt_n = self.actuators.doubt_n
        by_shear_n = touch.normal_doubt_n
        pressures_n = touch.pressure_n
        spring, touching, side, opposed = self._spring[0], 0, -1, False
        closed, weights = 0.0, 1e-12
        for index in range(len(pads)):
            pad, believed = pads[index], touch.working[index] and touch.tared[index]
            touched[index] |= touch.contact[index]
            readings[PAD, index] = touch.normal_n[index]
            doubt_n = touch.normal_noise_n + (0.0 if by_shear_n is None else by_shear_n[index])
            doubts[PAD, index] = doubt_n if believed and self._sound[index] else np.inf
            pressure_n = np.inf if pressures_n is None else pressures_n[index]
            believed &= pressure_n < np.inf and not self.pressures.failed[index]
            readings[PRESSURE, index] = pressure_n if believed else 0.0
            doubts[PRESSURE, index] = _PRESSURE_NOISE_N if believed else np.inf
            # An actuator's force is shared among its pads as it was at the last frame.
            carried_n, alike = 0.0, 0
            for other in range(len(pads)):
                if pads[other]["actuator"] == pad["actuator"]:
                    carried_n += pads[other]["force"] + 0.05
                alike += pads[other]["side"] == pad["side"]
            share = (pad["force"] + 0.05) / carried_n
            for kind in range(2):
                readings[DEFLECTION + kind, index] = share * mechanical_n[kind, pad["actuator"]]
                doubts[DEFLECTION + kind, index] = share * mechanical_doubt_n[kind, pad["actuator"]]
            if self.joints.failed[pad["actuator"]]:
                doubts[DEFLECTION, index] = np.inf
            # A touch that the electrodes miss would pass for a long lag.
            if touched[index] or readings[PRESSURE, index] > _FAINT_TOUCH_N:
                self._on_air[pad["actuator"]] = False
            if touched[index]:
                touching += 1
                opposed |= side not in (-1, pad["side"])
                side = pad["side"]
                closed += self.actuators.travel[pad["actuator"]] / alike
                weights += 1 / alike
        closed /= weights
        step = closed - spring["travel"] if opposed and touching == spring["touching"] else 0.0
        spring["travel"], spring["touching"] = closed, touching
        spring["unconfirmed"] += step
        return _USUAL_STIFFNESS * self._stiffness * step, opposed

    @helper
    def _correct(self, touch: ContactState) -> None:
        """Give `touch` each pad's fused force, its safety factor, its bound and its contact."""
        sources = self.fusion.sources
        sides = self.fusion.sides
        pads = self.fusion.pads
        grip = self.fusion.grip[0]
        spring = self._spring[0]
        joint_failed = self.joints.failed
        force_n = 0.0
        tactile = deflection = effort = mechanical = 0.0
        for side in range(len(sides)):
            force_n += sides[side]["force"] / len(sides)
            for kind in range(SOURCES):
                source = sources[side, kind]
                support = source["trust"] * source["evidence"] * (not source["wrong_by"])
                tactile = max(tactile, support * (kind < DEFLECTION))
                deflection = max(deflection, support * (kind == DEFLECTION))
                effort = max(effort, support * (kind == EFFORT))
                mechanical = max(mechanical, source["evidence"] * (kind == DEFLECTION))
        second = max(min(tactile, deflection), min(tactile, effort), min(deflection, effort))
        earned = min(max(second - 0.2, 0.0) / 0.2, 1.0)
        factor = min(
            max(math.exp(6 * (min(grip["sd"], 1.0) - _EARNED_SD)), 1.0), 1 / UNCALIBRATED_SHARE
        )

        spring["disputed"] = mechanical > 0.5 and earned < 1 and force_n > 0
        checked = max(deflection, effort) > 0.3
        if grip["confirmed"] or not checked:
            spring["confirmed_n"], spring["unconfirmed"] = force_n * grip["excess"], 0.0
        foreseen_n = spring["confirmed_n"] + self._stiffness * max(spring["unconfirmed"], 0.0)
        excess = max(grip["excess"], (foreseen_n + 0.05) / (force_n + 0.05))
        for index in range(len(joint_failed)):
            if joint_failed[index]:
                factor = max(factor, _WITHOUT_POSITIONS)
        touch.confirmed = checked and grip["holding"] > 0
        touch.normal_n = copied(touch.normal_n)
        touch.force_safety_factor = copied(touch.force_safety_factor)
        touch.contact = copied(touch.contact)
        factors = touch.force_safety_factor
        for index in range(len(pads)):
            touch.normal_n[index] = pad_n = pads[index]["force"]
            factors[index] += earned * (min(factor, factors[index]) - factors[index])
            self._most_n[index] = pad_n * factors[index] * excess
            # Shear or a defect may hide a touch from the electrodes, but not from the fluid.
            touch.contact[index] |= min(self._readings[PRESSURE, index], pad_n) > _PLAIN_TOUCH_N
        touch.most_n = copied(self._most_n)
