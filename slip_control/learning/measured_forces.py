"""FORCES files: what a force sensor measured on one pad."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import SERIES_BYTES
from slip_control.recordings.cells import is_blank, parse_number, quoted
from slip_control.recordings.decimal_marks import clear_rows
from slip_control.recordings.delimited import Delimited, Row, find_table, plain_name, trimmed
from slip_control.recordings.recording import reading
from slip_control.recordings.series_times import check_times
from slip_control.recordings.time_names import like_a_time

COLUMNS = ("time_s", "fx_n", "fy_n", "fz_n")
LARGEST_N = 200.0
_TICKS_PER_S = {
    "t": 1,
    "time": 1,
    "time_s": 1,
    "time_ms": 10**3,
    "time_us": 10**6,
    "time_ns": 10**9,
}
_NAMES = {name: full for full in COLUMNS for name in (full, full[:-2])}


class MeasuredForces(NamedTuple):
    """Rising times, shape (n,), and the force along x, y and z at each, shape (n, 3), N."""

    time_s: np.ndarray
    force_n: np.ndarray


def read_forces(path: Path) -> MeasuredForces:
    """Read a FORCES file. Rows with a blank force are left out, and other columns are ignored."""
    with reading(path):
        table = find_table(path, lambda cells: len(set(_names(cells)) & set(COLUMNS)), SERIES_BYTES)
        if table is None:
            raise InputError(path, None, f"has no header with the columns {', '.join(COLUMNS)}")
        names = _names(trimmed(table.header.cells))
        _check_header(table, names)
        positions = [names.index(column) for column in COLUMNS]
        numeric = {at: table.header.cells[at] for at in positions}
        rows = [[row.line, *_values(path, row, names)] for row in clear_rows(table, numeric)]
    lines, ticks, force_n = np.split(np.reshape(rows, (-1, 5)), [1, 2], axis=1)
    time_s = ticks[:, 0] / _TICKS_PER_S[plain_name(table.header.cells[positions[0]])]
    measured = np.isfinite(force_n).all(axis=1)
    if measured.sum() < 2:
        raise InputError(path, None, "has a header but no forces")
    check_times(table, positions[0], time_s, lines[:, 0].astype(int))
    return MeasuredForces(time_s[measured], force_n[measured])


def _names(cells: list[str]) -> list[str]:
    """Which of `COLUMNS` each cell is, or "". A time in seconds wins over one in another unit."""
    plain = [plain_name(cell) for cell in cells]
    ticks = min((_TICKS_PER_S[name] for name in plain if name in _TICKS_PER_S), default=1)
    return ["time_s" if _TICKS_PER_S.get(name) == ticks else _NAMES.get(name, "") for name in plain]


def _check_header(table: Delimited, names: list[str]) -> None:
    line = f"line {table.header.line}"
    if "time_s" not in names and (like := like_a_time(table.header.cells)):
        cause = "is not known; if it is the time, name it time_s or time_ms"
        raise InputError(table.path, f"{line}, column {like}", cause)
    for column in COLUMNS:
        if names.count(column) != 1:
            cause = "is given more than once" if column in names else "is missing"
            raise InputError(table.path, f"{line}, column {column}", cause)


def _values(path: Path, row: Row, names: list[str]) -> list[float]:
    if not len(trimmed(row.cells)) <= len(names) <= len(row.cells):
        cause = f"has {len(row.cells)} values where {len(names)} columns are named"
        raise InputError(path, f"line {row.line}", cause)
    values = []
    for column in COLUMNS:
        cell, where = row.cells[names.index(column)], f"line {row.line}, column {column}"
        is_force = column != "time_s"
        try:
            value = math.nan if is_force and is_blank(cell) else float(parse_number(cell))
        except ValueError as error:
            raise InputError(path, where, f"{quoted(cell)} is not a number") from error
        if abs(value) > (LARGEST_N if is_force else 1e21):
            raise InputError(path, where, f"{quoted(cell)} is too large; is the unit right?")
        values.append(value)
    return values
