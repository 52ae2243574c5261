"""The reference robot's URDF as ROS gets it, and the names of its links."""

from functools import cache

import xacro

from slip_control.resources import resource
from slip_control.robot.robot import JointLimits, reference_robot

PALM_LINK = reference_robot().hand.palm
BIOTAC_LINKS = tuple(pad.link for pad in reference_robot().hand.pads)
"""Frames at the centre of each pad, with the axes of `tactile.biotac.layout`."""
PAD_GEOMS = tuple(f"{pad.body}_solid" for pad in reference_robot().hand.pads)
"""The pads' names in a simulated scene."""


@cache
def robot_urdf(**arguments: str) -> str:
    """The URDF text, expanded from `urdf/robot.urdf.xacro` with the given xacro arguments."""
    path = resource("urdf", "robot.urdf.xacro")
    return xacro.process_file(str(path), mappings=arguments).toxml()


def joint_limits() -> JointLimits:
    """The limits that the URDF states."""
    return reference_robot().limits
