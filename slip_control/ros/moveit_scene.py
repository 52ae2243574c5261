"""What the arm must not hit, as plain shapes, and the state that it plans from."""

from dataclasses import dataclass, replace

import numpy as np

from slip_control.experiments.scenario import Scenario
from slip_control.experiments.task import TaskError
from slip_control.robot import lab as layout
from slip_control.robot.description import joint_limits
from slip_control.robot.joints import ARM, JOINTS
from slip_control.sim.container import ObjectSettings

TABLE = "table"
CONTAINER = "container"
TOUCH_LINKS = (
    "rh_palm",
    "rh_lfmetacarpal",
    *(
        f"rh_{digit}{part}"
        for digit in ("ff", "mf", "rf", "lf", "th")
        for part in ("proximal", "middle", "distal")
    ),
)
"""The links that may touch the container as they take it, hold it and leave it."""
POST_OFFSET_M, POST_RADIUS_M = layout.POST_OFFSET_M, 0.007
BRACKET_RISE_M, BRACKET_WIDTH_M = 0.06, 0.008
FOOT_CLEARANCE_M = 0.01
"""Cut from the bottom of a held container, so that standing on the stand is no collision."""


@dataclass(frozen=True)
class Solid:
    """Attributes:
    size: In m. A box has three lengths; a cylinder has its height along z and its radius.
    pose: Of its centre, shape (4, 4).
    """

    name: str
    size: tuple[float, ...]
    pose: np.ndarray

    @property
    def is_box(self) -> bool:
        return len(self.size) == 3

    def moved(self, transform: np.ndarray) -> "Solid":
        return replace(self, pose=transform @ self.pose)


def furniture(scenario: Scenario) -> list[Solid]:
    """The table, the stand, and the funnel with its post and bracket, in the world frame."""
    lab = scenario.lab
    x, y, stand = lab.stand_x_m, lab.stand_y_m, lab.stand_height_m
    spout = lab.spout_height_m(scenario.object.height_m)
    top = spout + layout.FUNNEL_HEIGHT_M
    width = layout.STAND_WIDTH_M
    funnel = (layout.FUNNEL_HEIGHT_M, layout.FUNNEL_RADIUS_M)
    bracket = (POST_OFFSET_M, BRACKET_WIDTH_M, BRACKET_WIDTH_M)
    return [
        Solid(TABLE, layout.TABLE_SIZE_M, _at(*layout.TABLE_CENTRE_M)),
        Solid("stand", (width, width, stand), _at(x, y, stand / 2)),
        Solid("funnel", funnel, _at(x, y, (spout + top) / 2)),
        Solid("post", (top, POST_RADIUS_M), _at(x + POST_OFFSET_M, y, top / 2)),
        Solid("bracket", bracket, _at(x + POST_OFFSET_M / 2, y, spout + BRACKET_RISE_M)),
    ]


def standing_container(scenario: Scenario) -> Solid:
    """The container on its stand, in the world frame."""
    place = scenario.lab.object_centre(scenario.object.height_m)
    return _container(scenario.object, 0.0).moved(_at(*place))


def held_container(scenario: Scenario) -> Solid:
    """The container in the hand, in the palm's frame."""
    upright = _container(scenario.object, min(FOOT_CLEARANCE_M, scenario.object.height_m / 2))
    return upright.moved(np.linalg.inv(scenario.grasp.palm_pose(np.zeros(3))))


def _container(held: ObjectSettings, cut_m: float) -> Solid:
    """The smaller of the box and the upright cylinder around it, less `cut_m` at its foot."""
    height, radius = held.height_m - cut_m, held.diameter_m / 2
    if held.shape != "cylinder":
        shape = held.geometry()
        (x, y, _), (depth, width, _) = shape.bounds.mean(axis=0), np.ptp(shape.bounds, axis=0)
        radius = float(np.linalg.norm(shape.surface.vertices[:, :2], axis=1).max())
        if depth * width < np.pi * radius**2:
            return Solid(CONTAINER, (float(depth), float(width), height), _at(x, y, cut_m / 2))
    return Solid(CONTAINER, (height, radius), _at(0, 0, cut_m / 2))


def plannable(joints: np.ndarray, scenario: Scenario) -> np.ndarray:
    """Measured joints, shape (30,), made fit to plan from.

    A real finger can read past its limit, or not at all. That says nothing about the arm, so it is
    brought within limits. The arm's own readings are never changed.
    """
    if not np.isfinite(joints[ARM]).all():
        raise TaskError("the arm's joint positions are unknown; is its driver running?")
    limits = joint_limits()
    known = np.where(np.isfinite(joints), joints, scenario.grasp.home())
    hand = slice(ARM.stop, len(JOINTS))
    known[hand] = np.clip(known, limits.lower, limits.upper)[hand]
    return known


def _at(x: float, y: float, z: float) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose
