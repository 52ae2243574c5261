"""What the user says of a recording that carries no rig, and the rig that follows from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from slip_control.errors import InputError
from slip_control.limits import PADS
from slip_control.recordings.provenance import dotted
from slip_control.robot.robot import Robot, load_robot
from slip_control.robot.settings import RobotSettings
from slip_control.tactile.registry import load_sensor
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.yaml_file import first_error

STAND_IN = "unknown"
"""The name of the hand of a recording that has only pads."""
MOST_PADS = PADS.most


@dataclass(frozen=True)
class Choice:
    """The `robot.*` settings, of which only those that were given count."""

    settings: RobotSettings = field(default_factory=RobotSettings)

    @classmethod
    def of(cls, changes: Mapping[str, Any] | None) -> "Choice":
        """From settings by dotted key. Those of other groups are passed over."""
        given: dict[str, Any] = {}
        for key, value in dotted(dict(changes or {})).items():
            group, _, rest = key.partition(".")
            name, _, entry = rest.partition(".")
            if group == "robot" and name in RobotSettings.model_fields:
                value = str(value) if isinstance(value, Path) else value
                given[name] = given.get(name, {}) | {entry: value} if entry else value
        try:
            return cls(RobotSettings.model_validate(given))
        except ValidationError as error:
            cause = first_error(error, "--set")
            raise InputError("--set", f"robot.{cause.field}", cause.cause) from error

    @property
    def names_hand(self) -> bool:
        return "hand" in self.settings.model_fields_set

    def sensor(self) -> SensorSpec | None:
        named = "sensor" in self.settings.model_fields_set
        return load_sensor(self.settings.sensor) if named else None

    def names_other_sensor(self) -> bool:
        """Than a BioTac."""
        sensor = self.sensor()
        return sensor is not None and sensor.driver != "biotac"

    def robot_for(self, pads: Sequence[str], source: Path) -> tuple[Robot, list[int]]:
        """The robot, and the index on its hand of each of a recording's pads.

        They are matched by name, or else in order. With no hand named, they make up their own.
        """
        if len(pads) > MOST_PADS:
            raise InputError(source, None, f"has {len(pads)} pads; at most {MOST_PADS}")
        if not self.names_hand:
            return _stand_in(pads), list(range(len(pads)))
        robot = self.settings.load()
        ours = robot.hand.pad_names
        if set(pads) <= set(ours):
            return robot, [ours.index(pad) for pad in pads]
        if len(pads) == len(ours) and not set(pads) & set(ours):
            return robot, list(range(len(pads)))
        cause = (
            f"has the pads {', '.join(pads)}, but the hand {robot.hand.name} has "
            f"{', '.join(ours)}; leave out robot.hand, or name its pads in robot.sensor_columns "
            "(for a table) or robot.sensor_topics (for a bag)"
        )
        raise InputError(source, None, cause)


def pad_name(text: str) -> str:
    """A name that a pad may have, from a file's, a topic's or a sensor's number."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    return name if name[:1].isalpha() else f"pad{name}"


def _stand_in(pads: Sequence[str]) -> Robot:
    """Flat pads that take turns on the sides of a jaw, which no replay without joints moves."""
    jaw = load_robot("parallel_jaw", "floating")
    sides = [jaw.hand.pads[side[0]] for side in jaw.hand.sides.values()]
    own = tuple(
        sides[index % len(sides)].model_copy(
            update={"name": name, "title": "", "dome_radius_m": None}
        )
        for index, name in enumerate(pads)
    )
    hand = jaw.hand.model_copy(update={"name": STAND_IN, "title": "unknown hand", "pads": own})
    return Robot(jaw.arm, hand, jaw.urdf)
