"""Starts the shipped launch file for launch_testing, in a ROS domain of the test's own."""

import json
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import launch_testing.actions
from launch.actions import IncludeLaunchDescription

from launch import LaunchDescription
from slip_control.resources import resource
from support.ros_domain import private_domain
from support.seeds import SEED

PATIENCE_S = 400
_kept = ExitStack()


def scratch_folder():
    return Path(_kept.enter_context(tempfile.TemporaryDirectory()))


def stack(**arguments):
    """The description, and `out` for the tests."""
    folder = scratch_folder()
    os.environ.update(_kept.enter_context(private_domain(folder)))
    given = {"planner": "direct", "rviz": "false", "out": str(folder / "out")}
    given |= {"seed": str(SEED)} | arguments
    shipped = IncludeLaunchDescription(
        str(resource("launch", "slip_control.launch.py")), launch_arguments=list(given.items())
    )
    return LaunchDescription([shipped, launch_testing.actions.ReadyToTest()]), {
        "out": folder / "out"
    }


def result_in(out):
    return json.loads((out / "result.json").read_text())
