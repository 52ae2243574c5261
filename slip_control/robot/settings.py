"""Which hand, arm and sensor a scenario uses, and what the user's ROS system calls them."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from slip_control.errors import InputError
from slip_control.limits import SENSOR_RATE
from slip_control.robot.adhesion_design import SETTINGS as ADHESION
from slip_control.robot.adhesion_spec import FaceDiameter, MagnetForce, ToolLength, Vacuum, Voltage
from slip_control.robot.arm_spec import DEFAULT_ARM
from slip_control.robot.assembly import assemble, read_arm, read_hand
from slip_control.robot.hand_spec import (
    DEFAULT_HAND,
    ClosingForce,
    FingerShape,
    Mount,
    PadMaterial,
    Stroke,
    Vector,
)
from slip_control.robot.renaming import (
    rename_model,
    renamed_arm,
    renamed_hand,
    renamer,
    require_known,
)
from slip_control.robot.robot import Robot, load_robot
from slip_control.robot.user_description import carrying_arm
from slip_control.robot.vendor_file import read_robot
from slip_control.settings import Settings

DEFAULT_SENSOR = "biotac_sp"
NAMING = ("prefix", "arm_prefix", "rename", "description")
MOUNTING = ("mount_xyz_m", "mount_rpy_rad")
"""The settings that change the robot's names, and those that move the hand on the arm."""
DESIGN = ("finger_shape", "stroke_m", "closing_force_n", "pad_material")
_PREFIX = r"^[\w/-]*$"
_Name = Annotated[str, Field(pattern=r"^[\w/-]+$")]


class RobotSettings(Settings):
    """The `robot.*` settings."""

    hand: str = DEFAULT_HAND
    """`shadow`, `parallel_jaw`, `three_finger`, another that `slip-control list` names, or a hand
    file."""
    arm: str = DEFAULT_ARM
    """`ur10`, `floating`, `franka`, or an arm file."""
    model_path: str = ""
    """A folder in which to find vendors' descriptions that ROS does not know."""
    finger_shape: FingerShape | None = None
    """Of `parallel_jaw` and `three_finger`, as are the next three. By default, `flat`."""
    stroke_m: Stroke | None = None
    """How far each jaw moves: 0.015 to 0.1, and 0.055 by default."""
    closing_force_n: ClosingForce | None = None
    """The most with which each jaw can press: 1 to 500, and 50 by default."""
    pad_material: PadMaterial | None = None
    """It sets the pads' stiffness, and scales `object.friction`. By default, `silicone`."""
    face_diameter_m: FaceDiameter | None = None
    """Of the cup, the magnet or the pad of a gripper without fingers: 0.005 to 0.2. By default,
    0.03, and 0.05 for `electroadhesive`. A cup's bellows and lip are scaled with it."""
    tool_length_m: ToolLength | None = None
    """From the flange to the face of such a gripper: 0.1 to 0.5, and 0.25 by default."""
    vacuum_pa: Vacuum | None = None
    """Of `suction` at full drive, below the air around it: 5000 to 95000, and 60000 by default."""
    magnet_force_n: MagnetForce | None = None
    """Of `magnetic` with its whole face on steel: 1 to 2000, and 40 by default."""
    voltage_v: Voltage | None = None
    """Of `electroadhesive` at full drive: 100 to 10000, and 3000 by default."""
    sensor: str = DEFAULT_SENSOR
    """What every pad carries: `biotac_sp`, `biotac`, `uskin`, `papillarray`, `force_torque`, a
    sensor file, or `module:Class`."""
    sensor_rate_hz: float | None = Field(None, ge=SENSOR_RATE.least, le=SENSOR_RATE.most)
    """Frames a second, in place of the rate that the sensor's file states."""
    sensor_columns: str = ""
    """For a table whose columns are not recognised: a column map, as a file or in braces."""
    sensor_topics: dict[str, str] = Field(default_factory=dict)
    """Where the sensor's driver publishes each pad, in place of the sensor file's `ros.pads`, as
    in `{left: /hub_0/sensor_1}`. Add `#` and a sensor's number or name if a message has several."""
    prefix: str = Field("", pattern=_PREFIX)
    """Goes before the name of every joint and link but `world`."""
    arm_prefix: str | None = Field(None, pattern=_PREFIX)
    """The same for the arm alone, where it differs."""
    rename: dict[str, _Name] = Field(default_factory=dict)
    """Whole names for single joints and links, as in `{jaw_left_joint: finger_joint}`."""
    description: str = ""
    """A URDF or xacro of your whole robot. The arm and the hand's place on it are then read from
    there, in place of `robot.arm` and `robot.mount_*`. The simulator leaves it out."""
    mount_xyz_m: Vector = (0.0, 0.0, 0.0)
    """For an adapter plate: how far it moves the hand, in the flange's axes. `[0.015, 0, 0]` is a
    plate 15 mm thick."""
    mount_rpy_rad: Vector = (0.0, 0.0, 0.0)
    """How the plate turns the hand. The first angle is about the flange's own axis."""
    mount_kg: float = Field(0.0, ge=0, le=10)
    """The plate's mass, for the arm's payload."""

    def load(self) -> Robot:
        """The arm with the hand on it."""
        design = {name: getattr(self, name) for name in self.changed((*DESIGN, *ADHESION))}
        plain = load_robot(self.hand, self.arm, self.model_path, **design)
        if not self.changed(NAMING + MOUNTING):
            return plain
        file = Path(self.description)
        if self.description and not os.path.isfile(file):  # noqa: PTH113 (it never raises)
            cause = "no such file, or it cannot be read"
            raise InputError("robot.description", None, f"{file}: {cause}")
        edition = file.stat().st_mtime_ns if self.description else 0
        return _adapted(plain, self.model_dump_json(), edition)

    def changed(self, names: tuple[str, ...]) -> list[str]:
        """Those of the settings that differ from their defaults."""
        return [name for name in names if getattr(self, name) != getattr(_DEFAULTS, name)]


_DEFAULTS = RobotSettings()


@lru_cache(maxsize=16)
def _adapted(plain: Robot, as_json: str, _edition: int) -> Robot:
    """The robot of those files, renamed and remounted."""
    settings = RobotSettings.model_validate_json(as_json)
    arm_model, hand_model = read_arm(plain.arm), read_hand(plain.hand)
    require_known(settings.rename, arm_model, hand_model)
    rename = renamer(settings.prefix, settings.rename)
    hand = renamed_hand(plain.hand, rename)
    rename_model(hand_model, rename)
    if settings.description:
        file = Path(settings.description)
        theirs = read_robot(file, "", settings.model_path)
        arm, arm_model, mount = carrying_arm(theirs, file, hand, hand_model)
    else:
        prefix = settings.prefix if settings.arm_prefix is None else settings.arm_prefix
        rename = renamer(prefix, settings.rename)
        arm = renamed_arm(plain.arm, rename)
        rename_model(arm_model, rename)
        mount = hand.mount.on(Mount(xyz_m=settings.mount_xyz_m, rpy_rad=settings.mount_rpy_rad))
    hand = hand.model_copy(update={"mount": mount})
    return Robot(arm, hand, assemble(arm, hand, (arm_model, hand_model)))
