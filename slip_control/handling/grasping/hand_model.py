"""The hand's kinematics and compliance, for thousands of postures at once."""

from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.robot.shadow.description import BIOTAC_LINKS, PALM_LINK
from slip_control.robot.shadow.joints import COUPLED_J1_JOINTS, HAND_JOINTS, J2_JOINTS
from slip_control.tactile.biotac.frame import FINGERS

FREE_JOINTS = tuple(
    name for name in HAND_JOINTS if "WR" not in name and name not in COUPLED_J1_JOINTS
)
"""The 18 joints that shape a grasp. The wrist keeps its angles, and fingers' J1s stay straight."""
CLOSING = np.array([FREE_JOINTS.index(name) for name in J2_JOINTS])
DIGIT_OF = np.array([FINGERS.index(name[3:5].lower()) for name in FREE_JOINTS])
DIGIT_JOINT_MASK = np.arange(len(FINGERS))[:, None] == DIGIT_OF


class HandPoses(NamedTuple):
    """The result of forward kinematics for n hands, in the frame of the palm's given pose.

    Attributes:
        pads: Their centres, shape (n, 5, 3).
        facing: Out through each pad's apex, shape (n, 5, 3).
        knuckles: Three joints of each digit, from the palm out, shape (n, 5, 3, 3).
        origins, axes: Of the free joints, shape (n, 18, 3).
    """

    pads: np.ndarray
    facing: np.ndarray
    knuckles: np.ndarray
    origins: np.ndarray
    axes: np.ndarray


class HandModel:
    """Batched forward kinematics of the hand, with its joint limits and servo stiffness.

    Attributes:
        lower, upper: The free joints' ranges, shape (18,), rad.
        gains: Their servos' stiffness, shape (18,), Nm/rad.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        joints = [model.joint(name) for name in FREE_JOINTS]
        self.lower, self.upper = np.array([joint.range for joint in joints]).T
        self.gains = np.array([model.actuator(name).gainprm[0] for name in FREE_JOINTS])
        self._palm = model.body(PALM_LINK).id
        self._sensors = [model.body(link).id for link in BIOTAC_LINKS]
        self._joint_bodies = [int(joint.bodyid[0]) for joint in joints]
        self._axes = [joint.axis.copy() for joint in joints]
        self._knuckles = [
            model.body(f"rh_{finger}{part}").id
            for finger in FINGERS
            for part in ("proximal", "middle", "distal")
        ]
        bodies = set()
        for body in self._sensors:
            while body != self._palm:
                bodies.add(body)
                body = int(model.body_parentid[body])
        self._links = []
        for body in sorted(bodies):
            fixed_rotation = np.zeros(9)
            mujoco.mju_quat2Mat(fixed_rotation, model.body_quat[body])
            parent = int(model.body_parentid[body])
            offset = model.body_pos[body].copy()
            self._links.append((body, parent, offset, fixed_rotation.reshape(3, 3)))

    def pose(self, position: np.ndarray, rotation: np.ndarray, angles: np.ndarray) -> HandPoses:
        """Forward kinematics, from the palm's positions and rotations and the joint angles.

        Their shapes are (n, 3), (n, 3, 3) and (n, 18). A joint turns its link by Rodrigues'
        formula, I + sin(q) K + (1 - cos(q)) K^2, where K is the cross-product matrix of its axis.
        """
        positions = {self._palm: position}
        rotations = {self._palm: rotation}
        sine, cosine = np.sin(angles), np.cos(angles)
        for body, parent, offset, fixed_rotation in self._links:
            positions[body] = positions[parent] + _batch_matmul(rotations[parent], offset)
            if body in self._joint_bodies:
                joint = self._joint_bodies.index(body)
                cross = np.cross(np.eye(3), self._axes[joint])
                terms = (fixed_rotation @ np.array([np.eye(3), cross, cross @ cross])).reshape(3, 9)
                weights = np.column_stack([sine[:, joint], 1 - cosine[:, joint]])
                rotations[body] = rotations[parent] @ (terms[0] + weights @ terms[1:]).reshape(
                    -1, 3, 3
                )
            else:
                rotations[body] = _batch_matmul(rotations[parent], fixed_rotation)
        axes = [
            _batch_matmul(rotations[body], axis)
            for body, axis in zip(self._joint_bodies, self._axes, strict=True)
        ]
        return HandPoses(
            pads=np.stack([positions[body] for body in self._sensors], axis=1),
            facing=np.stack([-rotations[body][..., 1] for body in self._sensors], axis=1),
            knuckles=np.stack([positions[body] for body in self._knuckles], axis=1).reshape(
                -1, 5, 3, 3
            ),
            origins=np.stack([positions[body] for body in self._joint_bodies], axis=1),
            axes=np.stack(axes, axis=1),
        )


def _batch_matmul(rotations: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """`rotations @ fixed` as one matrix product, which is many times quicker."""
    return (rotations.reshape(-1, 3) @ fixed).reshape(-1, 3, *fixed.shape[1:])
