"""What makes a posture a good grasp, as residuals for least squares.

The digits are springs that only J2 winds up. So the posture alone decides how closing and a rising
weight are shared among the pads, and a good one uses little friction at each of them.
"""

from typing import NamedTuple

import numpy as np

from slip_control.handling.grasping.distance_field import DistanceField
from slip_control.handling.grasping.hand_model import (
    CLOSING,
    DIGIT_JOINT_MASK,
    DIGIT_OF,
    HandModel,
    HandPoses,
)
from slip_control.robot.lab import STAND_WIDTH_M
from slip_control.sim import scene
from slip_control.sim.container import ShapeLoad
from slip_control.sim.settings import SimSettings
from slip_control.tactile.biotac.frame import THUMB
from slip_control.tactile.biotac.layout import PAD_RADIUS_M

OPENING_RAD = 0.22
"""The open hand has each J2 this far back from its contact."""
_MM = 1e-3
_CLEARANCE_M = 0.007
_SENSING_CONE_COS = np.cos(np.radians(30))
"""The electrodes measure force well within this angle of the pad's apex."""
_LINK_RADII_M = np.array([[0.011, 0.009, 0.009, 0.008]] * 4 + [[0.013, 0.012, 0.010, 0.009]])
_PALM_M = np.array(
    [(x, 0, z, 0.013) for x in (-0.032, 0, 0.032) for z in (0.015, 0.045, 0.075)]
    + [(0, 0, -0.02, 0.03), (0.01, 0, -0.075, 0.04), (0.015, 0.01, -0.13, 0.068)]
)
"""Spheres, as centre and radius, that cover the palm, the wrist and the forearm's near end."""


class GraspResiduals(NamedTuple):
    """The objective's value for n hands.

    Attributes:
        residuals: Shape (n, k).
        max_violation_m: The worst gap at a pad or lack of clearance elsewhere, shape (n,).
    """

    residuals: np.ndarray
    max_violation_m: np.ndarray


class GraspObjective:
    """The least-squares objective of a grasp: its cost is the sum of its squared residuals.

    The residuals are each gripping pad's gap over 1.5 mm, each lack of clearance over 2.5 mm, each
    pad's misalignment with the surface normal, and the load sharing from `sticking_response`.
    Everything is in the object's frame, whose axes are the world's.
    """

    def __init__(self, settings: SimSettings) -> None:
        held = settings.object
        self.hand = HandModel(scene.build_model(held, settings.hand, settings.lab))
        self.field = DistanceField(held.geometry())
        self.centre = ShapeLoad(held).with_added(settings.poured_kg())[1]
        self._friction = held.friction
        self._skin_n_m = scene.contact_stiffness_n_m(held)
        self._foot_m = -held.height_m / 2

    def __call__(
        self, position: np.ndarray, rotation: np.ndarray, angles: np.ndarray, used: np.ndarray
    ) -> GraspResiduals:
        """As `HandModel.pose` takes them; `used`, shape (n, 5), marks the digits that grip."""
        poses = self.hand.pose(position, rotation, angles)
        normals = self.field.normal(poses.pads)
        gaps = (self.field.distance(poses.pads) - PAD_RADIUS_M) * used
        palm = position[:, None] + _PALM_M[:, :3] @ rotation.transpose(0, 2, 1)
        violations = np.maximum(self._clearance_violations_m(poses, palm, used), 0)
        facing = -np.einsum("npi,npi->np", poses.facing, normals)
        misalignment = (8 * np.maximum(_SENSING_CONE_COS - facing, 0) + 0.7 * (1 - facing)) * used
        parts = [
            gaps / (1.5 * _MM),
            violations / (2.5 * _MM),
            misalignment,
            self._load_sharing_residuals(poses, normals, used),
        ]
        return GraspResiduals(
            np.hstack(parts), np.maximum(np.abs(gaps).max(axis=1), violations.max(axis=1))
        )

    def _clearance_violations_m(
        self, poses: HandPoses, palm: np.ndarray, used: np.ndarray
    ) -> np.ndarray:
        """How much too near the hand's parts are to the object, the stand and each other."""
        count = len(palm)
        pads = poses.pads
        knuckles = poses.knuckles
        swing = np.cross(poses.axes[:, CLOSING], pads - poses.origins[:, CLOSING])
        opened = pads - OPENING_RAD * swing * used[..., None]
        links = np.concatenate([knuckles, knuckles[:, :, :2].mean(axis=2, keepdims=True)], axis=2)
        spheres = np.hstack([opened, links[:, :, [0, 3, 1, 2]].reshape(count, -1, 3), palm])
        radii = np.concatenate([[PAD_RADIUS_M] * 5, _LINK_RADII_M.ravel(), _PALM_M[:, 3]])
        violations = [radii + _CLEARANCE_M - self.field.distance(spheres)]
        # The stand, and the air above it in which a pad would foul it as the hand sags.
        spheres = np.hstack([spheres, pads])
        radii = np.append(radii, [PAD_RADIUS_M] * 5)
        beyond = np.abs(spheres) - STAND_WIDTH_M / 2
        beyond[..., 2] = spheres[..., 2] - self._foot_m
        stand = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)
        violations.append(radii + _CLEARANCE_M - stand)
        for points, apart_m in (
            (pads, 0.022),
            (knuckles[:, :, 2], 0.018),
            (knuckles[:, :, 1], 0.018),
        ):
            violations.append(apart_m - np.linalg.norm(np.diff(points[:, :THUMB], axis=1), axis=-1))
        for thumb in (pads[:, THUMB:], knuckles[:, THUMB:, 2]):
            violations.append(0.024 - np.linalg.norm(pads[:, :THUMB] - thumb, axis=-1))
        return np.hstack(violations)

    def _load_sharing_residuals(
        self, poses: HandPoses, normals: np.ndarray, used: np.ndarray
    ) -> np.ndarray:
        """The friction used and the unevenness of the normal forces, empty and heavily loaded."""
        points = poses.pads - PAD_RADIUS_M * normals
        per_closing, per_weight, turn = sticking_response(
            self.hand, poses, points, normals, used, self.centre, self._skin_n_m
        )
        shares = used / (2 * used[:, :THUMB].sum(axis=1, keepdims=True))
        shares[:, THUMB] = 0.5
        weights = used / np.sqrt(shares + 1e-9)
        grip = -np.einsum("npi,npi->n", per_closing, normals)
        per_closing = per_closing / np.sqrt(np.maximum(grip, 0) ** 2 + 4)[:, None, None]
        parts = [8 * turn, 2 * np.maximum(1 - grip / 15, 0)[:, None]]
        for load, importance in ((0.1, 2.5), (0.7, 4.0)):
            forces = per_closing + load * self._friction * per_weight
            normal_forces = -np.einsum("npi,npi->np", forces, normals)
            tangential_forces = (forces + normal_forces[..., None] * normals) / self._friction
            parts.append(
                (importance * weights[..., None] * tangential_forces).reshape(len(used), -1)
            )
            parts.append(0.7 * importance * weights * (normal_forces - shares))
        return np.hstack(parts)


