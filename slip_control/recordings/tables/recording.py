"""A table of a sensor with channels, or a folder with such a table for each pad."""

import heapq
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.biotac.columns import count_tactile_names
from slip_control.recordings.biotac.mapped import names_fingers, open_mapped
from slip_control.recordings.biotac.sample_log import SampleLog, find_sample_log
from slip_control.recordings.biotac.table import TableRecording, is_tac_row
from slip_control.recordings.cells import parse_number
from slip_control.recordings.choice import MOST_PADS, Choice
from slip_control.recordings.delimited import Delimited, find_table, plain_name
from slip_control.recordings.foreign import ForeignRecording, Readings
from slip_control.recordings.recording import Recording, reading
from slip_control.recordings.tables.column_map import SETTING, ColumnMap, load_column_map
from slip_control.recordings.tables.headerless import refuse_if_headerless
from slip_control.recordings.tables.names import describe, find_named
from slip_control.recordings.tables.table import ChannelTable, find_header
from slip_control.tactile.biotac.layout import electrodes_of
from slip_control.tactile.registry import load_sensor, sensor_class
from slip_control.tactile.sensor_spec import SensorSpec

_SUFFIXES = (".csv", ".tsv", ".txt")
_SHIPPED = {
    "16 three-axis taxels": "uskin",
    "9 three-axis pillars": "papillarray",
    "9 three-axis taxels": "papillarray",
    "a force and a torque": "force_torque",
}
_RATE = re.compile(r"(sampl\w+_|frame_)?(frequency|rate)(_hz)?")
_REST_ROWS = 1000
_SAME_LENGTH = 0.02


class TableSet(ForeignRecording):
    """The tables of one trial."""

    def __init__(
        self,
        path: Path,
        choice: Choice,
        sensor: SensorSpec,
        headers: Sequence[tuple[Delimited, ColumnMap]],
        column_map: ColumnMap,
    ) -> None:
        super().__init__(path, choice)
        channels = sensor_class(sensor.driver).channels_of(sensor)
        self._tables = [ChannelTable(*one, channels, sensor, self._warn) for one in headers]
        pads = [pad for table in self._tables for pad in table.pads]
        if column_map.files:
            pads = _file_pads(path, self._tables, column_map)
        if len(set(pads)) < len(pads):
            example = self._tables[0].path
            cause = f"holds several recordings, not a file a pad; name them, such as {example}"
            raise InputError(path, None, cause if path.is_dir() else "names a pad twice")
        self._is_timed = all(table.is_timed for table in self._tables)
        if not self._is_timed and any(table.is_timed for table in self._tables):
            cause = f"only some of its tables have times; give `rate_hz` in {SETTING}"
            raise InputError(path, None, cause)
        self._rows_hz = column_map.rate_hz or sensor.rate_hz
        if not self._is_timed and not column_map.rate_hz:
            self._rows_hz = self._rate_without_times(sensor)
        rest = _rest(column_map, choice, sensor, len(pads)) if column_map.rest else None
        self._fit_rig(sensor, pads, rest)

    def _readings(self) -> Iterator[Readings]:
        streams, first = [], 0
        for table in self._tables:
            streams.append(_moved(table.readings(self._rows_hz), first))
            first += len(table.pads)
        if self._is_timed or len(streams) == 1:
            yield from heapq.merge(*streams, key=lambda one: one[0])
            return
        rows = 0
        while None not in (parts := [next(stream, None) for stream in streams]):
            rows += 1
            whole = {pad: values for part in parts if part for pad, values in part[1].items()}
            yield (rows - 1) / self._rows_hz, whole
        left = [sum(1 for _ in rest) + bool(one) for rest, one in zip(streams, parts, strict=True)]
        if max(left):
            short, long = (self._tables[pick(left)].path.name for pick in (np.argmin, np.argmax))
            cause = f"{short} has {rows} rows and {long} has {rows + max(left)}"
            if max(left) > 1 + _SAME_LENGTH * rows:
                raise InputError(self.path, None, f"{cause}; without times they cannot be matched")
            self._warn(f"{cause}; the last are left out")

    def _rate_without_times(self, sensor: SensorSpec) -> float:
        if stated_hz := _stated_rate_hz(self._tables[0].path.parent):
            return stated_hz
        if chosen_hz := self._choice.settings.sensor_rate_hz:
            return chosen_hz
        self._warn(f"has no times, so {sensor.rate_hz:g} Hz is assumed; set robot.sensor_rate_hz")
        return sensor.rate_hz

    def mean_readings(self) -> np.ndarray:
        """Over its first rows, shape (pads, channels)."""
        frames = [frame.values[self._places] for frame in islice(self._frames(), _REST_ROWS)]
        return np.ma.masked_invalid(frames).mean(axis=0).filled(np.nan)


def open_tables(path: Path, choice: Choice) -> Recording | None:
    """None for a folder that holds no table of a pad."""
    column_map = load_column_map(choice.settings.sensor_columns)
    sensor = choice.sensor()
    if path.is_dir() or choice.names_other_sensor():
        return _open(path, choice, sensor, column_map)
    if column_map.pads and (sensor or names_fingers(column_map)):
        return open_mapped(path, column_map, electrodes_of(sensor) if sensor else None)
    if not column_map.pads and (log := find_sample_log(path)):
        return SampleLog(log)
    if tables := _open(path, choice, sensor, column_map):
        return tables
    if not (find_table(path, count_tactile_names) or find_table(path, is_tac_row)):
        refuse_if_headerless(path)
    return TableRecording(path, column_map=column_map)


