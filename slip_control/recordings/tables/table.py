"""One file of readings: a row for all pads, or for one."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.cells import is_blank, parse_number, quoted, reads_either_way
from slip_control.recordings.choice import pad_name
from slip_control.recordings.delimited import (
    Delimited,
    Row,
    Warn,
    find_table,
    trimmed,
    warn_of_lost_rows,
    width_problem,
    without_totals,
)
from slip_control.recordings.tables.column_map import ColumnMap
from slip_control.recordings.tables.names import Columns, arrange, find_named
from slip_control.recordings.tables.pad_column import cell_at, find_pad_column
from slip_control.recordings.tables.timing import choose_time, warn_of_stuck_time
from slip_control.recordings.time_column import TimeColumn
from slip_control.tactile.driver_topics import turned
from slip_control.tactile.sensor_spec import SensorSpec

_PROBE_ROWS = 200
_MOST_OTHER_ROWS = 100_000
_LARGEST = 1e12


def find_header(
    path: Path, column_map: ColumnMap, channels: Sequence[str], narrowest: int | None = None
) -> Delimited | None:
    """The table's header or, where the map gives only numbers and there is none, its first row.

    Args:
        narrowest: The fewest columns that a mapped table may have; by default, the channels.
    """

    def score(cells: list[str]) -> int:
        if not column_map.pads:
            found = find_named(cells, channels)
            return len(found.columns) if found else 0
        is_wide = len(trimmed(cells)) >= (narrowest or len(channels)) > 0
        return int(is_wide) * (1 + is_named(cells) + is_split(cells))

    def is_named(cells: list[str]) -> bool:
        try:
            return all(column_map.listed(pad, trimmed(cells), channels) for pad in column_map.pads)
        except ValueError:
            return False

    return find_table(path, score)


def is_split(cells: list[str]) -> bool:
    """False for a line with decimal commas that was split at those, and not at its separators."""
    return not any(mark in cell.strip() for cell in cells for mark in ";\t|")


def column_names(table: Delimited) -> tuple[list[str], bool]:
    """Its header, or else the columns' numbers; and whether its first row holds values."""
    cells = trimmed(table.header.cells)
    if 2 * sum(map(_is_number, cells)) <= len(cells) or _counts_up(cells):
        return cells, False
    return [str(number + 1) for number in range(len(cells))], True


