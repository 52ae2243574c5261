"""Reads the OBJECT of `slip-control grasp`: a mesh, a URDF, a primitive or a scenario."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.handling.grasping.loads import CARRY, Changes, pours
from slip_control.sim import generated, urdf_object
from slip_control.sim.mesh_file import SUFFIXES, UNITS_M, object_name
from slip_control.trials.scenario import (
    DEFAULT,
    Scenario,
    load_scenario,
    parse_overrides,
    shipped_scenarios,
)

_NO_FUNNEL = {"lab.funnel": False}
AS_IT_IS = {"task.name": CARRY, "task.contents_kg": 0.0, "pour.total_kg": 0.0} | _NO_FUNNEL
"""The settings of an object that is only carried, with nothing in it."""
_MASS = "object.mass_kg"
_FILES = (*SUFFIXES, urdf_object.SUFFIX)
PRIMITIVES = {
    "box": ("depth_m", "diameter_m", "height_m"),
    "cylinder": ("diameter_m", "height_m"),
    "sphere": ("diameter_m",),
    "cone": ("diameter_m", "height_m", "top_diameter_m"),
    "capsule": ("diameter_m", "height_m"),
    "ellipsoid": ("depth_m", "diameter_m", "height_m"),
}
"""The sizes that each takes. A cone's last may be left out."""
_DEFAULT_SIZES = {
    "box": "0.06,0.06,0.1",
    "cylinder": "0.07,0.12",
    "sphere": "0.07",
    "cone": "0.08,0.14",
    "capsule": "0.05,0.14",
    "ellipsoid": "0.06,0.06,0.09",
}


def object_scenario(text: str, overrides: Iterable[str] = ()) -> Scenario:
    """A scenario as it is; anything else with `rigid_cup`'s mass, friction and pour.

    But an object with a mass of its own, from `overrides` or its URDF, is filled only if it is a
    vessel or they ask for that. Otherwise it is carried as it is. So is any solid object that a
    gripper without fingers takes.

    Unless `overrides` say otherwise the digits close equally, which the grasps are fitted for. The
    optimised split takes the object for an upright cylinder, and would squeeze a ball out.
    """
    overrides = ["grip.split=equal", *overrides]
    path = Path(text)
    changes = parse_overrides(overrides)
    if (own := shape_settings(text)) is None:
        if text in shipped_scenarios() or path.suffix.lower() in (".yaml", ".yml", ".json"):
            return load_scenario(text, overrides, any_grasp=True)
        cause = (
            f"is not a mesh ({', '.join(SUFFIXES)}), a URDF, a scenario (.yaml, "
            f"{', '.join(shipped_scenarios())}) or a primitive such as box:{_DEFAULT_SIZES['box']} "
            f"({', '.join(PRIMITIVES)})"
        )
        raise InputError(text, None, cause)
    base = load_scenario(DEFAULT, any_grasp=True)
    try:
        scenario = base.with_settings(own | changes, text)
    except InputError as error:
        if error.field == "object.mesh" and isinstance(error.__cause__, InputError):
            raise error.__cause__ from None  # It names the file already.
        raise
    shape = scenario.object.geometry()
    if shape.mass_kg and _MASS not in changes:
        scenario = scenario.with_settings({_MASS: round(shape.mass_kg, 6)}, text)
    is_cup = own.get("object.shape") == "cylinder"
    unfilled = shape.mass_kg or _MASS in changes or scenario.robot.load().hand.adhesion
    solid = unfilled and not (shape.is_vessel or is_cup)
    if solid and not ("task.name" in changes and pours(scenario)) and not asks_for_a_pour(changes):
        return scenario.with_settings(AS_IT_IS | changes, text)
    return scenario if pours(scenario) else scenario.with_settings(_NO_FUNNEL | changes, text)


def shape_settings(text: str) -> dict[str, Any] | None:
    """The name and the settings of a mesh, a URDF, a generated part or a primitive; else None."""
    path = Path(text)
    kind, colon, sizes = text.partition(":")
    kind = kind.strip().lower().replace("ball", "sphere")
    if path.suffix.lower() in _FILES:
        return {"name": object_name(path), "object.mesh": text}
    if generated.is_generated(text):
        number = generated.number_of(text)
        own = {"object.mesh": text, "object.friction": generated.friction_of(number)}
        return {"name": generated.name_of(number), **own}
    if kind in PRIMITIVES and not path.is_file():
        return {"name": kind, **_primitive(text, kind, sizes if colon else _DEFAULT_SIZES[kind])}
    return None


def without_mass(text: str) -> tuple[str, str | None]:
    """The object and the mass of `mug.stl=0.12`. A file's name may itself hold a `=`."""
    target, _, mass = text.rpartition("=")
    return (target, mass) if target and not os.path.exists(text) else (text, None)  # noqa: PTH110 (it never raises)


def asks_for_a_pour(changes: Changes) -> bool:
    return any(key.startswith("pour") for key in changes)


def _primitive(text: str, kind: str, sizes: str) -> dict[str, Any]:
    names = PRIMITIVES[kind]
    words = [word for word in re.split(r"[,;x×*\s]+", sizes.lower()) if word]
    match = re.fullmatch(r"(.*?)(mm|cm|m|in)?", " ".join(words))
    assert match
    try:
        values = [float(word) * UNITS_M[match[2] or "m"] for word in match[1].split()]
    except ValueError:
        values = []
    if len(values) not in (len(names), len(names) - (kind == "cone")):
        meaning = ", ".join(name.removesuffix("_m").replace("_", " ") for name in names)
        meaning = meaning.replace("depth, diameter", "depth, width")
        raise InputError(
            text, None, f"a {kind} takes {meaning}, as in {kind}:{_DEFAULT_SIZES[kind]}"
        )
    if not match[2] and min(values[:2]) >= 1:
        raise InputError(text, None, f"sizes are in metres, unless they end in a unit: {text}mm")
    sized = {f"object.{name}": round(size, 9) for name, size in zip(names, values, strict=False)}
    return {"object.shape": kind, **sized}
