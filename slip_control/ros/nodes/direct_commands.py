"""Takes the controllers' input topics where there is no ros2_control, for `slip-control live`."""

from collections.abc import Callable

import numpy as np
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from slip_control.errors import InputError
from slip_control.recordings.stamps import stamp_to_seconds
from slip_control.robot.shadow.joints import (
    ARM,
    ARM_JOINTS,
    J2,
    JOINT_INDEX,
    JOINTS,
    POSTURE_JOINTS,
)
from slip_control.ros import names, qos
from slip_control.ros.base import StackNode

_POSTURE = np.array([JOINT_INDEX[name] for name in POSTURE_JOINTS])


class DirectCommands:
    """Args:
    on_command: Called after each well-formed message.
    """

    def __init__(self, node: StackNode, on_command: Callable[[], None] = lambda: None) -> None:
        self._on_command = on_command
        self.clear()
        for topic, joints in ((names.J2_COMMANDS, J2), (names.POSTURE_COMMANDS, _POSTURE)):
            node.listen(Float64MultiArray, topic, self._forward(topic, joints), qos.NEWEST_INPUT)
        # A trajectory is sent only once, so it must not be lost.
        node.listen(JointTrajectory, names.ARM_TRAJECTORY, self._follow, qos.OUTPUT)

    def clear(self) -> None:
        """Forget every command."""
        self._targets = np.full(len(JOINTS), np.nan)
        self._path: tuple[np.ndarray, np.ndarray] | None = None
        self._start_s: float | None = None

    def sample(self, now_s: float) -> np.ndarray:
        """The targets, shape (30,), NaN where none came. A trajectory starts at the next call."""
        if self._path is not None:
            self._start_s = now_s if self._start_s is None else self._start_s
            times, positions = self._path
            self._targets[ARM] = [np.interp(now_s - self._start_s, times, one) for one in positions]
            if now_s - self._start_s >= times[-1]:
                self._path = None
        return self._targets.copy()

    def _forward(self, topic: str, joints: np.ndarray) -> Callable[[Float64MultiArray], None]:
        def take(message: Float64MultiArray) -> None:
            values = np.array(message.data)
            if len(values) != len(joints) or not np.isfinite(values).all():
                raise InputError(topic, "data", f"must be {len(joints)} finite values")
            self._targets[joints] = values
            self._on_command()

        return take

    def _follow(self, message: JointTrajectory) -> None:
        order = [list(message.joint_names).index(name) for name in ARM_JOINTS]
        waits = [point.time_from_start for point in message.points]
        times = np.array([stamp_to_seconds(wait.sec, wait.nanosec) for wait in waits])
        positions = np.array([[point.positions[i] for i in order] for point in message.points])
        if not len(times) or (np.diff(times) <= 0).any() or not np.isfinite(positions).all():
            raise InputError(names.ARM_TRAJECTORY, "points", "must be finite, with rising times")
        self._path, self._start_s = (times, positions.T), None
        self._on_command()