class ChannelTable:
    """The rows of one file.

    Attributes:
        pads: Their names. One that the columns do not name is called after the file.
        is_timed: It has a time column.
    """

    def __init__(
        self,
        table: Delimited,
        column_map: ColumnMap,
        channels: Sequence[str],
        sensor: SensorSpec,
        warn: Warn,
    ) -> None:
        self.path, self._table, self._warn = table.path, table, warn
        self._header, self._has_no_header = column_names(table)
        if self._has_no_header:
            warn_of_lost_rows(table, self._warn)
        probe = list(islice(self._rows(), _PROBE_ROWS))
        if not probe:
            raise InputError(self.path, None, "has a header but no rows")
        try:
            columns = self._find_columns(column_map, channels, sensor.name)
            self._columns = list(columns.values())
            self._positions = [position for own in self._columns for position in own]
            filled = filter(self._filled, islice(self._rows(), _MOST_OTHER_ROWS))
            probe = list(islice(filled, _PROBE_ROWS)) or probe
            self._usual_width = len(probe[0].cells)
            self._check_width(probe[0])
            self._time = self._find_time(column_map, probe)
            self._pad_column = self._find_pad_column(column_map, columns, probe)
            self._order, self._scale = turned(channels, column_map.axes, column_map.scale)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(self.path, f"line {table.header.line}", str(error)) from error
        self._check_last_column(probe)
        if sensor.taxels and sensor.taxels.simulation.step >= 1 and column_map.scale == 1:
            self._check_counts(probe[0])
        self.is_timed = self._time is not None
        self._row_pads = sorted({self._pad_of(row) for row in probe})
        named = [pad or self.path.stem for pad in columns]
        self.pads = list(map(pad_name, named if self._pad_column is None else self._row_pads))

    def readings(self, rate_hz: float) -> Iterator[tuple[float, dict[int, np.ndarray]]]:
        """Each row's time and channels, by the place in `pads`. `rate_hz` is for want of times."""
        last = len(self._header) - 1
        shortest = math.inf
        for index, row in enumerate(self._rows()):
            filled = self._filled(row) if self.is_timed else range(len(self._columns))
            if not filled and (row.ended or len(row.cells) > last):
                continue
            self._check_width(row)
            length = len(row.cells[last].strip())
            if not row.ended and index and length < shortest and last in self._positions:
                cause = "seems cut short within this value; if it is whole, end the line"
                raise self._error(row, last, cause)
            shortest = min(shortest, length)
            values = {pad: self._values(row, pad)[self._order] * self._scale for pad in filled}
            time_s = self._time_s(row, index // len(self._row_pads) / rate_hz)
            if self._pad_column is None:
                yield time_s, values
            elif (pad := self._pad_of(row)) in self._row_pads:
                yield time_s, {self._row_pads.index(pad): one for one in values.values()}
            else:
                self._warn(f"the pad {quoted(pad)} is not in the first rows, and is left out")

    def _rows(self) -> Iterator[Row]:
        return without_totals(self._table.rows(self._has_no_header), self._warn)

    def _find_columns(self, column_map: ColumnMap, channels: Sequence[str], sensor: str) -> Columns:
        if column_map.pads:
            return {
                pad: column_map.positions(pad, self._header, channels) for pad in column_map.pads
            }
        found = find_named(self._header, channels)
        assert found is not None
        return arrange(found, self._header, channels, sensor)

    def _find_time(self, column_map: ColumnMap, probe: list[Row]) -> TimeColumn | None:
        rows = [row.cells for row in probe]
        time = choose_time(self._header, rows, column_map, set(self._positions))
        if time is None:
            warn_of_stuck_time(self._header, column_map, self._warn)
        return time

    def _find_pad_column(
        self, column_map: ColumnMap, columns: Columns, probe: list[Row]
    ) -> int | None:
        if column_map.pad_column and len(columns) > 1:
            raise ValueError("with pad_column, a row must hold one pad's columns")
        return find_pad_column(self._header, probe, column_map) if len(columns) == 1 else None

    def _pad_of(self, row: Row) -> str:
        return cell_at(row, self._pad_column)

    def _filled(self, row: Row) -> list[int]:
        """The pads that have values in the row. An export of several topics leaves others empty."""
        return [
            pad
            for pad, own in enumerate(self._columns)
            if not all(is_blank(cell_at(row, position)) for position in own)
        ]

    def _values(self, row: Row, pad: int) -> np.ndarray:
        cells = row.cells
        try:
            values = np.array([float(cells[position]) for position in self._columns[pad]])
            if np.abs(values).max() < _LARGEST:
                return values
        except ValueError:
            pass
        return np.array([self._value(row, position) for position in self._columns[pad]])

    def _value(self, row: Row, position: int) -> float:
        cell = row.cells[position]
        if is_blank(cell):
            self._warn("has empty cells, which are read as missing values")
            return math.nan
        try:
            value = float(parse_number(cell))
        except ValueError as error:
            raise self._error(row, position, str(error)) from error
        if abs(value) >= _LARGEST:
            raise self._error(row, position, f"{quoted(cell)} is too large for a reading")
        if self._table.separator == "," and "," in cell and reads_either_way(cell):
            raise self._error(row, position, _grouped(cell))
        return value

    def _time_s(self, row: Row, otherwise_s: float) -> float:
        if self._time is None:
            return otherwise_s
        try:
            return self._time.seconds(row.cells)
        except ValueError as error:
            raise self._error(row, self._time.position, str(error)) from error

    def _check_width(self, row: Row) -> None:
        if cause := width_problem(row, len(self._header), self._usual_width):
            raise self._error(row, None, cause)

    def _check_last_column(self, probe: list[Row]) -> None:
        """pandas, given rows that end in a comma, moves every value one column to the left."""
        last = len(self._header) - 1
        is_empty = all(last >= len(row.cells) or is_blank(row.cells[last]) for row in probe)
        is_read = {last - 1, last} <= set(self._positions)
        if is_empty and is_read and not is_blank(probe[0].cells[last - 1]):
            cause = "has no values, so the row is cut short or its columns have shifted"
            raise self._error(probe[0], last, cause)

    def _check_counts(self, row: Row) -> None:
        """For a sensor that sends whole numbers."""
        if all(reads_either_way(row.cells[position]) for position in self._positions):
            raise self._error(row, self._positions[0], _grouped(row.cells[self._positions[0]]))

    def _error(self, row: Row, position: int | None, cause: str) -> InputError:
        column = "" if position is None else f", column {self._header[position].strip()}"
        return InputError(self.path, f"line {row.line}{column}", cause)


def _grouped(cell: str) -> str:
    return f"{quoted(cell)} could be a decimal or in thousands; save it without thousands marks"


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except ValueError:
        return False
    return True


def _counts_up(cells: list[str]) -> bool:
    """As pandas names bare columns."""
    names = [cell.strip() for cell in cells if cell.strip()]
    return names == [str(number) for number in range(len(names))]
