"""A scenario: every setting of one trial, from a YAML file and `--set` overrides."""

import difflib
import os
import shlex
from collections.abc import Iterable, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, Field, ValidationError
from pydantic.fields import FieldInfo

from slip_control.detection.factory import DetectorSettings
from slip_control.detection.template import SHIPPED
from slip_control.errors import InputError
from slip_control.grip.gripper import GripperSettings
from slip_control.grip.settings import GripSettings
from slip_control.resources import resource
from slip_control.robot.lab import GraspSettings
from slip_control.sim.checks import check_robot, measured_object
from slip_control.sim.simulator import SimSettings
from slip_control.stored import check_version, read_text
from slip_control.tactile.biotac.calibration import NONE, SIMULATED
from slip_control.trials.task import DisturbanceSettings

VERSION = 1
DEFAULT = "rigid_cup"
_FILES = {
    "detector.model": tuple(SHIPPED),
    "grip.calibration": (SIMULATED, NONE),
    "object.mesh": ("",),
    "lab.robot": ("",),
}
"""The settings that name a file, each with the values that do not."""
_SIZES = ("diameter_m", "height_m", "depth_m")


class Scenario(SimSettings):
    """The defaults are those of `rigid_cup`."""

    name: str = DEFAULT
    disturbance: DisturbanceSettings = Field(default_factory=DisturbanceSettings)
    detector: DetectorSettings = Field(default_factory=DetectorSettings)
    grip: GripSettings = Field(default_factory=GripSettings)
    gripper: GripperSettings = Field(default_factory=GripperSettings)

    def with_settings(self, changes: Mapping[str, Any], source: str = "--set") -> "Scenario":
        """A copy with some settings changed, by their dotted keys. Errors name `source`."""
        changed = self._changed(changes, source)
        if (changed.object, changed.lab) == (self.object, self.lab):
            return changed
        return changed._checked(source, self)

    def _checked(self, source: str, before: "Scenario") -> "Scenario":
        """With the object measured, once its mesh and the robot's file have proved readable."""
        held = measured_object(self.object, self.grasp, source)
        check_robot(self.lab)
        for name in _SIZES if held.shape in ("mesh", "sphere") else ():
            asked, was, found = (getattr(of, name) for of in (self.object, before.object, held))
            if asked not in (was, found):
                way = "mesh_scale" if held.mesh else "diameter_m"
                cause = f"follows from the {held.shape}; resize it with object.{way}"
                raise InputError(source, f"object.{name}", cause)
        return self.model_copy(update={"object": held})

    def _changed(self, changes: Mapping[str, Any], source: str) -> "Scenario":
        """Opens no file."""
        content = self.model_dump()
        for key, value in changes.items():
            _assign(content, key, value, source)
        try:
            return Scenario.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
            if first["type"] != "value_error":
                cause += f", not {first['input']!r}"
            raise InputError(source, ".".join(map(str, first["loc"])), cause) from error

    def as_simulated(self) -> tuple["Scenario", list[str]]:
        """Without the settings that the simulator cannot follow, and a warning for each."""
        if not self.gripper.digits:
            return self, []
        warning = "gripper.digits describes a real gripper and has no model, so it was left out"
        return self.model_copy(update={"gripper": GripperSettings()}), [warning]

    def with_absolute_paths(self) -> "Scenario":
        """A copy that names the same files from any working directory."""
        files = {key: str(Path(name).resolve()) for key, name in self.files().items()}
        return self._changed(files, self.name)

    def files(self) -> dict[str, str]:
        """The files that it names, by their settings' keys."""
        named = {key: attrgetter(key)(self) for key in _FILES}
        return {key: name for key, name in named.items() if name not in _FILES[key]}

    def as_dict(self) -> dict[str, Any]:
        """As a scenario file holds it."""
        return {"version": VERSION, **self.model_dump(mode="json")}


