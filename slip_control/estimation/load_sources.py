"""Where the loop's knowledge of the load comes from: shear, the timed pour, or nothing."""

import math
from collections.abc import Callable

from slip_control.estimation.load_reading import LoadCues as LoadCues
from slip_control.estimation.load_reading import LoadReading as LoadReading
from slip_control.estimation.load_reading import LoadSource as LoadSource
from slip_control.estimation.load_reading import NoLoad, PourLoad
from slip_control.estimation.shear_load import ShearLoad
from slip_control.plugins import PluginKind, describe
from slip_control.read_only import private_copy
from slip_control.tactile.sensor import SensorSetup

LOAD_PLUGINS = PluginKind("load source", "slip_control.load_sources", "grip.load_source")
_NOISE_N = 0.5


class GuardedLoadSource:
    """A user's load source, which works on copies, and whose failure reads as an unknown load."""

    def __init__(self, name: str, sensor: SensorSetup) -> None:
        self._name = name
        self._source = LOAD_PLUGINS.build(name, sensor)

    def update(self, cues: LoadCues) -> LoadReading:
        try:
            found = self._source.update(private_copy(cues))
            if not hasattr(found, "load_n"):
                raise TypeError(f"it must return LoadReading, not {type(found).__name__}")
            numbers = found.load_n, found.grip_n, found.added_kg, found.added_sd_kg
            load_n, grip_n, added_kg, sd_kg = map(float, numbers)
            if not math.isfinite(load_n + grip_n + added_kg + sd_kg):
                raise ValueError("its reading is not a number")
            if load_n < -_NOISE_N:
                raise ValueError("load_n is negative; give its size")
            return LoadReading(
                load_n=load_n,
                grip_n=min(grip_n, cues.grip_n),  # Or the hand would ease off a grip it has not.
                measured=bool(found.measured),
                added_kg=added_kg,
                added_sd_kg=sd_kg,
                jumped=bool(found.jumped),
                problem=str(found.problem) if found.problem else None,
            )
        except (Exception, SystemExit) as error:
            problem = f"the load source {self._name} failed: {describe(error)}"
            return LoadReading(0.0, cues.grip_n, problem=problem)


LOAD_SOURCES: dict[str, Callable[[SensorSetup], LoadSource]] = {
    "shear": ShearLoad,
    "pour": PourLoad,
    "none": NoLoad,
}


def make_load_source(name: str, sensor: SensorSetup) -> LoadSource:
    """One of ours by its name, or a user's."""
    return LOAD_SOURCES[name](sensor) if name in LOAD_SOURCES else GuardedLoadSource(name, sensor)
