"""MoveIt's parameters, from `config/moveit/`. Building them needs no MoveIt."""

from functools import cache
from pathlib import Path
from typing import Any

import xacro
import yaml

from slip_control.resources import resource
from slip_control.robot.robot import reference_robot

GROUP = str(reference_robot().arm.moveit_group)
CONTROLLER = "arm_controller"


@cache
def robot_srdf() -> str:
    """The SRDF text."""
    return xacro.process_file(str(resource("config", "moveit", "robot.srdf.xacro"))).toxml()


def moveit_settings() -> dict[str, Any]:
    """Every YAML file in `config/moveit/`, merged. Each has top-level keys of its own."""
    settings: dict[str, Any] = {}
    for path in sorted(resource("config", "moveit").glob("*.yaml")):
        settings |= yaml.safe_load(path.read_text(encoding="utf-8"))
    return settings


def write_parameters(path: Path, urdf: str, use_sim_time: bool) -> None:
    """Write a ROS parameter file that gives everything to every node that MoveIt makes.

    moveit_py's `config_dict` reaches only its first node. The controller node then learns of
    simulated time after it has begun to refuse unknown parameters, and aborts the process over
    `qos_overrides./clock`. Under `/**` it knows from the start.
    """
    parameters = moveit_settings() | {
        "robot_description": urdf,
        "robot_description_semantic": robot_srdf(),
        "use_sim_time": use_sim_time,
    }
    path.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}), encoding="utf-8")
