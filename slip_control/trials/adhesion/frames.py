"""A gripper's readings and commands as the frames of a recording."""

import numpy as np

from slip_control.grip.adhesion.loop import AdhesionCommand
from slip_control.recordings.rig import WRIST_SENSOR, RigSpec
from slip_control.robot.robot import Robot
from slip_control.tactile.adhesion_reading import AdhesionReading
from slip_control.tactile.sensor_frame import SensorFrame

WRENCH = ("fx_n", "fy_n", "fz_n", "mx_nm", "my_nm", "mz_nm")
CHANNELS = ("level", "attached", *WRENCH, "drive", "release", "speed_scale")
"""An `AdhesionReading`, and then the `AdhesionCommand` that answered it."""


def adhesion_rig(robot: Robot) -> RigSpec:
    return RigSpec(robot, WRIST_SENSOR, CHANNELS)


def as_frame(reading: AdhesionReading, command: AdhesionCommand) -> SensorFrame:
    """With one row, of `CHANNELS`."""
    values = [reading.level, reading.attached, *reading.force_n, *reading.torque_nm, *command]
    return SensorFrame(reading.time_s, np.array([values], float))
