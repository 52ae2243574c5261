"""LABELS files: which recordings slip, and when."""

import csv
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from slip_control.errors import InputError
from slip_control.files import new_file
from slip_control.recordings.cells import is_blank, parse_number, quoted, reads_either_way
from slip_control.recordings.delimited import Delimited, Row, find_table, plain_name, trimmed
from slip_control.recordings.recording import reading

COLUMNS = ("file", "label", "onset_s", "direction", "group")
_ALIASES = {"onset": "onset_s", "onsets": "onset_s", "filename": "file", "file_name": "file"}


@dataclass(frozen=True)
class Label:
    """What is known about one recording.

    Attributes:
        file: The recording.
        slip: Whether the object slips in it.
        onset_s: When the slip starts, counted from the recording's first frame.
        direction: Which way it slips, in lower case.
        group: The object; a split never cuts through a group.
    """

    file: Path
    slip: bool
    onset_s: float | None = None
    direction: str | None = None
    group: str | None = None


def read_labels(path: str | Path) -> list[Label]:
    """Read a LABELS file. Each `file` becomes absolute; whether it exists is not checked."""
    path = Path(path)
    with reading(path):
        table = find_table(path, lambda cells: len(set(map(_name, cells)) & set(COLUMNS)))
        if table is None:
            raise InputError(path, None, "has no header with the columns file and label")
        parse = _RowParser(table)
        labels = [parse(row) for row in table.rows()]
    if not labels:
        raise InputError(path, None, "has a header but no rows")
    return labels


def write_labels(path: str | Path, labels: Iterable[Label]) -> None:
    """Write a new LABELS file that names each recording relative to itself."""
    path = Path(path)
    with new_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for label in labels:
            relative = os.path.relpath(label.file.resolve(), path.parent.resolve())
            onset_s = None if label.onset_s is None else float(label.onset_s)
            verdict = "slip" if label.slip else "stable"
            writer.writerow([relative, verdict, onset_s, label.direction, label.group])


def _name(cell: str) -> str:
    name = plain_name(cell)
    return _ALIASES.get(name, name)


class _RowParser:
    def __init__(self, table: Delimited) -> None:
        self._table = table
        self._names = [_name(cell) for cell in trimmed(table.header.cells)]
        self._slips: dict[Path, bool] = {}
        self._groups: dict[str, str] = {}
        self._group_of: dict[Path, str] = {}
        self._fewest_cells: int | None = None
        for column in COLUMNS[:2]:
            if column not in self._names:
                raise self._error(table.header, column, "is missing from the header")
        for name in self._names:
            if name in COLUMNS and self._names.count(name) > 1:
                raise self._error(table.header, name, "is given more than once")
            if name.startswith("onset") and "onset_s" not in self._names:
                raise self._error(table.header, name, "is not known; give onset_s, in seconds")

    def __call__(self, row: Row) -> Label:
        self._check_width(row)
        cells = dict.fromkeys(COLUMNS, "")
        cells.update(zip(self._names, map(str.strip, row.cells), strict=False))
        if not cells["file"] or "\0" in cells["file"]:
            raise self._error(row, "file", "does not name a file")
        file = (self._table.path.parent / cells["file"].replace("\\", "/")).resolve()
        if (verdict := cells["label"].lower()) not in ("slip", "stable"):
            raise self._error(row, "label", f"is {quoted(cells['label'])}; write slip or stable")
        slip = verdict == "slip"
        if self._slips.setdefault(file, slip) != slip:
            raise self._error(row, "label", f"{cells['file']} is listed as both slip and stable")
        direction = None if is_blank(cells["direction"]) else cells["direction"].lower()
        group = None if is_blank(cells["group"]) else cells["group"]
        if group:  # Were Cup and cup two groups, one object could be on both sides of a split.
            group = self._groups.setdefault(group.casefold(), group)
            if self._group_of.setdefault(file, group) != group:
                raise self._error(row, "group", f"{cells['file']} is listed in two groups")
        return Label(file, slip, self._onset_s(row, cells["onset_s"], slip), direction, group)

    def _check_width(self, row: Row) -> None:
        """A row may leave out its last cells, unless that looks like the end of a cut file."""
        found, expected = len(trimmed(row.cells)), len(self._names)
        cause = f"has {found} values where {expected} columns are named"
        if found > expected:
            raise self._error(row, None, f"{cause}; quote any value that holds a separator")
        fewest = self._fewest_cells or 0
        if not row.ended and len(row.cells) < min(fewest, expected):
            raise self._error(row, None, f"is cut short: it {cause}")
        self._fewest_cells = min(fewest or expected, len(row.cells))

    def _onset_s(self, row: Row, cell: str, slip: bool) -> float | None:
        if is_blank(cell):
            return None
        if not slip:
            raise self._error(row, "onset_s", "is given for a stable recording; leave it empty")
        if self._table.separator == "," and "," in cell and reads_either_way(cell):
            raise self._error(row, "onset_s", f"{quoted(cell)} is unclear; use a decimal point")
        try:
            onset_s = float(parse_number(cell))
        except ValueError as error:
            raise self._error(row, "onset_s", str(error)) from error
        if not 0 <= onset_s < 1e6:
            cause = f"is {onset_s:g}; it counts seconds from the recording's first frame"
            raise self._error(row, "onset_s", cause)
        return onset_s

    def _error(self, row: Row, column: str | None, cause: str) -> InputError:
        where = f"line {row.line}, column {column}" if column else f"line {row.line}"
        return InputError(self._table.path, where, cause)
