"""What the arm must not hit, as plain shapes, and the state that it plans from."""

import numpy as np

from slip_control.robot.furniture import TABLE as TABLE
from slip_control.robot.furniture import Solid as Solid
from slip_control.robot.furniture import lab_solids, placed
from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import ARM, JOINTS
from slip_control.sim.container import ObjectSettings
from slip_control.trials.scenario import Scenario
from slip_control.trials.task import TaskError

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
FOOT_CLEARANCE_M = 0.01
"""Cut from the bottom of a held container, so that standing on the stand is no collision."""


def furniture(scenario: Scenario) -> list[Solid]:
    """The table, the stand and the funnel, in the world frame."""
    return lab_solids(scenario.lab, scenario.object.height_m)


def standing_container(scenario: Scenario) -> Solid:
    """The container on its stand, in the world frame."""
    place = scenario.lab.object_centre(scenario.object.height_m)
    return _container(scenario.object, 0.0).moved(placed(*place))


def held_container(scenario: Scenario) -> Solid:
    """The container in the hand, in the palm's frame."""
    upright = _container(scenario.object, min(FOOT_CLEARANCE_M, scenario.object.height_m / 2))
    return upright.moved(np.linalg.inv(scenario.grasp.palm_pose(np.zeros(3))))


def _container(held: ObjectSettings, cut_m: float) -> Solid:
    """The smaller of the box and the upright cylinder around it, less `cut_m` at its foot."""
    height = held.height_m - cut_m
    radius = held.diameter_m / 2
    if held.shape != "cylinder":
        shape = held.geometry()
        x, y, _ = shape.bounds.mean(axis=0)
        depth, width, _ = np.ptp(shape.bounds, axis=0)
        radius = float(np.linalg.norm(shape.surface.vertices[:, :2], axis=1).max())
        if depth * width < np.pi * radius**2:
            return Solid(CONTAINER, (float(depth), float(width), height), placed(x, y, cut_m / 2))
    return Solid(CONTAINER, (height, radius), placed(0, 0, cut_m / 2))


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
