"""The robot's URDF, and the joint facts that are read from it."""

import xml.etree.ElementTree as ET
from dataclasses import dataclass
from functools import cache

import numpy as np
import xacro

from slip_control.resources import resource
from slip_control.robot.shadow.joints import JOINTS

PALM_LINK = "rh_palm"
BIOTAC_LINKS = ("rh_ffbiotac", "rh_mfbiotac", "rh_rfbiotac", "rh_lfbiotac", "rh_thbiotac")
"""Frames at the centre of each pad, with the axes of `tactile.layout`."""


@cache
def robot_urdf(**arguments: str) -> str:
    """The URDF text, expanded from `urdf/robot.urdf.xacro` with the given xacro arguments."""
    path = resource("urdf", "robot.urdf.xacro")
    return xacro.process_file(str(path), mappings=arguments).toxml()


@dataclass(frozen=True)
class JointLimits:
    """Each has shape (30,), in `JOINTS` order: rad, rad, rad/s and Nm."""

    lower: np.ndarray
    upper: np.ndarray
    velocity: np.ndarray
    effort: np.ndarray


@cache
def joint_limits() -> JointLimits:
    """The limits that the URDF states."""
    root = ET.fromstring(robot_urdf())
    limits = [root.findall(f"joint[@name='{name}']/limit")[0] for name in JOINTS]
    return JointLimits(
        *(
            np.array([float(limit.attrib[key]) for limit in limits])
            for key in ("lower", "upper", "velocity", "effort")
        )
    )
