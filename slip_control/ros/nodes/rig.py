"""The task's view of the robot, across ROS."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from slip_control.grip.status import GripStatus, State
from slip_control.robot.robot import Robot
from slip_control.ros import names, qos
from slip_control.ros.base import StackNode
from slip_control.ros.messages import read_joints
from slip_control.ros.nodes.arm import Arm
from slip_control.ros.status_message import CONTROL_IS_GONE, SILENT_AFTER_S, Reported, read_status
from slip_control.trials.task import Steps, TaskError

TICK_S = 0.02
"""The task is resumed this often."""
_POSTURE_RAD_S = 0.4
_OPEN_RAD, _OPEN_M = 0.08, 0.002
_SERVICE_WAIT_S = 15.0


class RosRig:
    """The task's `Rig`, by topics and services.

    Args:
        open_pose: The joints of the open hand.
        on_status: Given every status of the control node.

    Attributes:
        joints: The newest positions; NaN until they are known.
        pouring, alarms: Kept up to date by the task node.
    """

    def __init__(
        self,
        node: StackNode,
        robot: Robot,
        arm: Arm,
        open_pose: np.ndarray,
        on_status: Callable[[Reported], None],
    ) -> None:
        self._node, self._arm, self._on_status = node, arm, on_status
        self._robot = robot
        self._shaping = [robot.index[name] for name in robot.posture_joints]
        self.joints = np.full(len(robot.joints), np.nan)
        self._open_pose = open_pose
        self.pouring = False
        self.alarms = 0
        self.pours_by_hand = False
        self._status, self._status_s = CONTROL_IS_GONE, -np.inf
        self._clients: dict[str, Any] = {}
        for service in (names.GRASP, names.RELEASE, names.POUR, names.TAP, names.CLOSE_RECORDING):
            self._clients[service] = node.create_client(Trigger, service)
        self._posture = node.create_publisher(Float64MultiArray, names.POSTURE_COMMANDS, qos.OUTPUT)
        self._squeeze = node.create_publisher(Float64MultiArray, names.SQUEEZE, qos.OUTPUT)
        node.listen(JointState, names.JOINT_STATES, self._on_joints, qos.NEWEST_INPUT)
        node.listen(DiagnosticArray, names.STATUS, self._take_status, qos.OUTPUT)

    @property
    def time_s(self) -> float:
        return self._node.now_s()

    @property
    def status(self) -> GripStatus:
        return (
            self._status if time.monotonic() - self._status_s < SILENT_AFTER_S else CONTROL_IS_GONE
        )

    def missing(self) -> list[str]:
        """What the task still waits for before it can start."""
        commands = self._robot.hand.ros.command_topic
        needs = {
            "joint states": np.isfinite(self.joints).all(),
            "the arm's controller": self._arm.ready(),
            "the posture controller": not self._shaping or self._posture.get_subscription_count(),
            f"the hand's controller on {commands}": self._node.count_subscribers(commands),
            f"the control node ({self.status.reason})": self.status.state
            not in (State.FAULT, State.TARING),
        }
        return [what for what, there in needs.items() if not there]

    def shape_hand(self) -> Steps:
        """Take the empty hand to its open pose."""
        yield from self.release()
        if not self._shaping:
            return
        limits = self._robot.limits
        start = np.clip(self.joints, limits.lower, limits.upper)[self._shaping]
        travel = self._open_pose[self._shaping] - start
        steps = int(np.abs(travel).max() / _POSTURE_RAD_S / TICK_S) + 5
        # By steps and not by the clock, so that a stall of this process makes no jump.
        for share in np.linspace(0, 1, steps):
            yield from self._while_stopped()
            self._posture.publish(Float64MultiArray(data=(start + share * travel).tolist()))
            yield

    def move_palm(self, pose: np.ndarray, duration_s: float, *, straight: bool) -> Steps:
        yield from self._while_stopped()
        yield from self._arm.move(lambda: self.joints, pose, duration_s, straight)

    def grasp(self) -> Steps:
        yield from self.call(names.GRASP)
        self._arm.hold_object(True)

    def release(self) -> Steps:
        yield from self.call(names.RELEASE)
        self._arm.hold_object(False)
        asked_s = self.time_s
        while (
            self.time_s < asked_s + 0.1
            or self.status.state not in (State.OPEN, State.TARING)
            or not self._is_open()
        ):
            if self.time_s > asked_s + _SERVICE_WAIT_S:
                raise TaskError(f"the hand did not open ({self.status.reason})")
            yield

    def squeeze(self, extra_rad: float, speed_rad_s: float) -> Steps:
        self._squeeze.publish(Float64MultiArray(data=[extra_rad, speed_rad_s]))
        yield

    def pour(self) -> Steps:
        if self.pours_by_hand:
            self.pouring = True
            self._node.get_logger().info(f"pour now, and call {names.TASK_FINISH} when it is over")
            return
        yield from self.call(names.POUR)
        known_s = self.time_s + 0.1
        while not self.pouring and self.time_s < known_s:
            yield

    def tap(self) -> Steps:
        if self.pours_by_hand:
            self._node.get_logger().info("tap the object now")
        else:
            yield from self.call(names.TAP)

    def call(self, service: str) -> Steps:
        """Call a `Trigger` service; raises `TaskError` if it refuses or does not answer."""
        client, deadline_s, future = (
            self._clients[service],
            time.monotonic() + _SERVICE_WAIT_S,
            None,
        )
        while future is None or not future.done():
            if future is None and client.service_is_ready():
                future = client.call_async(Trigger.Request())
            if time.monotonic() > deadline_s:
                raise TaskError(f"{service} did not answer")
            yield
        if not future.result().success:
            raise TaskError(f"{service} refused: {future.result().message}")

    def _is_open(self) -> bool:
        robot = self._robot
        apart = np.abs(robot.travel(self.joints) - robot.travel(self._open_pose))
        return not (apart > np.where(robot.slides[robot.commanded], _OPEN_M, _OPEN_RAD)).any()

    def _while_stopped(self) -> Steps:
        while self.status.state is State.STOPPED:
            yield

    def _on_joints(self, message: JointState) -> None:
        joints = read_joints(message, names.JOINT_STATES, self._robot)
        self.joints = np.where(np.isnan(joints), self.joints, joints)

    def _take_status(self, message: DiagnosticArray) -> None:
        reported = read_status(message)
        self._status, self._status_s = reported.status, time.monotonic()
        self._on_status(reported)
