"""Opens the files that a scenario names, so that a fault shows before anything starts."""

import logging
from functools import cache
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.robot.robot import Robot
from slip_control.sim.container import ObjectSettings
from slip_control.sim.mesh_file import WIDEST_GRASP_M, narrowest_m, object_name, too_wide


def measured_object(
    held: ObjectSettings, grasp: GraspSettings, robot: Robot, source: str
) -> ObjectSettings:
    """With the sizes that follow from its mesh or its shape. Errors name `source`."""
    held = _measured(held, source)
    fits = {"diameter_m": robot.hand.grasp.width_m, "height_m": robot.hand.grasp.height_m}
    for name, (low, high) in fits.items() if grasp.is_shipped(robot) else ():
        if not low <= (size := getattr(held, name)) <= high:
            remedy = "`slip-control grasp` finds another"
            cause = (
                f"must be from {low:g} to {high:g} for the shipped grasp, not {size:g}; {remedy}"
            )
            if held.shape == "cylinder":
                raise InputError(source, f"object.{name}", cause)
            tell(f"object.{name}", (cause,))
    return held


def _measured(held: ObjectSettings, source: str) -> ObjectSettings:
    if held.mesh:
        try:
            shape = held.geometry()
        except InputError as error:
            raise InputError(source, "object.mesh", str(error)) from error
        tell(object_name(Path(held.mesh)), shape.notes)
        sizes = np.ptp(shape.bounds, axis=0).round(6).tolist()
        named = dict(zip(("depth_m", "diameter_m", "height_m"), sizes, strict=True))
        return held.model_copy(update={"shape": "mesh", **named})
    if held.shape == "mesh":
        raise InputError(source, "object.mesh", "must name a file, since object.shape is mesh")
    if held.shape == "sphere":
        held = held.model_copy(update={"height_m": held.diameter_m})
    if held.shape == "capsule" and held.height_m < held.diameter_m:
        raise InputError(source, "object.height_m", "of a capsule must be its diameter or more")
    if held.size_m().min() > WIDEST_GRASP_M and narrowest_m(held.geometry().hull) > WIDEST_GRASP_M:
        raise InputError(source, "object", too_wide(held.size_m()))
    return held


def check_robot(lab: LabSettings, robot: Robot, source: str) -> None:
    """Open the robot's models, and the vendor's that is to stand in for them."""
    if not robot.is_reference:
        robot.pad_centres(robot.pose({}))
    if lab.robot and not robot.is_reference:
        cause = "stands in only for the UR10 and the Shadow Hand; name the model in the hand's file"
        raise InputError(source, "lab.robot", cause)
    if lab.robot:
        from slip_control.sim.vendor_spec import import_robot  # It loads MuJoCo.

        tell(Path(lab.robot).name, import_robot(Path(lab.robot), lab.robot_arguments).notes)


@cache
def tell(about: str, notes: tuple[str, ...]) -> None:
    """Once in a process."""
    for note in notes:
        logging.getLogger(__name__).warning("warning: %s: %s", about, note)