def setting_fields() -> dict[str, FieldInfo]:
    """Every setting by its dotted key."""
    return {
        f"{section}.{name}": field
        for section, group in Scenario.model_fields.items()
        if isinstance(group.annotation, type) and issubclass(group.annotation, BaseModel)
        for name, field in group.annotation.model_fields.items()
    }


def shipped_scenarios() -> list[str]:
    return sorted(path.stem for path in resource("config", "scenarios").glob("*.yaml"))


def load_scenario(
    name: str | Path = DEFAULT, overrides: Iterable[str] = (), *, any_grasp: bool = False
) -> Scenario:
    """A shipped scenario or a YAML file, changed by `KEY=VALUE` texts.

    Args:
        any_grasp: Leave its grasp out, for a caller that will find one.
    """
    path = Path(name)
    if name in shipped_scenarios():
        path = resource("config", "scenarios", f"{name}.yaml")
    elif not path.exists():
        cause = f"no such file; the shipped scenarios are {', '.join(shipped_scenarios())}"
        raise InputError(name, None, cause)
    content = parse_yaml(read_text(path), path, None)
    if not isinstance(content, dict):
        raise InputError(path, None, "must hold settings, such as `object: {mass_kg: 0.05}`")
    scenario = scenario_from_dict({"name": path.stem} | content, str(path))
    # A file's paths start from the file.
    files = {
        key: str(path.parent / os.path.expanduser(name))  # noqa: PTH111 (it never raises)
        for key, name in scenario.files().items()
    }
    scenario = scenario._changed(files, str(path))
    if any_grasp:
        scenario = scenario.model_copy(update={"grasp": GraspSettings(object_position_m=(0, 0, 0))})
    changes = dict(map(parse_override, overrides))
    source = "--set" if any(key.startswith("object") for key in changes) else str(path)
    return scenario._changed(changes, "--set")._checked(source, scenario)


def scenario_from_dict(content: Mapping[str, Any], source: str) -> Scenario:
    """The inverse of `Scenario.as_dict`. Settings that are left out take their defaults.

    It opens none of the files that they name, so a recording can be read without them.
    """
    settings = dict(content)
    check_version(source, settings.pop("version", VERSION), VERSION)
    return Scenario()._changed(settings, source)


def split_overrides(text: str) -> list[str]:
    """`KEY=VALUE` words, quoted as in a shell."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError("set", text, str(error)) from error


def parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    key = key.strip()
    if not equals or not key or not value.strip():
        raise InputError("--set", text, "must be KEY=VALUE, such as grip.enabled=false")
    field = setting_fields().get(key)
    if field is not None and field.annotation is str:
        return key, value.strip()
    return key, parse_yaml(value, "--set", key)


def _assign(content: dict[str, Any], key: Any, value: Any, source: str) -> None:
    fields = setting_fields()
    section, _, rest = str(key).partition(".")
    name, _, entry = rest.partition(".")
    if key == "name":
        content["name"] = str(value)
    elif key in content:
        if not isinstance(value, dict | None):
            known = ", ".join(full for full in fields if full.startswith(f"{key}."))
            raise InputError(source, key, f"is a group of settings, not a value; it has {known}")
        for inner, inner_value in (value or {}).items():
            _assign(content, f"{key}.{inner}", inner_value, source)
    elif key in fields:
        content[section][name] = value
    elif f"{section}.{name}" in fields and isinstance(content[section][name], dict):
        content[section][name][entry] = value
    else:
        close = difflib.get_close_matches(str(key).lower(), fields, n=1, cutoff=0.6)
        choices = [full for full in fields if full.startswith(f"{section}.")] or list(content)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
        raise InputError(source, str(key), f"unknown setting; {hint}")


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, source: str | Path, field: str | None) -> Any:
    try:
        return yaml.load(text.replace("\u00a0", " ").expandtabs(2), _Loader)
    except Exception as error:  # On a wrong tag, such as `!!bool 3`, PyYAML raises anything.
        mark = getattr(error, "problem_mark", None)
        where = field or (f"line {mark.line + 1}" if mark else None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(source, where, f"is not valid YAML: {problem}") from error
