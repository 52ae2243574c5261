"""What the robot itself is doing, which the detectors must not take for slip."""

import math

import numpy as np

from slip_control.arrays import Floats
from slip_control.estimation.row_queue import RowQueue
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.rates import REFERENCE_PERIOD_S, gain_at
from slip_control.robot.hand_state import HandState
from slip_control.robot.robot import Robot
from slip_control.tactile.contact_state import ContactState

_FELT_SQUEEZE_N = 0.3
_SPAN_S = 0.1
_ARM_SPAN_S = 0.03
_ARM_SMOOTHING = 0.3


@slotted
class SelfMotion:
    """A monitor of our commands and of the arm. Without them, a squeeze shows by its force.

    The arm's speed is the largest change of any of its joints over 30 ms, divided by that time.

    Attributes:
        arm_speed_rad_s: Of the fastest arm joint.
        arm_acceleration_rad_s2: How fast that speed changes, either way.
        arm_moved_s, squeezed_s, eased_s: When each was last seen.
        arm_lost_s: When an arm that had been reporting its joints last failed to.
        arm_reported: All of the arm's joints have been reported at some time.
    """

    arm_speed_rad_s: float
    arm_acceleration_rad_s2: float
    arm_moved_s: float
    squeezed_s: float
    eased_s: float
    arm_lost_s: float
    arm_reported: bool
    _first_joint: int
    _end_joint: int
    _still_below: float
    _target: Floats
    _lagging_speed_rad_s: float
    _arm: RowQueue
    _forces: RowQueue

    def __init__(self, robot: Robot) -> None:
        self._first_joint, self._end_joint, _ = robot.arm_joints.indices(len(robot.joints))
        self._still_below = robot.arm.still_below
        self.arm_speed_rad_s = self.arm_acceleration_rad_s2 = 0.0
        self.arm_moved_s = self.squeezed_s = self.eased_s = self.arm_lost_s = -math.inf
        self.arm_reported = False
        self._target = np.zeros(0)
        self._lagging_speed_rad_s = 0.0
        self._arm = RowQueue(1 + self._end_joint - self._first_joint)
        self._forces = RowQueue(1 + len(robot.hand.pads))

    @kernel
    def update(self, touch: ContactState, hand: HandState | None) -> None:
        if hand is None:
            self._follow_forces(touch.time_s, touch.normal_n)
            return
        if _differ(hand.target, self._target):
            if len(self._target):
                self.squeezed_s = touch.time_s
            self._target = copied(hand.target)
        self._follow_arm(touch.time_s, touch.dt_s, hand.joints[self._first_joint : self._end_joint])

    @helper
    def _follow_forces(self, time_s: float, force_n: Floats) -> None:
        oldest = _remember(self._forces, time_s, force_n, _SPAN_S)
        then_n = self._forces.rows[oldest, 1:]
        for pad in range(len(then_n)):
            if force_n[pad] - then_n[pad] > _FELT_SQUEEZE_N:
                self.squeezed_s = time_s
            if force_n[pad] - then_n[pad] < -_FELT_SQUEEZE_N:
                self.eased_s = time_s

    @helper
    def _follow_arm(self, time_s: float, dt_s: float, joints: Floats) -> None:
        oldest = _remember(self._arm, time_s, joints, _ARM_SPAN_S)
        then_s = self._arm.rows[oldest, 0]
        then = self._arm.rows[oldest, 1:]
        change = total = 0.0
        for joint in range(min(len(joints), len(then))):
            total += joints[joint]
            if joint == 0 or abs(joints[joint] - then[joint]) > change:
                change = abs(joints[joint] - then[joint])
        if not math.isnan(total):
            self.arm_reported = True
        elif self.arm_reported:
            self.arm_lost_s = time_s
        speed = change / (time_s - then_s) if change > 0 and time_s > then_s else 0.0
        self.arm_speed_rad_s = speed
        step = gain_at(_ARM_SMOOTHING, dt_s) * (speed - self._lagging_speed_rad_s)
        self._lagging_speed_rad_s += step
        self.arm_acceleration_rad_s2 = abs(step) / (dt_s or REFERENCE_PERIOD_S)
        if speed > self._still_below:
            self.arm_moved_s = time_s


@helper
def _differ(now: np.ndarray, before: np.ndarray) -> bool:
    """No command, which is NaN, is the same as no command."""
    if len(now) != len(before):
        return True
    for index in range(len(now)):
        if now[index] != before[index] and not (np.isnan(now[index]) and np.isnan(before[index])):
            return True
    return False


@helper
def _remember(history: RowQueue, time_s: float, values: np.ndarray, span_s: float) -> int:
    """Add a time and its values to a history, and give the place of its row of `span_s` ago."""
    newest = history.push()
    rows = history.rows
    rows[newest, 0] = time_s
    for index in range(min(len(values), rows.shape[1] - 1)):
        rows[newest, 1 + index] = values[index]
    while history.count > 2 and time_s - rows[history.at(1), 0] >= span_s - 1e-6:
        history.pop()
    return history.at(0)
