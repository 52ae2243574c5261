"""The base of the readers of other people's recordings of any sensor but the BioTac."""

import heapq
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.assembly import FrameAssembler
from slip_control.recordings.choice import MOST_PADS, Choice
from slip_control.recordings.frame_times import (
    COPIES,
    PROBE_FRAMES,
    frame_rate_hz,
    is_leap,
    leap_error,
)
from slip_control.recordings.preload import untouched_level
from slip_control.recordings.recording import Recording, Sample
from slip_control.recordings.rig import RigSpec
from slip_control.tactile.sensor_frame import SensorFrame
from slip_control.tactile.sensor_spec import SensorSpec

Readings = tuple[float, dict[int, np.ndarray]]
"""A time, and the channels that came then, by the pad's place among the recording's own."""
_RATES_HZ = (20.0, 1000.0)
_REORDER_S = 0.25
"""By how much one topic's messages may have reached the recorder after another's."""
_MOST_WAITING = 50_000
_SAME_RATE = 0.05
_PROBE_VALUES = 1_000_000


class ForeignRecording(Recording):
    """Readings that bring no rig. Its pads, its rate and any preload are found from them."""

    def __init__(self, path: Path, choice: Choice) -> None:
        super().__init__(path)
        self.follows_settings = True
        self._choice = choice
        self._places: list[int] = []
        self._averaged_hz: float | None = None

    @abstractmethod
    def _readings(self) -> Iterator[Readings]:
        """In the order in which they are stored."""

    def _fit_rig(
        self, sensor: SensorSpec, pads: Sequence[str], rest: np.ndarray | None = None
    ) -> None:
        """Set `rig`. `rest` is each pad's untouched reading, if the user gave one."""
        robot, self._places = self._choice.robot_for(pads, self.path)
        if not set(pads) <= set(robot.hand.pad_names):
            taken = ", ".join(map(" as ".join, zip(pads, robot.hand.pad_names, strict=True)))
            self._warn(f"its pads are taken in order: {taken}")
        self.rig = RigSpec.of(robot, sensor)
        self._change_sensor(rate_hz=self._rate_hz(sensor))
        most = _PROBE_VALUES // (len(self.rig.pads) * len(self.rig.channels))
        values = np.array([frame.values for frame in islice(self._frames(), most)])
        self._check_limits(values)
        if rest is not None:
            level = np.zeros((len(self.rig.pads), rest.shape[1]))
            level[self._places] = rest
            self._change_sensor(tare=tuple(map(tuple, level.tolist())))
        elif sensor.tare is None and (found := untouched_level(values, sensor)):
            self._change_sensor(tare=tuple(map(tuple, found[0].tolist())))
            forces = ", ".join(f"{found[1][place]:.1f}" for place in self._places)
            self._warn(
                f"it begins in contact, so it has no tare; its first forces ({forces} N) are a "
                "guess. Name an untouched recording as `rest` in a column map"
            )

    def _check_limits(self, values: np.ndarray) -> None:
        layout = self.rig.sensor.taxels
        if layout and layout.limits:
            low, high = layout.limits
            if ((values <= low) | (values >= high)).any(axis=(1, 2)).mean() > 0.5:
                self._warn(
                    f"most frames hit the limits of {self.rig.sensor.name}, {low:g} and {high:g}; "
                    "for tared values or another unit, copy its sensor file and change `limits` "
                    "and `per_newton`"
                )

    def _change_sensor(self, **fields: object) -> None:
        self.rig = replace(self.rig, sensor=self.rig.sensor.model_copy(update=fields))

    def _rate_hz(self, sensor: SensorSpec) -> float:
        """Its own, unless `robot.sensor_rate_hz` is lower. Refuses times that cannot be true."""
        probe = list(islice(self._readings(), PROBE_FRAMES))
        if not probe:
            raise InputError(self.path, None, "holds no tactile frames")
        measured_hz = frame_rate_hz(_times_s(probe), self.path, self._warn)
        if measured_hz is None and len(probe) > MOST_PADS:
            raise InputError(self.path, None, f"its times do not advance from {probe[0][0]:.10g} s")
        found_hz = measured_hz or sensor.rate_hz
        wanted_hz = self._choice.settings.sensor_rate_hz or _RATES_HZ[1]
        if found_hz > wanted_hz * (1 + _SAME_RATE):
            self._averaged_hz = wanted_hz
            return wanted_hz
        if abs(found_hz / sensor.rate_hz - 1) < _SAME_RATE:
            return sensor.rate_hz
        return float(np.clip(round(found_hz, 1), *_RATES_HZ))

    def _samples(self) -> Iterator[Sample]:
        return (Sample(frame, None) for frame in self._frames())

    def _frames(self) -> Iterator[SensorFrame]:
        rig, places = self.rig, self._places
        late_s = rig.sensor.ros.late_s
        assembler = FrameAssembler(len(places), len(rig.channels), self._averaged_hz, late_s)
        last_s = None
        for time_s, readings in in_order(self._readings()):
            if last_s is not None and is_leap(last_s, time_s):
                raise leap_error(self.path, last_s, time_s)
            last_s = time_s
            yield from self._on_hand(assembler.add(time_s, readings))
        yield from self._on_hand(assembler.flush())
        if assembler.repeats:
            self._warn(COPIES)

    def _on_hand(self, frames: Iterable[SensorFrame]) -> Iterator[SensorFrame]:
        for frame in frames:
            values = np.full((len(self.rig.pads), len(self.rig.channels)), np.nan)
            values[self._places] = frame.values
            yield SensorFrame(frame.time_s, values)


def in_order(readings: Iterable[Readings]) -> Iterator[Readings]:
    """Sorted by time, as far as they are only a little out of order."""
    waiting: list[tuple[float, int, Readings]] = []
    for number, one in enumerate(readings):
        rewinds = bool(waiting) and one[0] < waiting[0][0] - _REORDER_S
        rewinds |= len(waiting) > _MOST_WAITING  # The stamps stand still.
        while waiting and (rewinds or waiting[0][0] < one[0] - _REORDER_S):
            yield heapq.heappop(waiting)[2]
        heapq.heappush(waiting, (one[0], number, one))
    yield from (entry[2] for entry in sorted(waiting))


def _times_s(readings: Sequence[Readings]) -> list[float]:
    """Of the pad that has most readings."""
    by_pad: dict[int, list[float]] = {}
    for time_s, pads in readings:
        for pad in pads:
            by_pad.setdefault(pad, []).append(time_s)
    return max(by_pad.values(), key=len, default=[0.0])
