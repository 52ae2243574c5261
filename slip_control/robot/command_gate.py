"""Stands between ros2_control and the motors, and lets no NaN and no jump through."""

import numpy as np

from slip_control.robot.robot import Robot, reference_robot

HAND_JUMP_RAD, HAND_JUMP_M = 0.12, 0.005
ARM_JUMP_RAD, ARM_JUMP_M = 0.3, 0.1


class CommandGate:
    """A filter on joint commands, which passes only those near the last one or near the joint.

    A hardware plugin starts by sending NaN or the URDF's initial pose, whatever the robot's.

    Attributes:
        refused: The joints whose last command was a jump.
    """

    def __init__(self, robot: Robot | None = None) -> None:
        robot = robot or reference_robot()
        self.refused: list[str] = []
        self._names = robot.joints
        self._followers = np.array(list(robot.coupled), int)
        self._leaders = np.array(list(robot.coupled.values()), int)
        self._accepted = np.full(len(robot.joints), np.nan)
        self._jump = np.where(robot.slides, HAND_JUMP_M, HAND_JUMP_RAD)
        arm = robot.arm_joints
        self._jump[arm] = np.where(robot.slides[arm], ARM_JUMP_M, ARM_JUMP_RAD)

    def admit(self, commands: np.ndarray, joints: np.ndarray) -> np.ndarray:
        """The commands to obey, with NaN for each joint that is to be left alone.

        A motor's whole travel comes back as its commanded joint, with 0 as its coupled one.

        Args:
            commands: Shape (joints,); NaN where there is none. A missing coupled joint is 0.
            joints: Reported positions, shape (joints,).
        """
        commands, joints = self._by_motor(commands), self._by_motor(joints)
        with np.errstate(invalid="ignore"):
            distance = np.fmin(np.abs(commands - self._accepted), np.abs(commands - joints))
        near = distance <= self._jump
        zero = commands == 0
        if (zero & ~near).any():  # The initial pose, some of whose zeros happen to be near.
            near &= ~zero
        self.refused = [self._names[at] for at in np.flatnonzero(np.isfinite(commands) & ~near)]
        self._accepted[near] = commands[near]
        admitted = np.where(near, commands, np.nan)
        admitted[self._followers] = np.where(near[self._leaders], 0.0, np.nan)
        return admitted

    def _by_motor(self, joints: np.ndarray) -> np.ndarray:
        motors = joints.copy()
        coupled = joints[self._followers]
        motors[self._leaders] += np.where(np.isfinite(coupled), coupled, 0.0)
        motors[self._followers] = np.nan
        return motors
