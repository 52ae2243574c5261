"""Where a result or a recording came from: its object, robot, sensor, files and software."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from slip_control.recordings.rig import WRIST_SENSOR, RigSpec, reference_rig
from slip_control.robot.arm_spec import ArmSpec, load_arm
from slip_control.robot.hand_spec import HandSpec, load_hand
from slip_control.robot.settings import RobotSettings
from slip_control.software import file_digest, software
from slip_control.tactile.biotac.frame import SP_ELECTRODES
from slip_control.tactile.registry import load_sensor
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.yaml_file import shipped_names

MUJOCO, REAL = "mujoco", "real"


class Provenance(BaseModel):
    """The origin of a result or a recording.

    The settings and the seed are stored beside this. None stands for not known. It holds no
    date, so that a repeated trial gives the same file.

    Attributes:
        backend: `mujoco`, or `real` when the frames came from a hand's driver.
        fingertips: The calibration's name or serial number for the sensor on each finger.
        files: The SHA-256 of each file that a setting names, by the setting's key.
    """

    backend: str | None = None
    object: str | None = None
    robot: str | None = None
    sensor: str | None = None
    fingertips: dict[str, str] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)
    software: dict[str, str] = Field(default_factory=dict)


def provenance_of(
    settings: Mapping[str, Any],
    backend: str | None,
    fingertips: Mapping[str, str] | None = None,
    electrodes: int = SP_ELECTRODES,
    rig: RigSpec | None = None,
) -> Provenance:
    """For what is being made now. `settings` is from `Scenario.as_dict`, or empty."""
    flat, rig = dotted(settings), rig or reference_rig()
    sensor = (rig.sensor.title or rig.sensor.name) if electrodes == SP_ELECTRODES else "BioTac"
    return Provenance(
        backend=backend,
        **equipment(flat, rig) | {"sensor": sensor},
        fingertips={} if rig.channels else dict(fingertips or {}),
        files={key: digest for key, path in named_files(flat) if (digest := file_digest(path))},
        software=software(),
    )


def equipment(flat: Mapping[str, Any], rig: RigSpec | None = None) -> dict[str, Any]:
    """The object, robot and sensor that dotted settings describe."""
    if not flat:
        return {}
    shape = flat.get("object.shape", "cylinder")
    primitive = flat.get("object.look") if shape == "cylinder" else shape
    other_gripper = any(key.startswith("gripper.digits.") for key in flat)
    if rig:
        arm, hand, sensor = (_title(one) for one in (rig.robot.arm, rig.robot.hand, rig.sensor))
    else:
        arm, hand, sensor = (_named_title(flat, part) for part in ("arm", "hand", "sensor"))
        if flat.get("robot.hand") in _shipped_without_fingers():
            sensor = WRIST_SENSOR.title
    ours = f"{arm} + {'another gripper' if other_gripper else hand}"
    return {
        "object": Path(flat.get("object.mesh") or "").name or primitive,
        "robot": Path(flat.get("lab.robot") or "").name or ours,
        "sensor": sensor,
    }


def _title(spec: ArmSpec | HandSpec | SensorSpec) -> str:
    return spec.title or spec.name


def _named_title(flat: Mapping[str, Any], part: str) -> str:
    """Of a shipped part. A user's is called by its file's name, and is not opened."""
    name = str(flat.get(f"robot.{part}") or getattr(RobotSettings(), part))
    return _shipped_titles(part).get(name, Path(name).stem)


@cache
def _shipped_titles(part: str) -> dict[str, str]:
    load: Any = {"arm": load_arm, "hand": load_hand, "sensor": load_sensor}[part]
    return {name: _title(load(name)) for name in shipped_names(f"{part}s")}


@cache
def _shipped_without_fingers() -> list[str]:
    return [name for name in shipped_names("hands") if load_hand(name).adhesion]


def named_files(flat: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The key and path of each dotted setting that names a file."""
    return [
        (key, value)
        for key, value in flat.items()
        if key != "name" and isinstance(value, str) and _is_file(value)
    ]


def dotted(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` as `{"a.b": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        inner = isinstance(value, Mapping)
        flat |= dotted(value, f"{prefix}{key}.") if inner else {f"{prefix}{key}": value}
    return flat


def _is_file(text: str) -> bool:
    """A bare word is a shipped name, such as `control`, whatever the working directory holds."""
    try:
        return ("/" in text or "." in text) and Path(text).is_file()
    except OSError:
        return False
