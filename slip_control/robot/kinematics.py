"""The kinematics of the reference robot, for the tools that know no other."""

import numpy as np

from slip_control.robot.chain import Chain
from slip_control.robot.robot import reference_robot


def chain(base: str, link: str) -> Chain:
    """The chain from `base` to `link`, built once."""
    return reference_robot().chain(base, link)


def pad_centres(joints: np.ndarray) -> np.ndarray:
    """The pads' centres in the palm frame, shape (..., pads, 3), m."""
    return reference_robot().pad_centres(joints)
