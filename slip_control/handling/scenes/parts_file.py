"""Reads the MESH arguments of `images` and `pick`: meshes, primitives, and files that list them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from slip_control.errors import InputError
from slip_control.handling.grasping.target import PRIMITIVES, shape_settings, without_mass
from slip_control.handling.scenes.cell_scenario import CellScenario
from slip_control.handling.scenes.look import Look
from slip_control.handling.scenes.parts import Part, measured
from slip_control.handling.scenes.settings import PartSettings
from slip_control.limits import PART_KINDS
from slip_control.settings import Settings
from slip_control.sim import generated
from slip_control.sim.checks import tell
from slip_control.sim.mesh_file import SUFFIXES
from slip_control.yaml_file import first_error, parse_spec, parse_yaml, read_yaml

_LISTS = (".yaml", ".yml", ".json")
_RANGE = re.compile(rf"{generated.PREFIX}([0-9]{{1,12}})-([0-9]{{1,12}})", re.IGNORECASE)
_OF_ONE_PART = ("shape", "mesh", "diameter_m", "height_m", "depth_m", "top_diameter_m")
_NOT_ITS_SHAPE = "cannot be set here; a part's shape comes from its mesh, or as box:60,40,20mm"


class PartEntry(Settings):
    """One part of a parts file."""

    mesh: str = Field(min_length=1)
    """As a MESH argument. A relative path starts from the file's folder."""
    name: str | int | None = None
    """By default, its file's."""
    frequency: float = Field(1.0, gt=0)
    """How common it is, beside the others."""
    object: dict[str, Any] | None = None
    """Any `object.*` setting, without that prefix."""
    look: Look = Field(default_factory=Look)


class PartsFile(Settings):
    """A list of parts."""

    format: Literal["slip_control.parts"] = "slip_control.parts"
    version: int = 1
    parts: list[PartEntry] = Field(min_length=1)


def load_parts(texts: Iterable[str], scenario: CellScenario) -> list[Part]:
    """The parts that the MESH arguments name, in order, each with a name of its own.

    A setting comes from the first of these that has it: the `=KG` of the argument, the scenario
    (`--set object.*`), the parts file, the part itself (a URDF's mass), and the default.
    """
    shared = scenario.for_all_parts()
    for name in (name for name in _OF_ONE_PART if name in shared):
        raise InputError("--set", f"object.{name}", _NOT_ITS_SHAPE)
    parts: dict[str, Part] = {}
    for text in texts:
        listed = Path(text).suffix.lower() in _LISTS
        for part in _listed(Path(text), shared) if listed else _named(text, {}, shared):
            numbered = (f"{part.name}_{number}" for number in count(len(parts) + 1))
            free = (name for name in numbered if name not in parts)
            name = next(free) if part.name in parts else part.name
            parts[name] = replace(part, name=name)
            PART_KINDS.check(len(parts), text)
    if not parts:
        raise InputError("MESH", None, "name at least one part")
    return list(parts.values())


def _listed(path: Path, shared: Mapping[str, Any]) -> Iterator[Part]:
    content = read_yaml(path)
    if not isinstance(content, dict) or "parts" not in content:
        cause = "must hold a list of parts, such as `parts: [{mesh: mug.stl}]`"
        raise InputError(path, None, cause)
    for index, entry in enumerate(parse_spec(content, PartsFile, path).parts):
        own = entry.object or {}
        if Path(entry.mesh).suffix.lower() in _LISTS:
            raise InputError(path, f"parts.{index}.mesh", "a parts file cannot list another")
        for name in (name for name in _OF_ONE_PART if name in own):
            raise InputError(path, f"parts.{index}.object.{name}", _NOT_ITS_SHAPE)
        try:
            PartSettings.model_validate(own)
        except ValidationError as error:
            fault = first_error(error, path)
            raise InputError(path, f"parts.{index}.object.{fault.field}", fault.cause) from error
        try:
            parts = list(_named(entry.mesh, own, shared, path.parent))
        except InputError as error:
            raise InputError(path, f"parts.{index}.mesh", str(error)) from error
        for part in parts:
            name = part.name if entry.name in (None, "") else str(entry.name)
            yield Part(name, part.object, entry.look.from_folder(path.parent), entry.frequency)


def _named(
    text: str, own: Mapping[str, Any], shared: Mapping[str, Any], folder: Path = Path()
) -> Iterator[Part]:
    """One part, or those of a range such as `generated:0-19`."""
    target, mass = without_mass(text)
    given = {**own, **shared}
    if mass is not None:
        given["mass_kg"] = parse_yaml(mass, text, "object.mass_kg")
    if not (span := _RANGE.fullmatch(target)):
        yield _part(target, given, folder)
        return
    first, last = sorted(map(int, span.groups()))
    PART_KINDS.check(last - first + 1, text)
    for number in range(first, last + 1):
        yield _part(f"{generated.PREFIX}{number}", given, folder)


def _part(text: str, given: Mapping[str, Any], folder: Path) -> Part:
    if (found := shape_settings(text)) is None:
        cause = (
            f"is not a mesh ({', '.join(SUFFIXES)}), a URDF, a parts file (.yaml), a generated "
            f"part such as {generated.PREFIX}17, or a primitive such as box:60,40,20mm "
            f"({', '.join(PRIMITIVES)})"
        )
        raise InputError(text, None, cause)
    own = {key.removeprefix("object."): value for key, value in found.items()}
    name = own.pop("name")
    if "mesh" in own and not generated.is_generated(text):
        own["mesh"] = os.path.abspath(folder / os.path.expanduser(text))  # noqa: PTH100, PTH111
    held = _checked(own | dict(given), text)
    if held.shape == "capsule" and held.height_m < held.diameter_m:
        raise InputError(text, None, "a capsule's height must be its diameter or more")
    shape = held.geometry()
    tell(name, shape.notes)
    if shape.mass_kg and "mass_kg" not in given:
        held = _checked(held.model_dump() | {"mass_kg": round(shape.mass_kg, 6)}, text)
    return Part(name, measured(held))


def _checked(settings: Mapping[str, Any], source: str) -> PartSettings:
    try:
        return PartSettings.model_validate(settings)
    except ValidationError as error:
        fault = first_error(error, source)
        raise InputError(source, f"object.{fault.field}", fault.cause) from error
