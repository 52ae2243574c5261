"""Gathers what the robot itself knows of the load, and hands it to the load estimator."""

import math

from slip_control.arrays import Floats
from slip_control.estimation.effort_load import EffortLoad
from slip_control.estimation.load import SETTLE_S, Load, LoadEstimator
from slip_control.estimation.load_reading import LoadCues
from slip_control.estimation.load_sources import make_load_source
from slip_control.grip.arm_load import ArmLoad
from slip_control.grip.pad_gravity import PadGravity
from slip_control.grip.self_motion import SelfMotion
from slip_control.kernels import copied, kernel, slotted
from slip_control.robot.hand_state import HOLDING, HandState
from slip_control.robot.robot import Robot
from slip_control.tactile.contact_state import VIBRATION
from slip_control.tactile.sensor import SensorSetup

_MOST_TURN_RAD = 0.1
"""Beyond this, the fingers' own weight shifts in their efforts."""
_COASTS_S = 0.1
_UNSURE = 0.88
"""Of the friction, where a slip would be felt late. Separate fingers share a load unevenly, and
nothing checks the normal forces of a jaw without a compliant servo."""


@slotted
class LoadTracker:
    """The load of one object: the source's reading, with the arm's motion and the joints' efforts.

    Args:
        source: As `grip.load_source`.
    """

    estimator: LoadEstimator
    _robot: Robot
    _arm: ArmLoad
    _efforts: EffortLoad | None
    _gravity: PadGravity | None
    _up_at_grasp: Floats
    _turned: bool
    _in_pad_axes: bool

    def __init__(self, source: str, sensor: SensorSetup, robot: Robot) -> None:
        self._robot = robot
        spec = sensor.spec
        share = spec.friction_guess_share
        first, *others = robot.hand.actuators
        if (others or not first.servo_gain) and VIBRATION not in sensor.provides:
            share *= _UNSURE
        self.estimator = LoadEstimator(make_load_source(source, sensor), share)
        self._arm = ArmLoad(robot, spec.period_s)
        self._efforts = None
        self._gravity = None
        self._up_at_grasp = self._arm.up
        self._turned = False
        # A force map gives shear in its force sensor's axes, whose turn on the pad is not known.
        self._in_pad_axes = not sensor.calibration.maps_by_pad(sensor.pads)

    @kernel
    def update(self, cues: LoadCues, hand: HandState | None, motion: SelfMotion) -> Load:
        """Take one frame. It fills in the cues that come from the arm and the efforts."""
        touch, arm = cues.touch, self._arm
        cues.arm_at_rest = touch.time_s - max(motion.arm_moved_s, motion.arm_lost_s) > SETTLE_S
        if hand is not None and hand.phase == HOLDING:
            if self._efforts is None:
                self._take_hold(hand)
            elif touch.time_s - motion.arm_moved_s < _COASTS_S:
                arm.update(hand.joints, touch.gap)
                up, then = arm.up, self._up_at_grasp
                cosine = up[0] * then[0] + up[1] * then[1] + up[2] * then[2]
                self._turned |= cosine < math.cos(_MOST_TURN_RAD)
            else:
                arm.rest()
            efforts, gravity = self._efforts, self._gravity
            if efforts is not None and gravity is not None:
                efforts.update(None if self._turned else hand.efforts, touch.dt_s)
                cues.effort_n = efforts.weight_n
                felt = touch.shear.available and self._in_pad_axes
                if felt and gravity.update(hand.joints, arm.up):
                    cues.down = copied(gravity.down)
        load = self.estimator.update(cues)
        load.arm_factor_now = arm.factor
        load.arm_factor = arm.foreseen_factor
        load.up = arm.up
        load.down = cues.down
        return load

    def _take_hold(self, hand: HandState) -> None:
        self._arm.update(hand.joints, True)
        self._up_at_grasp = self._arm.up
        self._efforts = EffortLoad(self._robot, hand.joints, self._arm.up)
        self._gravity = PadGravity(self._robot, hand.joints)