def _open(
    path: Path, choice: Choice, sensor: SensorSpec | None, column_map: ColumnMap
) -> TableSet | None:
    channels = sensor_class(sensor.driver).channels_of(sensor) if sensor else ()
    if column_map.pads and not channels:
        cause = (
            "needs robot.sensor too, to tell what its columns hold; a BioTac's pads are named "
            "after the hand's fingers"
        )
        raise InputError(SETTING, None, cause)
    if path.is_dir():
        headers = _headers_in(path, column_map, channels)
    elif not column_map.pads and not channels and find_table(path, count_tactile_names):
        return None
    else:
        header = find_header(path, column_map, channels)
        headers = [(header, column_map)] if header else []
    if not headers:
        if sensor and channels and not path.is_dir():
            raise _no_columns(path, sensor, channels)
        return None
    if sensor is None or not channels:
        sensor = _recognise(headers[0][0], sensor)
    return TableSet(path, choice, sensor, headers, column_map)


def _headers_in(
    folder: Path, column_map: ColumnMap, channels: Sequence[str]
) -> list[tuple[Delimited, ColumnMap]]:
    headers = []
    for pad, name in column_map.files.items():
        columns = {pad: column_map.pads[pad]} if pad in column_map.pads else {}
        own = column_map.model_copy(update={"pads": columns})
        with reading(folder / name):
            header = find_header(folder / name, own, channels)
        if header is None:
            raise InputError(folder / name, None, f"has no known columns; give pads.{pad} too")
        headers.append((header, own))
    if column_map.files:
        return headers
    for file in sorted(folder.iterdir()):
        is_table = file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")
        has_rows = is_table and file.is_file() and file.stat().st_size
        if has_rows and (header := find_header(file, column_map, channels)):
            headers.append((header, column_map))
        if len(headers) > MOST_PADS:
            break
    kinds = [find_named(header.header.cells, channels) for header, _ in headers]
    is_grid = [bool(found and found.kind in ("taxel", "pillar")) for found in kinds]
    # Beside taxels, a wrench is the arm's.
    return [one for one, yes in zip(headers, is_grid, strict=True) if yes or not any(is_grid)]


def _file_pads(folder: Path, tables: Sequence[ChannelTable], column_map: ColumnMap) -> list[str]:
    if not folder.is_dir():
        raise InputError(folder, None, "is one file, but the column map's `files` is for a folder")
    for table in tables:
        if len(table.pads) > 1:
            raise InputError(table.path, None, "holds several pads, but `files` gives it to one")
    return list(column_map.files)


def _recognise(table: Delimited, named: SensorSpec | None) -> SensorSpec:
    found = find_named(table.header.cells)
    assert found is not None
    held = describe(found)
    if named is None and held in _SHIPPED:
        return load_sensor(_SHIPPED[held])
    cause = f"has {held} a pad" + (f", so it is not from {named.name}" if named else "")
    fitting = _SHIPPED.get(held, "the sensor, or to a sensor file of that shape")
    raise InputError(table.path, None, f"{cause}; set robot.sensor to {fitting}")


def _no_columns(path: Path, sensor: SensorSpec, channels: Sequence[str]) -> InputError:
    if find_table(path, count_tactile_names):
        cause = f"is a BioTac's table, but robot.sensor is {sensor.name}; leave that out"
    else:
        refuse_if_headerless(path, len(channels))
        cause = (
            f"has no columns of {sensor.name}, such as left_{channels[0]}; name its "
            f"{len(channels)} channels a pad in a column map, given as {SETTING}"
        )
    return InputError(path, None, cause)


def _stated_rate_hz(folder: Path) -> float | None:
    """The rate in a table of metadata beside the readings."""
    for file in sorted(folder.glob("[Mm]eta*.csv")):
        table = find_table(file, lambda row: any(_RATE.fullmatch(plain_name(c)) for c in row))
        if table and (row := next(table.rows(), None)):
            names = map(plain_name, table.header.cells)
            at = next(at for at, name in enumerate(names) if _RATE.fullmatch(name))
            field = f"line {row.line}, column {table.header.cells[at].strip()}"
            try:
                rate_hz = float(parse_number("".join(row.cells[at : at + 1])))
            except ValueError as error:
                raise InputError(file, field, str(error)) from error
            if not 1 <= rate_hz <= 100_000:
                raise InputError(file, field, f"{rate_hz:g} is not a rate in Hz")
            return rate_hz
    return None


def _rest(column_map: ColumnMap, choice: Choice, sensor: SensorSpec, pads: int) -> np.ndarray:
    path = Path(column_map.rest or "")
    with reading(path):
        untouched = _open(path, choice, sensor, column_map.model_copy(update={"rest": None}))
        level = untouched.mean_readings() if untouched else np.zeros(0)
    if len(level) != pads or np.isnan(level).any():
        raise InputError(path, None, f"must hold readings of the same {pads} pads, to be `rest`")
    return level


def _moved(readings: Iterator[Readings], first: int) -> Iterator[Readings]:
    for time_s, pads in readings:
        yield time_s, {first + pad: values for pad, values in pads.items()}
