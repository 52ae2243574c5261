"""Forward kinematics from the URDF in plain NumPy, for code that may not import a simulator."""

import xml.etree.ElementTree as ET
from functools import cache, cached_property
from itertools import accumulate

import numpy as np

from slip_control.robot.shadow.description import BIOTAC_LINKS, PALM_LINK, robot_urdf
from slip_control.robot.shadow.joints import JOINT_INDEX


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
        origins, crosses, axes, indices = self._stacked
        angles = np.where(indices >= 0, joints[indices], 0)[:, None, None]
        turns = np.eye(4) + np.sin(angles) * crosses + (1 - np.cos(angles)) * (crosses @ crosses)
        poses = np.array(list(accumulate(origins @ turns, np.matmul)))[indices >= 0]
        moving = indices[indices >= 0]
        jacobian, pivots = np.zeros((6, len(joints))), np.zeros((len(joints), 3))
        jacobian[3:, moving] = np.einsum("ijk,ik->ji", poses[:, :3, :3], axes[indices >= 0])
        pivots[moving] = poses[:, :3, 3]
        jacobian[:3] = np.cross(jacobian[3:].T, point - pivots).T
        return jacobian

    @cached_property
    def _stacked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each step's origin, its axis as a cross-product matrix, that axis, and its joint."""
        origins, given, indices = zip(*self._steps, strict=True)
        axes = np.array([np.zeros(3) if axis is None else axis for axis in given])
        crosses = np.zeros((len(axes), 4, 4))
        crosses[:, :3, :3] = np.cross(np.eye(3), axes[:, None])
        return np.array(origins), crosses, axes, np.array(indices)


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
