"""Where the loop's knowledge of the load comes from: shear, the timed pour, or nothing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from slip_control.estimation.shear_weight import GRAVITY, ShearScale, timed_alone
from slip_control.plugins import PluginKind, describe
from slip_control.rates import TIME_TOLERANCE_S
from slip_control.read_only import private_copy
from slip_control.tactile.contact_state import VIBRATION, ContactState
from slip_control.tactile.sensor import SensorSetup

LOAD_PLUGINS = PluginKind("load source", "slip_control.load_sources", "grip.load_source")
_PADS_SETTLE_S = 0.4
_NOISE_N = 0.5


@dataclass(slots=True)
class LoadCues:
    """What a load source is given at each frame.

    Attributes:
        shear_trusted: The hand holds something, and the grip may rest on the shear.
        timed_kg: The funnel's rate times the time for which pellets have been felt.
        arm_at_rest: The arm has been still for long enough that the load is the weight.
        slipping: An alarm was raised a moment ago.
    """

    touch: ContactState
    shear_trusted: bool
    timed_kg: float
    arm_at_rest: bool
    slipping: bool


@dataclass(slots=True)
class LoadReading:
    """A load source's answer for one frame, unfiltered.

    Attributes:
        load_n: The force that friction has to carry.
        grip_n: The sum of the normal forces.
        measured: It is the whole load, as a sensor feels it. Only then may the grip ease off.
        added_kg, added_sd_kg: The weight added since the lift, and its standard deviation.
        jumped: The load may have changed by something that was there all along.
        problem: Why there is no reading, for the user.
    """

    load_n: float
    grip_n: float
    measured: bool = False
    added_kg: float = 0.0
    added_sd_kg: float = 0.0
    jumped: bool = False
    problem: str | None = None


class LoadSource(Protocol):
    """A measure of the load on the grip. One is built, from the `SensorSetup`, for each object."""

    def update(self, cues: LoadCues) -> LoadReading: ...


class NoLoad:
    """The load source that knows nothing, so that the grip answers slips alone."""

    def __init__(self, sensor: SensorSetup) -> None:
        pass

    def update(self, cues: LoadCues) -> LoadReading:
        return LoadReading(0.0, _grip_n(cues))


class PourLoad:
    """The load source that times the pour: load = g × the weight that was felt to land."""

    def __init__(self, sensor: SensorSetup) -> None:
        pass

    def update(self, cues: LoadCues) -> LoadReading:
        added_kg, sd_kg = timed_alone(cues.timed_kg)
        load_n = GRAVITY * cues.timed_kg
        return LoadReading(load_n, _grip_n(cues), added_kg=added_kg, added_sd_kg=sd_kg)


class ShearLoad:
    """The load source that feels shear: load = Σ |shear| / the sensor's overread.

    While shear is not trusted, it goes by the timed pour.
    """

    def __init__(self, sensor: SensorSetup) -> None:
        self._overread = sensor.spec.shear.load_overread
        self._pour = PourLoad(sensor)
        timed = VIBRATION in sensor.kind.provides
        self.scale = ShearScale(len(sensor.pads), sensor.spec.shear, timed=timed)
        self._weighs = False
        self._pads = 0
        self._same_pads_s = 0.0

    def update(self, cues: LoadCues) -> LoadReading:
        if not cues.shear_trusted:
            reading = self._pour.update(cues)
            if self._weighs:
                reading.added_kg, reading.added_sd_kg = self.scale.estimate(cues.timed_kg)
            return reading
        shear, dt_s = cues.touch.shear, cues.touch.dt_s
        # When a pad drops out, its part of the weight goes unfelt.
        jumped = shear.pads > self._pads
        self._same_pads_s = self._same_pads_s + dt_s if shear.pads == self._pads else 0.0
        self._pads = shear.pads
        self._weighs = True
        self.scale.update(
            shear.shear_n,
            cues.timed_kg,
            dt_s,
            steady=not cues.slipping and shear.pads > 1,
            moved=not cues.arm_at_rest or self._same_pads_s < _PADS_SETTLE_S - TIME_TOLERANCE_S,
        )
        added_kg, sd_kg = self.scale.estimate(cues.timed_kg)
        return LoadReading(
            load_n=shear.ratio * shear.grip_n / self._overread,
            grip_n=shear.grip_n,
            measured=True,
            added_kg=added_kg,
            added_sd_kg=sd_kg,
            jumped=jumped,
        )


class GuardedLoadSource:
    """A user's load source, which works on copies, and whose failure reads as an unknown load."""

    def __init__(self, name: str, sensor: SensorSetup) -> None:
        self._name = name
        self._source = LOAD_PLUGINS.build(name, sensor)

    def update(self, cues: LoadCues) -> LoadReading:
        try:
            found = self._source.update(private_copy(cues))
            numbers = found.load_n, found.grip_n, found.added_kg, found.added_sd_kg
            load_n, grip_n, added_kg, sd_kg = map(float, numbers)
            if not math.isfinite(load_n + grip_n + added_kg + sd_kg):
                raise ValueError("its reading is not a number")
            if load_n < -_NOISE_N:
                raise ValueError("load_n is negative; give its size")
            return LoadReading(
                load_n=load_n,
                grip_n=min(grip_n, _grip_n(cues)),  # Or the hand would ease off a grip it has not.
                measured=bool(found.measured),
                added_kg=added_kg,
                added_sd_kg=sd_kg,
                jumped=bool(found.jumped),
                problem=found.problem and str(found.problem),
            )
        except Exception as error:
            problem = f"the load source {self._name} failed: {describe(error)}"
            return LoadReading(0.0, _grip_n(cues), problem=problem)


LOAD_SOURCES: dict[str, Callable[[SensorSetup], LoadSource]] = {
    "shear": ShearLoad,
    "pour": PourLoad,
    "none": NoLoad,
}


def make_load_source(name: str, sensor: SensorSetup) -> LoadSource:
    """One of ours by its name, or a user's."""
    return LOAD_SOURCES[name](sensor) if name in LOAD_SOURCES else GuardedLoadSource(name, sensor)


def _grip_n(cues: LoadCues) -> float:
    return float(sum(cues.touch.normal_n.tolist()))
