"""Tactile tables: one frame a row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from slip_control.errors import InputError
from slip_control.recordings.biotac.columns import (
    FingerColumns,
    count_tactile_names,
    find_columns,
    slot_named,
)
from slip_control.recordings.biotac.finger_rows import Reading, in_slots, joined
from slip_control.recordings.biotac.plain_rows import RATE_HZ, PlainRows
from slip_control.recordings.biotac.tips import FrameBuilder, Tip, without_empty_pac
from slip_control.recordings.cells import is_blank, parse_count, parse_counts, parse_list, quoted
from slip_control.recordings.delimited import (
    Delimited,
    Row,
    find_table,
    plain_name,
    trimmed,
    warn_of_lost_rows,
    width_problem,
    without_totals,
)
from slip_control.recordings.frame_times import FrameOrder, frame_rate_hz, is_leap, leap_error
from slip_control.recordings.recording import Recording, Sample, bare_samples
from slip_control.recordings.tables.column_map import SETTING, ColumnMap
from slip_control.recordings.tables.pad_column import cell_at, find_pad_column
from slip_control.recordings.tables.timing import choose_time, warn_of_stuck_time
from slip_control.tactile.biotac.frame import FINGERS, MISSING, SP_ELECTRODES, TactileFrame

_PROBE_ROWS = 200
_PROBE_FRAMES = 100
_MOST_OTHER_ROWS = 100_000
_MAP_FIELDS = {
    "format",
    "version",
    "pads",
    "pad_column",
    "first_taxel",
    "time",
    "time_unit",
    "rate_hz",
}
_LIST_MARKER = re.compile(r"-?(\.\d+)?")
_TAC_CHANNELS = [f"e{n + 1}" for n in range(SP_ELECTRODES)] + ["pac0", "pac1", "pdc", "tac", "tdc"]
_TAC_HEADER = ["", *(f"{finger}_{channel}" for finger in ("mf", "th") for channel in _TAC_CHANNELS)]
"""What the header of a vision2tactile `.tac` file would be, if it had one."""


@dataclass
class _Progress:
    """Of one pass through a table.

    Attributes:
        shortest: The length of the shortest value that a row has ended in.
    """

    rows: int = 0
    shortest: int | None = None
    build: FrameBuilder = field(default_factory=FrameBuilder)

    def add(self, rows: int, shortest: int) -> None:
        self.rows += rows
        self.shortest = shortest if self.shortest is None else min(shortest, self.shortest)


class MappedTable(NamedTuple):
    """A table with what a column map says of it."""

    table: Delimited
    names: list[str]
    has_no_header: bool
    fingers: dict[int, FingerColumns] | None = None


class TableRecording(Recording):
    """A CSV file whose header or column map names the channels, or a `.tac` file.

    An export of several topics has rows without tactile values, which are passed over, and may have
    a row for each finger.
    """

    def __init__(
        self, path: Path, mapped: MappedTable | None = None, column_map: ColumnMap | None = None
    ) -> None:
        super().__init__(path)
        column_map = column_map or ColumnMap()
        if others := sorted(column_map.model_fields_set - _MAP_FIELDS):
            raise InputError(SETTING, others[0], "is not for a BioTac's table")
        table, names, self._has_no_header, fingers = mapped or _find(path)
        self._table = table
        if self._has_no_header:
            warn_of_lost_rows(table, self._warn)
        self._is_tac = names is _TAC_HEADER
        self._rate_hz = column_map.rate_hz or RATE_HZ
        if not (first := next(self._rows(), None)):
            raise InputError(path, None, "has a header but no rows")
        self._header = names if mapped or self._is_tac else _align(names, first.cells)
        try:
            self._fingers = fingers or find_columns(self._header, self._warn)
            self._positions = [at for one in self._fingers.values() for at in one.positions]
            filled = filter(self._has_values, islice(self._rows(), _MOST_OTHER_ROWS))
            probe = list(islice(filled, _PROBE_ROWS)) or [first]
            self._usual_width = len(probe[0].cells)
            self._check_width(probe[0])
            self._check_last_column(probe)
            self._find_sources(probe, column_map)
            self._find_time(probe, column_map)
            self._warn_about_time(column_map)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(path, f"line {table.header.line}", str(error)) from error
        self._check_times(probe)

    def _samples(self) -> Iterator[Sample]:
        frames = self._frames()
        if self._time:
            frames = FrameOrder(self.path, self._warn, closes_leaps=False)(frames)
        return bare_samples(frames)

    def _frames(self) -> Iterator[list[TactileFrame]]:
        progress = _Progress(shortest=4 if self._is_tac else None)  # A .tac row ends in a Tdc.
        plain = self._plain_rows()
        if plain is None:
            yield from self._one_by_one(self._rows(), progress)
            return
        for lines, rows in self._table.blocks(with_header=self._has_no_header):
            if frames := plain.frames(lines, progress.rows):
                progress.add(len(frames), plain.shortest)
                yield frames
            else:
                yield from self._one_by_one(without_totals(rows, self._warn), progress)

    def _one_by_one(self, rows: Iterable[Row], progress: _Progress) -> Iterator[list[TactileFrame]]:
        readings = self._readings(rows, progress)
        for row, time_s, tips in joined(readings) if self._has_finger_rows else readings:
            try:
                frame = progress.build(time_s, in_slots(tips))
            except ValueError as error:
                raise self._error(row, None, str(error)) from error
            yield [without_empty_pac(frame)]

    def _readings(self, rows: Iterable[Row], progress: _Progress) -> Iterator[Reading]:
        last = len(self._header) - 1
        for row in rows:
            is_whole = row.ended or len(row.cells) > last
            if self._time and is_whole and not self._has_values(row):
                continue
            self._check_width(row)
            length = len(row.cells[last].strip())
            if not row.ended and len(row.cells) == last + 1 and length < (progress.shortest or 0):
                self._check_ending(row)
            if tips := self._tips(row):
                yield row, self._time_s(row, progress.rows // max(len(self._row_slots), 1)), tips
                progress.add(1, length)

    def _rows(self) -> Iterator[Row]:
        return without_totals(self._table.rows(self._has_no_header), self._warn)

    def _has_values(self, row: Row, positions: list[int] | None = None) -> bool:
        return not all(is_blank(cell_at(row, at)) for at in positions or self._positions)

    def _filled(self, row: Row) -> list[int]:
        return [slot for slot, one in self._fingers.items() if self._has_values(row, one.positions)]

    def _source(self, row: Row) -> str:
        return cell_at(row, self._pad_column).lower().rstrip(".")

    def _find_sources(self, probe: list[Row], column_map: ColumnMap) -> None:
        """The slot of each name, if a column names the finger or topic of each row."""
        self._pad_column = find_pad_column(self._header, probe, column_map)
        names = sorted(set(map(self._source, probe)))
        self._row_slots: dict[str, int | None] = {}
        if self._pad_column is not None and len(self._fingers) == 1 and len(names) <= len(FINGERS):
            slots = list(map(slot_named, names))
            if None in slots and set(slots) != {None}:
                raise ValueError(f"{quoted(names[slots.index(None)])} is no finger, as others are")
            is_named = None not in slots and len(set(slots)) == len(slots)
            self._row_slots = dict(
                zip(names, slots if is_named else range(len(names)), strict=True)
            )
            if not is_named:
                taken = ", ".join(map(" as ".join, zip(names, FINGERS, strict=False)))
                self._warn(f"its sensors are taken in order: {taken}")
        elif self._pad_column is not None:
            self._row_slots = {names[0]: None}
            self._warn(f"has several tactile topics; read {names[0]}, not {', '.join(names[1:])}")

    def _find_time(self, probe: list[Row], column_map: ColumnMap) -> None:
        """Also whether a frame takes several rows: by their names, or by their empty cells."""
        filled = [set(self._filled(row)) for row in probe]
        takes_turns = set().union(*filled) not in filled
        self._time = choose_time(
            self._header,
            [row.cells for row in probe],
            column_map,
            set(self._positions),
            shares_stamps=takes_turns or bool(self._row_slots),
        )
        self._has_finger_rows = len(self._row_slots) > 1 or (takes_turns and bool(self._time))

    def _check_times(self, probe: list[Row]) -> None:
        """Also of the first frames, so that most faults are found on opening."""
        frames = chain.from_iterable(self._one_by_one(probe, _Progress()))
        times_s = [frame.time_s for frame in islice(frames, _PROBE_FRAMES)]
        if frame_rate_hz(times_s, self.path, self._warn):
            for earlier_s, later_s in pairwise(times_s[:2]):
                if is_leap(earlier_s, later_s):
                    raise leap_error(self.path, earlier_s, later_s)

    def _plain_rows(self) -> PlainRows | None:
        if self._has_finger_rows or self._row_slots or any(f.lists for f in self._fingers.values()):
            return None
        width, separator = len(self._header), self._table.separator
        return PlainRows(self._fingers, self._time, width, separator, self._rate_hz)

    def _tips(self, row: Row) -> dict[int, Tip]:
        """By their slots; none for a row of another topic."""
        slots = self._filled(row) if self._has_finger_rows else self._fingers
        tips = {slot: self._tip(row, self._fingers[slot]) for slot in slots}
        if not self._row_slots:
            return tips
        if (name := self._source(row)) not in self._row_slots:
            if len(self._row_slots) > 1:
                self._warn(f"the sensor {quoted(name)} is not in the first rows, and is left out")
            return {}
        slot = self._row_slots[name]
        return tips if slot is None else dict(zip([slot], tips.values(), strict=False))

    def _time_s(self, row: Row, index: int) -> float:
        if self._time is None:
            return index / self._rate_hz
        try:
            return self._time.seconds(row.cells)
        except ValueError as error:
            raise self._error(row, self._time.position, str(error)) from error

    def _tip(self, row: Row, columns: FingerColumns) -> Tip:
        values = {name: self._counts(row, where, name) for name, where in columns.numbered.items()}
        for name, position in columns.lists.items():
            cell = row.cells[position]
            try:
                is_one_sample = name == "pac" and cell.strip()[:1].isdigit()
                values[name] = [parse_count(cell)] if is_one_sample else parse_list(cell)
            except ValueError as error:
                raise self._error(row, position, str(error)) from error
        pdc, tac, tdc = (values.get(name, (MISSING,))[0] for name in ("pdc", "tac", "tdc"))
        return Tip(values["electrodes"], values.get("pac", ()), pdc, tac, tdc)

    def _counts(self, row: Row, positions: list[int], channel: str) -> list[int]:
        cells = [row.cells[position] for position in positions]
        try:
            counts = parse_counts(cells)
        except ValueError as error:
            culprit = next(p for p in positions if not _is_count(row.cells[p]))
            raise self._error(row, culprit, str(error)) from error
        if MISSING in counts and channel != "pac" and any(map(is_blank, cells)):
            self._warn("has empty cells, which are read as missing values")
        return counts

    def _check_width(self, row: Row) -> None:
        """Refuse a row whose values may not stand under their names."""
        if not (cause := width_problem(row, len(self._header), self._usual_width)):
            return
        has_batches = any(len(one.numbered.get("pac", ())) > 2 for one in self._fingers.values())
        if has_batches and "cut short" not in cause:
            cause += "; if Pac batches vary in length, only the bag can be read"
        raise self._error(row, None, cause)

    def _check_last_column(self, probe: list[Row]) -> None:
        """pandas, given rows that end in a comma, moves every value one column to the left."""
        last = len(self._header) - 1
        for finger in self._fingers.values():
            positions = [p for group in finger.numbered.values() for p in group]
            is_spare = last in finger.numbered.get("pac", ())[2:]  # For a longer batch.
            if (
                last not in positions
                or is_spare
                or all(is_blank(probe[0].cells[p]) for p in positions)
            ):
                continue
            if all(last >= len(row.cells) or is_blank(row.cells[last]) for row in probe):
                cause = (
                    "has no values, so the row is cut short or its columns have shifted; "
                    "pandas needs index_col=False to read rows that end in a comma"
                )
                raise self._error(probe[0], last, cause)

    def _check_ending(self, row: Row) -> None:
        """The file ends without a line break, in a value shorter than any above it."""
        last = len(self._header) - 1
        if last in self._positions and row.cells[last].strip() != "0":
            cause = "seems cut short within this value; if it is whole, end the line"
            raise self._error(row, last, cause)

    def _warn_about_time(self, column_map: ColumnMap) -> None:
        if self._time is not None or column_map.rate_hz:
            return
        if self._is_tac or "slipped" in map(plain_name, self._header):
            self._warn("its rows are single, unrelated frames, not a time series")
        else:
            then = f", so {RATE_HZ} Hz is assumed"
            warn_of_stuck_time(self._header, column_map, self._warn, then)

    def _error(self, row: Row, position: int | None, cause: str) -> InputError:
        column = "" if position is None else f", column {self._header[position].strip()}"
        return InputError(self.path, f"line {row.line}{column}", cause)


def _find(path: Path) -> MappedTable:
    if table := find_table(path, count_tactile_names):
        return MappedTable(table, table.header.cells, has_no_header=False)
    if table := find_table(path, is_tac_row):
        return MappedTable(table, _TAC_HEADER, has_no_header=True)
    cause = (
        "is not tactile data, or is cut short: it is no bag, no MATLAB file and no table with "
        "columns such as ff_e1, left_taxel1_x or left_fx. For other columns, set robot.sensor and "
        "give a column map (--columns, robot.sensor_columns)"
    )
    raise InputError(path, None, cause)


def _align(header: list[str], first_row: list[str]) -> list[str]:
    """The names of the values in a row.

    A bag exported through YAML has a `-` before each finger in its header, and no value for it.
    """
    header = trimmed(header)
    named = [
        cell
        for cell, following in zip(header, [*header[1:], ""], strict=True)
        if not (_LIST_MARKER.fullmatch(cell.strip()) and plain_name(following).startswith("pac"))
    ]
    if len(header) - len(named) != len(FINGERS):
        return header
    return named if len(trimmed(first_row)) <= len(named) else header


def is_tac_row(cells: list[str]) -> bool:
    """Whether it is a line of a vision2tactile `.tac` file."""
    cells = trimmed(cells)
    return len(cells) == len(_TAC_HEADER) and not cells[0].strip() and all(map(_is_count, cells))


def _is_count(cell: str) -> bool:
    try:
        parse_count(cell)
    except ValueError:
        return False
    return True
