"""Joint names, as the vendors' drivers spell them."""

from collections.abc import Iterable

import numpy as np

ARM_JOINTS = (
    "shoulder_pan_joint",
    "shoulder_lift_joint",
    "elbow_joint",
    "wrist_1_joint",
    "wrist_2_joint",
    "wrist_3_joint",
)
_JOINTS_PER_PART = {"WR": 2, "FF": 4, "MF": 4, "RF": 4, "LF": 5, "TH": 5}
HAND_JOINTS = tuple(
    f"rh_{part}J{number}"
    for part, count in _JOINTS_PER_PART.items()
    for number in range(count, 0, -1)
)
JOINTS = ARM_JOINTS + HAND_JOINTS
"""The order of every 30-element joint array."""
JOINT_INDEX = {name: index for index, name in enumerate(JOINTS)}
ARM = slice(0, len(ARM_JOINTS))

J2_JOINTS = ("rh_FFJ2", "rh_MFJ2", "rh_RFJ2", "rh_LFJ2", "rh_THJ2")
"""The joints that the loop closes, in finger order."""
COUPLED_J1_JOINTS = ("rh_FFJ1", "rh_MFJ1", "rh_RFJ1", "rh_LFJ1")
"""Each shares one motor with its finger's J2; only the sum, J0, is controlled."""
POSTURE_JOINTS = tuple(name for name in HAND_JOINTS if name not in J2_JOINTS + COUPLED_J1_JOINTS)

J2 = np.array([JOINT_INDEX[name] for name in J2_JOINTS])
COUPLED_J1 = np.array([JOINT_INDEX[name] for name in COUPLED_J1_JOINTS])


def joint_array(names: Iterable[str], positions: Iterable[float]) -> np.ndarray:
    """Named positions in `JOINTS` order, shape (30,). Unnamed joints are NaN; strangers drop."""
    joints = np.full(len(JOINTS), np.nan)
    for name, position in zip(names, positions, strict=True):
        if name in JOINT_INDEX:
            joints[JOINT_INDEX[name]] = position
    return joints


def closure(joints: np.ndarray) -> np.ndarray:
    """How far each digit is closed, shape (5,), rad: J1 + J2 of the fingers, J2 of the thumb.

    The split between a finger's J1 and J2 varies from hand to hand; their sum does not.
    """
    closed = joints[J2]
    closed[: len(COUPLED_J1)] += np.nan_to_num(joints[COUPLED_J1])
    return closed
