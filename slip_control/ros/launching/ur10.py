"""What the launch file adds for a real UR10: its description's arguments and the driver's helpers.

The driver's own launch file cannot be included. Its controller stopper has a fixed list, and would
end grip control whenever the arm's program stops.
"""

import re
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.stored import read_text
from slip_control.yaml_file import read_yaml

CONTROLLERS = ("io_and_status_controller", "speed_scaling_state_broadcaster")
"""To spawn as well as the usual ones."""
CONSISTENT_CONTROLLERS = (
    "j2_controller",
    "posture_controller",
    "joint_state_broadcaster",
    *CONTROLLERS,
)
"""These stay active when the arm's program stops. Only `arm_controller` stops with it."""
PROGRAM_RUNNING = "io_and_status_controller/robot_program_running"
"""A latched `std_msgs/Bool`. The arm takes no move until it is true."""
_DRIVER = "ur_robot_driver"
_PACKAGES = (_DRIVER, "ur_description", "ur_client_library", "ur_controllers")
_CALIBRATED_JOINTS = ("shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3")
_CALIBRATE = (
    "make one with `ros2 launch ur_calibration calibration_correction.launch.py"
    " robot_ip:=ADDRESS target_filename:=FILE`"
)


def xacro_arguments(robot_ip: str, calibration_file: str | Path) -> dict[str, str]:
    """What `robot.urdf.xacro` needs besides `backend:=real`."""
    _check_address(robot_ip)
    calibration = _checked_calibration(calibration_file)
    shares = {package: _share(package) for package in _PACKAGES}
    macro = read_text(shares[_DRIVER] / "urdf" / "ur.ros2_control.xacro")
    return {
        "robot_ip": robot_ip,
        "calibration_file": str(calibration),
        "driver_takes_ur_type": str(takes_ur_type(macro)).lower(),
    }


def takes_ur_type(macro: str) -> bool:
    """Whether this text of the driver's macro has `ur_type`. Its version number does not tell."""
    declared = re.search(r'name="ur_ros2_control"\s+params="([^"]*)"', macro)
    return declared is not None and "ur_type" in re.split(r"\s|:=", declared[1])


def actions(robot_ip: str) -> list[Any]:
    """The driver's helper nodes. They find the controller manager in their own namespace."""
    _check_address(robot_ip)  # Given none, the helpers would call an address of their own.
    from launch_ros.actions import Node

    helpers: dict[tuple[str, str], dict[str, Any]] = {
        ("dashboard_client", "dashboard_client"): {"robot_ip": robot_ip},
        ("robot_state_helper", "ur_robot_state_helper"): {
            "robot_ip": robot_ip,
            "headless_mode": False,
        },
        ("controller_stopper_node", "controller_stopper"): {
            "headless_mode": False,
            "joint_controller_active": True,
            "consistent_controllers": list(CONSISTENT_CONTROLLERS),
        },
    }
    return [
        Node(package=_DRIVER, executable=program, name=name, parameters=[given], output="screen")
        for (program, name), given in helpers.items()
    ]


def _check_address(robot_ip: str) -> None:
    if not robot_ip:
        cause = "the real UR10 needs its address; arm:=mock runs the hand alone"
        raise InputError("robot_ip", None, cause)
    if not re.fullmatch(r"\d+(\.\d+){3}|[A-Za-z][\w.-]*", robot_ip):
        raise InputError("robot_ip", None, f"must be an IPv4 address or a host, not {robot_ip!r}")


def _checked_calibration(name: str | Path) -> Path:
    if not name:
        raise InputError("calibration_file", None, f"the real UR10 needs its own; {_CALIBRATE}")
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise InputError(name, None, f"no such file; {_CALIBRATE}")
    try:
        kinematics = read_yaml(path)["kinematics"]
        missing = [key for key in (*_CALIBRATED_JOINTS, "hash") if key not in kinematics]
    except (InputError, KeyError, TypeError) as error:
        raise InputError(name, None, f"is not a UR calibration; {_CALIBRATE}") from error
    if missing:
        raise InputError(name, f"kinematics.{missing[0]}", f"is missing; {_CALIBRATE}")
    return path


def _share(package: str) -> Path:
    try:
        from ament_index_python.packages import get_package_share_directory

        return Path(get_package_share_directory(package))
    except (ImportError, KeyError, OSError) as error:
        cause = f"is not installed; source ROS, or install ros-jazzy-{package.replace('_', '-')}"
        raise InputError(package, None, cause) from error