def sticking_response(
    hand: HandModel,
    poses: HandPoses,
    points: np.ndarray,
    normals: np.ndarray,
    used: np.ndarray,
    centre: np.ndarray,
    skin_n_m: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The linear response of a grasp in which no pad slides.

    Pad i has the stiffness K_i = (sum_j a_j a_j^T / k_j + n n^T / k_skin + c I)^-1, shape (3, 3),
    N/m. Here a_j is the contact's Jacobian column for joint j, k_j that joint's servo gain, n the
    normal and c a small compliance. With the grasp matrix G, shape (6, 15), the object's small
    displacement x under a closing angle q and an external wrench w, and the forces f, are

        G K G^T x = G K a_closing q + w
        f = K (a_closing q - G^T x)

    Returns:
        The pads' forces on the object per radian of closing, and per newton of weight at `centre`,
        each of shape (n, 5, 3); and the object's turn per newton of weight, shape (n, 3), rad.
    """
    count = len(points)
    jacobians = np.cross(poses.axes, points[:, DIGIT_OF] - poses.origins)
    outer_products = (jacobians[..., None] * jacobians[..., None, :]).reshape(count, -1, 9)
    compliance = ((DIGIT_JOINT_MASK / hand.gains) @ outer_products).reshape(
        count, -1, 3, 3
    ) + 2e-5 * np.eye(3)
    compliance += normals[..., None] * normals[..., None, :] / skin_n_m
    stiffness = np.linalg.inv(compliance) * used[..., None, None]
    contact_map = np.zeros((count, 5, 3, 6))  # Each contact's motion per motion of the object.
    contact_map[..., :3] = np.eye(3)
    contact_map[..., 3:] = np.cross((points - centre)[..., None, :], np.eye(3))
    contact_stiffness = (stiffness @ contact_map).reshape(count, 15, 6)
    grasp_matrix = contact_map.reshape(count, 15, 6).transpose(0, 2, 1)
    closing_forces = (stiffness @ jacobians[:, CLOSING, :, None]).reshape(count, 15, 1)
    wrenches = np.concatenate(
        [grasp_matrix @ closing_forces, np.tile(-np.eye(6)[:, 2:3], (count, 1, 1))], axis=2
    )
    motion = np.linalg.solve(grasp_matrix @ contact_stiffness + 1e-3 * np.eye(6), wrenches)
    forces = -contact_stiffness @ motion
    per_closing = (forces[..., :1] + closing_forces).reshape(count, 5, 3)
    return per_closing, forces[..., 1].reshape(count, 5, 3), motion[:, 3:, 1]
