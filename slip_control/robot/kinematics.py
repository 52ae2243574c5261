"""Forward kinematics from the URDF in plain NumPy, for code that may not import a simulator."""

import xml.etree.ElementTree as ET
from functools import cache

import numpy as np

from slip_control.robot.description import BIOTAC_LINKS, PALM_LINK, robot_urdf
from slip_control.robot.joints import JOINT_INDEX


class Chain:
    """The pose of one link in the frame of an ancestor."""

    def __init__(self, base: str, link: str) -> None:
        by_child = {
            joint.findall("child")[0].attrib["link"]: joint
            for joint in ET.fromstring(robot_urdf()).findall("joint")
        }
        self._steps: list[tuple[np.ndarray, np.ndarray | None, int]] = []
        while link != base:
            joint = by_child[link]
            origin = np.eye(4)
            origin[:3, 3] = _vector(joint, "origin", "xyz")
            roll, pitch, yaw = _vector(joint, "origin", "rpy")
            x, y, z = np.eye(3)
            origin = origin @ _turn(z, yaw) @ _turn(y, pitch) @ _turn(x, roll)
            index = JOINT_INDEX.get(joint.attrib["name"], -1)
            axis = _vector(joint, "axis", "xyz") if index >= 0 else None
            self._steps.insert(0, (origin, axis, index))
            link = joint.findall("parent")[0].attrib["link"]

    def pose(self, joints: np.ndarray) -> np.ndarray:
        """Homogeneous transforms, shape (..., 4, 4), for joint positions of shape (..., 30)."""
        pose = np.eye(4)
        for origin, axis, index in self._steps:
            pose = pose @ origin
            if axis is not None:
                pose = pose @ _turn(axis, joints[..., index])
        return pose

    def jacobian(self, joints: np.ndarray, point: np.ndarray) -> np.ndarray:
        """How a point fixed to the link moves (rows 0-2) and the link turns (3-5), shape (6, 30).

        Args:
            joints: Shape (30,), rad.
            point: Where the point is now, shape (3,), m. It and the result are in the base frame.
        """
        jacobian, pivots = np.zeros((6, len(joints))), np.zeros((len(joints), 3))
        pose = np.eye(4)
        for origin, axis, index in self._steps:
            pose = pose @ origin
            if axis is not None:
                jacobian[3:, index], pivots[index] = pose[:3, :3] @ axis, pose[:3, 3]
                pose = pose @ _turn(axis, joints[index])
        jacobian[:3] = np.cross(jacobian[3:].T, point - pivots).T
        return jacobian


@cache
def chain(base: str, link: str) -> Chain:
    """The chain from `base` to `link`, built once."""
    return Chain(base, link)


def pad_centres(joints: np.ndarray) -> np.ndarray:
    """The five pads' centres in the palm frame, shape (..., 5, 3), m."""
    poses = [chain(PALM_LINK, link).pose(joints) for link in BIOTAC_LINKS]
    return np.stack([pose[..., :3, 3] for pose in poses], axis=-2)


def _vector(joint: ET.Element, tag: str, attribute: str) -> np.ndarray:
    return np.array(joint.findall(tag)[0].attrib[attribute].split(), dtype=float)


def _turn(axis: np.ndarray, angle: np.ndarray | float) -> np.ndarray:
    """Rodrigues' formula, as homogeneous transforms."""
    x, y, z = axis
    cross = np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0, 0, 0, 0]])
    angle = np.asarray(angle)[..., None, None]
    return np.eye(4) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)
