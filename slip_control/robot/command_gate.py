"""Stands between ros2_control and the motors, and lets no NaN and no jump through."""

import numpy as np

from slip_control.robot.shadow.joints import ARM, COUPLED_J1, J2, JOINTS

HAND_JUMP_RAD = 0.12
ARM_JUMP_RAD = 0.3


class CommandGate:
    """A hardware plugin starts by sending NaN or the URDF's initial pose, whatever the robot's.

    So a joint's command counts only if it is near the last one that counted, or near the joint.

    Attributes:
        refused: The joints whose last command was a jump.
    """

    def __init__(self) -> None:
        self.refused: list[str] = []
        self._accepted = np.full(len(JOINTS), np.nan)
        self._jump = np.full(len(JOINTS), HAND_JUMP_RAD)
        self._jump[ARM] = ARM_JUMP_RAD

    def admit(self, commands: np.ndarray, joints: np.ndarray) -> np.ndarray:
        """The commands to obey, shape (30,), with NaN for each joint that is to be left alone.

        A finger's whole J0 = J1 + J2 comes back as its J2, with 0 as its J1.

        Args:
            commands: Shape (30,); NaN where there is none. A missing J1 counts as 0.
            joints: Reported positions, shape (30,).
        """
        commands, joints = _by_motor(commands), _by_motor(joints)
        with np.errstate(invalid="ignore"):
            distance = np.fmin(np.abs(commands - self._accepted), np.abs(commands - joints))
        near = distance <= self._jump
        zero = commands == 0
        if (zero & ~near).any():  # The initial pose, some of whose zeros happen to be near.
            near &= ~zero
        self.refused = [JOINTS[index] for index in np.flatnonzero(np.isfinite(commands) & ~near)]
        self._accepted[near] = commands[near]
        admitted = np.where(near, commands, np.nan)
        admitted[COUPLED_J1] = np.where(near[J2[: len(COUPLED_J1)]], 0.0, np.nan)
        return admitted


def _by_motor(joints: np.ndarray) -> np.ndarray:
    motors = joints.copy()
    j1 = joints[COUPLED_J1]
    motors[J2[: len(COUPLED_J1)]] += np.where(np.isfinite(j1), j1, 0.0)
    motors[COUPLED_J1] = np.nan
    return motors
