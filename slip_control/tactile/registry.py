"""Finds a sensor's file and its class from the setting `robot.sensor`."""

import inspect
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from slip_control.errors import InputError
from slip_control.plugins import PluginKind
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import reference_robot
from slip_control.robot.settings import DEFAULT_SENSOR
from slip_control.tactile.calibration import SIMULATED, Calibration, load_calibration
from slip_control.tactile.sensor import Sensor, SensorSetup
from slip_control.tactile.sensor_check import check_names, check_sensor
from slip_control.tactile.sensor_spec import SensorSpec
from slip_control.yaml_file import load_spec, parse_spec, shipped_names

SENSOR_PLUGINS = PluginKind("sensor", "slip_control.sensors", "robot.sensor")
DRIVERS = {
    "biotac": "slip_control.tactile.biotac.sensor:BioTac",
    "force_torque": "slip_control.tactile.force_torque:ForceTorque",
    "taxels": "slip_control.tactile.taxels.sensor:TaxelGrid",
}


def names_a_file(name: str) -> bool:
    """Whether that value of `robot.sensor` is a path, and not a shipped name or a class."""
    return name not in shipped_names("sensors") and not SENSOR_PLUGINS.knows(name)


def load_sensor(name: str | Path = DEFAULT_SENSOR, rate_hz: float | None = None) -> SensorSpec:
    """A shipped sensor, a sensor file, or the default tuning around a user's class."""
    if name in shipped_names("sensors"):
        spec = _shipped(str(name))
    elif names_a_file(str(name)):
        spec = load_spec("sensors", name, SensorSpec)
    else:
        stated = {"name": name, "driver": name, "rate_hz": sensor_class(str(name)).rate_hz}
        spec = parse_spec(stated, SensorSpec, name)
    return spec if rate_hz is None else spec.model_copy(update={"rate_hz": rate_hz})


def sensor_class(driver: str) -> type[Sensor]:
    """One of ours, or a user's. A user's must have been named by the user, not by a recording."""
    if driver in DRIVERS:
        return resolve_name(DRIVERS[driver])
    if not SENSOR_PLUGINS.knows(driver):
        known = ", ".join(SENSOR_PLUGINS.names(DRIVERS))
        cause = f"{driver!r} is not known; choose from {known}, or module:Class"
        raise InputError("robot.sensor", "driver", cause)
    kind = SENSOR_PLUGINS.load(driver)
    if not issubclass(kind, Sensor) or inspect.isabstract(kind):
        cause = f"{driver} must derive from slip_control.ChannelSensor, and have a `forces` method"
        raise InputError("robot.sensor", None, cause)
    return kind


def sensor_channels(spec: SensorSpec) -> tuple[str, ...]:
    """The columns of its frames. A user's class is imported, and its names are checked."""
    kind = sensor_class(spec.driver)
    if spec.driver not in DRIVERS:
        check_names(kind, spec)
    return kind.channels_of(spec)


def set_up_sensor(
    spec: SensorSpec | None = None,
    hand: HandSpec | None = None,
    calibration: Calibration | str = SIMULATED,
) -> SensorSetup:
    """By default, the simulator's BioTac SPs on the reference hand."""
    spec = spec or load_sensor()
    hand = hand or reference_robot().hand
    if not isinstance(calibration, Calibration):
        calibration = load_calibration(calibration, hand.pad_names)
    calibration.require_kind(spec.name, is_biotac=spec.driver == "biotac")
    setup = SensorSetup(sensor_class(spec.driver), spec, hand, calibration)
    if spec.driver not in DRIVERS:
        check_sensor(setup)
    return setup


@cache
def _shipped(name: str) -> SensorSpec:
    return load_spec("sensors", name, SensorSpec)
