"""The message class of a sensor's driver, from the package that the user has installed."""

import importlib
import importlib.util
import re
from pathlib import Path

from slip_control.errors import InputError
from slip_control.recordings.drivers.messages import kind_of
from slip_control.tactile.sensor_spec import SensorSpec

_TYPE = re.compile(r"([a-z][a-z0-9_]*)(?:/msg)?/([A-Z][A-Za-z0-9]*)")


def driver_type(sensor: SensorSpec) -> type:
    """Raises `InputError`, with the remedy after a semicolon."""
    stated = sensor.ros.type
    if not stated:
        cause = "is needed; name the type of its driver's messages in the sensor file"
        raise InputError(sensor.name, "ros.type", cause)
    if not (named := _TYPE.fullmatch(stated)) or kind_of(stated) is None:
        cause = f"{stated} is no tactile message that we read; see docs/drivers.md"
        raise InputError(sensor.name, "ros.type", cause)
    package, name = named.groups()
    way = "install its driver and source that workspace, or correct ros.type in the sensor file"
    if not _has_messages(package):
        raise InputError(sensor.name, None, f"the message package {package} is missing; {way}")
    try:
        kind: type = getattr(importlib.import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError) as error:
        raise InputError(sensor.name, None, f"{package} has no message {name}; {way}") from error
    return kind


def type_name(kind: type) -> str:
    """As the ROS graph spells it."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def _has_messages(package: str) -> bool:
    """Without importing it, since the name may have come over the network."""
    found = importlib.util.find_spec(package)
    folders = found.submodule_search_locations if found else None
    return any(Path(folder, "msg").is_dir() for folder in folders or ())
