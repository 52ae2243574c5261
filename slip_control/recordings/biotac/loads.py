"""LOADS files: which fingertip carried which known load, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from slip_control.errors import InputError
from slip_control.limits import LIST_BYTES
from slip_control.recordings.cells import is_blank, parse_number, quoted, reads_either_way
from slip_control.recordings.decimal_marks import clear_rows
from slip_control.recordings.delimited import Delimited, Row, find_table, plain_name, trimmed
from slip_control.recordings.recording import reading
from slip_control.recordings.time_names import suggested_time
from slip_control.tactile.biotac.frame import FINGERS

LIGHTEST_N, HEAVIEST_N = 0.05, 60.0
SHORTEST_S = 0.3
_NEWTONS_PER_UNIT = {"force_n": 1.0, "mass_g": 9.81e-3, "mass_kg": 9.81}
_NEEDED = ("finger", "start_s", "end_s")
_QUANTITIES = ("force", "load", "mass", "weight")
_SPELLINGS = {
    "finger": ("fingertip", "digit", "pad"),
    "start_s": ("start", "starts", "start_time", "start_time_s", "from_s"),
    "end_s": ("end", "ends", "end_time", "end_time_s", "stop", "stop_s", "to_s"),
    "force_n": ("newtons", "forcen", "load_n", "weight_n"),
    "mass_g": ("grams", "g", "massg", "load_g", "weight_g"),
    "mass_kg": ("kilograms", "kg", "masskg", "load_kg", "weight_kg"),
}
_COLUMNS = {other: name for name, others in _SPELLINGS.items() for other in (name, *others)}
_FINGER_NAMES = {
    **dict(zip(("first", "middle", "ring", "little", "thumb"), FINGERS, strict=True)),
    "index": "ff",
}


@dataclass(frozen=True)
class Load:
    """A steady normal force on one fingertip. Times count from the recording's first frame."""

    finger: str
    start_s: float
    end_s: float
    force_n: float
    line: int


def read_loads(path: Path, pads: Sequence[str] = FINGERS) -> list[Load]:
    """Read a LOADS file. Rows without a load (0) are left out: the tare gives that level."""
    with reading(path):
        table = find_table(
            path,
            lambda cells: len({_COLUMNS.get(plain_name(c)) for c in cells} - {None}),
            LIST_BYTES,
        )
        if table is None:
            cause = "has no header with the columns finger, start_s, end_s and force_n or mass_g"
            raise InputError(path, None, cause)
        parse = _RowParser(table, pads)
        rows = clear_rows(table, parse.numeric)
        loads = [load for load in map(parse, rows) if load.force_n > 0]
    if not loads:
        raise InputError(path, None, "has a header but no loads")
    in_order = sorted(loads, key=lambda load: (load.finger, load.start_s))
    for before, load in pairwise(in_order):
        if load.finger == before.finger and load.start_s < before.end_s:
            cause = f"{load.finger} still carries the load of line {before.line} at that time"
            raise InputError(path, f"line {load.line}, column start_s", cause)
    return loads


class _RowParser:
    def __init__(self, table: Delimited, pads: Sequence[str]) -> None:
        self._pads = pads
        self._fingers = {name: pad for name, pad in _FINGER_NAMES.items() if pad in pads}
        self._fingers |= {pad.lower(): pad for pad in pads}
        self._table = table
        plain = [plain_name(cell) for cell in trimmed(table.header.cells)]
        self._names = [_COLUMNS.get(name, name) for name in plain]
        for column in _SPELLINGS:
            if self._names.count(column) > 1:
                raise self._error(table.header, column, "is given more than once")
            if column in _NEEDED and column not in self._names:
                raise self._missing(column)
        numbers = {*_NEEDED[1:], *_NEWTONS_PER_UNIT}
        self.numeric = {at: name for at, name in enumerate(self._names) if name in numbers}
        self._units = [name for name in self._names if name in _NEWTONS_PER_UNIT]
        if not self._units:
            vague = next((name for name in plain if name.startswith(_QUANTITIES)), None)
            cause = "has no unit that we know" if vague else "is missing from the header"
            hint = "name it force_n, mass_g or mass_kg"
            raise self._error(table.header, vague or "force_n", f"{cause}; {hint}")

    def _missing(self, column: str) -> InputError:
        header = self._table.header
        for cell in header.cells:
            if f"{suggested_time(cell)}_s" == column:
                return self._error(header, cell.strip(), f"is not known; give {column}, in seconds")
        return self._error(header, column, "is missing from the header")

    def __call__(self, row: Row) -> Load:
        found, expected = len(trimmed(row.cells)), len(self._names)
        if found > expected:
            cause = f"has {found} values where {expected} columns are named"
            raise self._error(row, None, f"{cause}; use a decimal point, not a comma")
        cells = dict.fromkeys(self._names, "")
        cells.update(zip(self._names, map(str.strip, row.cells), strict=False))
        finger = self._fingers.get(cells["finger"].lower())
        if finger is None:
            cause = f"is {quoted(cells['finger'])}; choose from {', '.join(self._pads)}"
            raise self._error(row, "finger", cause)
        start_s, end_s = (self._number(row, name, cells[name]) for name in ("start_s", "end_s"))
        if not 0 <= start_s < 1e6:
            cause = f"is {start_s:g}; it counts seconds from the recording's first frame"
            raise self._error(row, "start_s", cause)
        if not SHORTEST_S - 1e-9 <= end_s - start_s < 1e6:
            cause = f"is {end_s:g}; a load must last at least {SHORTEST_S:g} s from {start_s:g}"
            raise self._error(row, "end_s", cause)
        given = [unit for unit in self._units if not is_blank(cells[unit])] or self._units[:1]
        force_n, *others = (self._force_n(row, unit, cells[unit]) for unit in given)
        if any(abs(other - force_n) > 0.03 * force_n for other in others):
            raise self._error(row, given[0], f"disagrees with {' and '.join(given[1:])}")
        return Load(finger, start_s, end_s, force_n, row.line)

    def _force_n(self, row: Row, unit: str, cell: str) -> float:
        amount = self._number(row, unit, cell)
        if unit == "mass_g" and reads_either_way(cell) and 0 < amount < 10:
            cause = f"{quoted(cell)} is unclear; write it without a thousands separator"
            raise self._error(row, unit, cause)
        force_n = amount * _NEWTONS_PER_UNIT[unit]
        if force_n and not LIGHTEST_N <= force_n <= HEAVIEST_N:
            span = f"{LIGHTEST_N:g} to {HEAVIEST_N:g} N"
            raise self._error(row, unit, f"is {force_n:g} N, outside {span}; is the unit right?")
        return force_n

    def _number(self, row: Row, column: str, cell: str) -> float:
        if is_blank(cell):
            raise self._error(row, column, "has no value")
        try:
            return float(parse_number(cell))
        except ValueError as error:
            raise self._error(row, column, f"{quoted(cell)} is not a number") from error

    def _error(self, row: Row, column: str | None, cause: str) -> InputError:
        where = f"line {row.line}, column {column}" if column else f"line {row.line}"
        return InputError(self._table.path, where, cause)
