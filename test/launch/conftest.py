"""Launch tests need a sourced ROS 2 with ros2_control. Without it, each file skips and says so."""

import importlib.util

import pytest

PACKAGES = (
    "controller_manager",
    "forward_command_controller",
    "joint_state_broadcaster",
    "joint_state_topic_hardware_interface",
    "joint_trajectory_controller",
    "robot_state_publisher",
)


def missing():
    for module in ("launch_ros", "launch_testing"):
        if importlib.util.find_spec(module) is None:
            return module
    from slip_control.ros.launching.options import has_package

    return next((package for package in PACKAGES if not has_package(package)), None)


class Skipped(pytest.File):
    def collect(self):
        pytest.skip(f"needs the ROS 2 package {missing()}")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    return Skipped.from_parent(parent, path=module_path) if missing() else None
