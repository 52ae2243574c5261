"""The specs that a recording was made with, which it carries in its metadata."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import Robot, reference_robot
from slip_control.tactile.registry import load_sensor, sensor_channels
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.yaml_file import parse_spec

KEY = "rig"
"""Its place in the metadata."""
FACE = "face"
WRIST_SENSOR = SensorSpec(name="wrist", title="drive level and wrist wrench", driver="adhesion")
"""What stands for the tactile sensor of a gripper without fingers."""


@dataclass(frozen=True, eq=False)
class RigSpec:
    """A robot and its sensor: all that it takes to read their frames and hand states.

    Attributes:
        channels: The columns of the sensor's `SensorFrame`s; none for a BioTac's `TactileFrame`s.
    """

    robot: Robot
    sensor: SensorSpec
    channels: tuple[str, ...] = ()

    @classmethod
    def of(cls, robot: Robot, sensor: SensorSpec) -> "RigSpec":
        """It imports the sensor's class."""
        return cls(robot, sensor, sensor_channels(sensor))

    @property
    def pads(self) -> tuple[str, ...]:
        """The rows of a frame. A gripper without fingers has one."""
        return (FACE,) if self.robot.hand.adhesion else self.robot.hand.pad_names

    def as_metadata(self) -> dict[str, Any]:
        sensor = {"sensor": self.sensor.model_dump(mode="json"), "channels": list(self.channels)}
        return {KEY: self.robot.as_dict() | sensor}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any], source: str | Path) -> "RigSpec":
        """The reference rig where none is stored. It opens no file, and imports no code."""
        if KEY not in metadata:
            return reference_rig()
        stored = metadata[KEY]
        robot = Robot.from_dict(stored, source)
        channels = stored.get("channels")
        if not isinstance(stored.get("sensor"), dict) or not isinstance(channels, list):
            raise InputError(source, KEY, "the stored one is damaged")
        return cls(robot, parse_spec(stored["sensor"], SensorSpec, source), (*map(str, channels),))


def require_pads(hand: HandSpec, source: str | Path) -> None:
    """Refuse a gripper without fingers, for all that needs tactile frames."""
    if hand.adhesion:
        cause = (
            f"{hand.name} has no tactile pads, which this needs; a gripper without fingers works "
            "with run, sweep, grasp, compare-hands, pick, figures and export"
        )
        raise InputError(source, None, cause)


@cache
def reference_rig() -> RigSpec:
    """The UR10, the Shadow Hand and five BioTac SPs."""
    return RigSpec(reference_robot(), load_sensor())
