"""The reference robot's joints, under the names that the vendors' manuals use."""

import numpy as np

from slip_control.robot.robot import reference_robot

_ROBOT = reference_robot()

ARM_JOINTS = _ROBOT.arm.joints
HAND_JOINTS = _ROBOT.hand.joints
JOINTS = _ROBOT.joints
"""The order of every 30-element joint array."""
JOINT_INDEX = _ROBOT.index
ARM = _ROBOT.arm_joints

J2_JOINTS = tuple(actuator.joint for actuator in _ROBOT.hand.actuators)
"""The joints that the loop closes, in finger order."""
COUPLED_J1_JOINTS = tuple(JOINTS[index] for index in _ROBOT.coupled)
"""Each shares one motor with its finger's J2; only the sum, J0, is controlled."""
POSTURE_JOINTS = tuple(name for name in HAND_JOINTS if name not in J2_JOINTS + COUPLED_J1_JOINTS)
MOTOR_JOINTS = tuple(name for name in JOINTS if name not in COUPLED_J1_JOINTS)
"""6 in the arm and 20 in the hand. A finger's J2 stands for the motor that drives J1 + J2."""

J2 = _ROBOT.commanded
COUPLED_J1 = np.array(list(_ROBOT.coupled))

joint_array = _ROBOT.joint_array
closure = _ROBOT.travel
