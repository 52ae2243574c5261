"""The `robot.*` settings of a gripper without fingers, and what follows from them."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from slip_control.errors import InputError
from slip_control.robot.adhesion_spec import AdhesionSpec, Suction
from slip_control.robot.hand_spec import HandSpec
from slip_control.yaml_file import first_error

SETTINGS = {
    "face_diameter_m": "suction, magnetic and electroadhesive",
    "tool_length_m": "suction, magnetic and electroadhesive",
    "vacuum_pa": "suction",
    "magnet_force_n": "magnetic",
    "voltage_v": "electroadhesive",
}
"""Each with the shipped hands that have it."""
_FIELDS = {
    "face_diameter_m": "diameter_m",
    "tool_length_m": "face_m",
    "vacuum_pa": "vacuum_pa",
    "magnet_force_n": "force_n",
    "voltage_v": "voltage_v",
}
_STIFFNESS_POWERS = {
    "lateral_n_m": 1,
    "axial_n_m": 1,
    "coupling_n_rad": 2,
    "bending_nm_rad": 3,
    "torsion_nm_rad": 3,
}
"""How each grows with the size of a cup of the same shape and rubber."""


def with_adhesion_settings(hand: HandSpec, changes: Mapping[str, Any]) -> HandSpec:
    """The hand with those of `SETTINGS` changed. Our own model is drawn to fit."""
    for name in changes:
        if not hasattr(hand.adhesion, _FIELDS[name]):
            cause = f"is a setting of {SETTINGS[name]}, not of {hand.name}"
            raise InputError(f"robot.{name}", None, cause)
    if hand.adhesion is None:
        return hand
    if "tool_length_m" in changes and not hand.model.is_ours:
        cause = f"resizes only our own model; change {hand.model.file} and adhesion.face_m"
        raise InputError("robot.tool_length_m", None, cause)
    adhesion = _changed(hand.adhesion, changes)
    x, y, z = hand.grasp.object_position_m
    z = round(z + adhesion.face_m[2] - hand.adhesion.face_m[2], 9)
    grasp = hand.grasp.model_copy(update={"object_position_m": (x, y, z)})
    model = hand.model
    if model.is_ours:
        sizes = {"diameter_m": adhesion.diameter_m, "length_m": adhesion.face_m[2]}
        model = model.model_copy(update={"arguments": model.arguments | sizes})
    return hand.model_copy(update={"adhesion": adhesion, "grasp": grasp, "model": model})


def _changed(adhesion: AdhesionSpec, changes: Mapping[str, Any]) -> AdhesionSpec:
    fields = adhesion.model_dump() | {_FIELDS[name]: value for name, value in changes.items()}
    if "tool_length_m" in changes:
        fields["face_m"] = (*adhesion.face_m[:2], changes["tool_length_m"])
    if isinstance(adhesion, Suction):
        scale = fields["diameter_m"] / adhesion.diameter_m
        for name, power in _STIFFNESS_POWERS.items():
            fields["stiffness"][name] *= scale**power
        for name in ("lip_travel_m", "damping_n_s_m"):
            fields[name] *= scale
        for name in ("extension_m", "stiffness_n_m", "damping_n_s_m"):
            fields["release"][name] *= scale
    try:
        return type(adhesion).model_validate(fields)
    except ValidationError as error:
        raise first_error(error, ", ".join(f"robot.{name}" for name in changes)) from error
