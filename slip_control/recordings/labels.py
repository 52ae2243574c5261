"""LABELS files: which recordings slip, and when."""

import csv
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.files import new_file
from slip_control.limits import LIST_BYTES
from slip_control.recordings.cells import is_blank, parse_number, quoted
from slip_control.recordings.decimal_marks import clear_rows
from slip_control.recordings.delimited import Delimited, Row, find_table, plain_name, trimmed
from slip_control.recordings.frame_labels import frame_label_files, stretches
from slip_control.recordings.recording import reading
from slip_control.recordings.time_names import suggested_time

COLUMNS = ("file", "label", "onset_s", "direction", "group", "start_s", "end_s")
_SPELLINGS = {
    "file": ("filename", "file_name"),
    "onset_s": ("onset", "onsets"),
    "start_s": ("start", "starts", "start_time_s", "from_s"),
    "end_s": ("end", "ends", "end_time_s", "stop_s", "to_s"),
}
_ALIASES = {other: name for name, others in _SPELLINGS.items() for other in others}
_TIMES = ("onset_s", "start_s", "end_s")
_ANY_TIME = re.compile(r".*\d.*")
_RELATIVE_TIME = re.compile(r"(?!\d{8})[\d.,]+\s*(?![ap]m)[a-z]{0,7}")
"""Not a date, a Unix time or a time of day, as in a note of when the recording was made."""
_ROUNDING_S = 0.001
"""Stretches may overlap by this much."""


@dataclass(frozen=True)
class Label:
    """What is known about one recording, or about one stretch of it.

    Attributes:
        file: The recording.
        slip: Whether the object slips in it.
        onset_s: When the slip starts, counted from the recording's first frame.
        direction: Which way it slips, in lower case.
        group: The object; a split never cuts through a group.
        start_s, end_s: The stretch, on the clock of `onset_s`; by default, from the first frame
            and to the last. A frame at `end_s` is not in it.
    """

    file: Path
    slip: bool
    onset_s: float | None = None
    direction: str | None = None
    group: str | None = None
    start_s: float | None = None
    end_s: float | None = None

    @property
    def is_stretch(self) -> bool:
        return self.start_s is not None or self.end_s is not None

    @property
    def span_s(self) -> tuple[float, float]:
        """The time that it speaks of."""
        return self.start_s or 0.0, math.inf if self.end_s is None else self.end_s

    @property
    def slips_from_s(self) -> float | None:
        """The onset; without one, the start of a stretch that slips."""
        return (
            self.span_s[0]
            if self.slip and self.is_stretch and self.onset_s is None
            else self.onset_s
        )


def read_labels(path: str | Path, settings: Mapping[str, Any] | None = None) -> list[Label]:
    """Read a LABELS file. Each `file` becomes absolute; whether it exists is not checked.

    A `slip_label.csv`, or a folder with several, gives stretches, and each trial is a group.
    Those recordings are opened for their times, with `settings` as in `open_recording`.
    """
    path = Path(path)
    if files := [file.resolve() for file in frame_label_files(path)]:
        labels = [
            Label(file.parent, slip, group=file.parent.name, start_s=start_s, end_s=end_s)
            for file in files
            for slip, start_s, end_s in stretches(file, settings)
        ]
        if not labels:
            raise InputError(path, None, "labels no frame in which the object is held")
        return labels
    with reading(path):
        table = find_table(
            path, lambda cells: len(set(map(_name, cells)) & set(COLUMNS)), LIST_BYTES
        )
        if table is None:
            raise InputError(path, None, "has no header with the columns file and label")
        parse = _RowParser(table)
        rows = [(parse(row), row.line) for row in clear_rows(table, parse.times)]
    if not rows:
        raise InputError(path, None, "has a header but no rows")
    _refuse_overlaps(path, dict(reversed(rows)))
    return [replace(label, group=parse.group_of.get(label.file)) for label, _ in rows]


def by_file(labels: Iterable[Label]) -> dict[Path, list[Label]]:
    """Each recording's labels, without repeats."""
    files: dict[Path, list[Label]] = {}
    for label in dict.fromkeys(labels):
        files.setdefault(label.file, []).append(label)
    return files


def _refuse_overlaps(path: Path, lines: dict[Label, int]) -> None:
    for labels in by_file(lines).values():
        in_order = sorted(labels, key=lambda label: (label.span_s, lines[label]))
        for first, second in pairwise(in_order):
            stretches = first.is_stretch or second.is_stretch
            if stretches and second.span_s[0] < first.span_s[1] - _ROUNDING_S:
                until = "its end" if first.end_s is None else f"{first.end_s:g} s"
                cause = (
                    f"overlaps line {lines[first]}, which labels {first.file.name} until {until}"
                )
                raise InputError(path, f"line {lines[second]}, column start_s", cause)


def write_labels(path: str | Path, labels: Iterable[Label]) -> None:
    """Write a new LABELS file that names each recording relative to itself."""
    path, labels = Path(path), list(labels)
    width = len(COLUMNS) - (0 if any(label.is_stretch for label in labels) else 2)
    with new_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS[:width])
        for label in labels:
            relative = os.path.relpath(label.file.resolve(), path.parent.resolve())
            times_s = label.onset_s, label.start_s, label.end_s
            onset_s, *span_s = (None if time_s is None else float(time_s) for time_s in times_s)
            verdict = "slip" if label.slip else "stable"
            cells = [relative, verdict, onset_s, label.direction, label.group, *span_s]
            writer.writerow(cells[:width])


def _name(cell: str) -> str:
    name = plain_name(cell)
    return _ALIASES.get(name, name)


class _RowParser:
    def __init__(self, table: Delimited) -> None:
        self._table = table
        self._names = [_name(cell) for cell in trimmed(table.header.cells)]
        self._slips: dict[Path, bool] = {}
        self._groups: dict[str, str] = {}
        self.group_of: dict[Path, str] = {}
        self._fewest_cells: int | None = None
        for column in COLUMNS[:2]:
            if column not in self._names:
                raise self._error(table.header, column, "is missing from the header")
        for name in self._names:
            if name in COLUMNS and self._names.count(name) > 1:
                raise self._error(table.header, name, "is given more than once")
        self.times = {at: name for at, name in enumerate(self._names) if name in _TIMES}
        for position, name in enumerate(self._names):
            if name not in COLUMNS:
                self._refuse_a_lost_time(position)

    def _refuse_a_lost_time(self, position: int) -> None:
        """An unknown column is left out, unless it seems to hold a time that no other gives."""
        kind = suggested_time(self._table.header.cells[position])
        if kind in (None, "offset"):
            return
        meant = "onset_s" if kind == "time" else f"{kind}_s"
        # The end of a slip is not that of a stretch, and no label needs it.
        if kind == "end" and "slip" in self._names[position]:
            return
        if meant in self._names and self._holds(self._names.index(meant), _ANY_TIME):
            return
        if self._holds(position, _ANY_TIME if kind == "onset" else _RELATIVE_TIME):
            cause = f"is not known; give {meant}, in seconds, or remove it if it is not that"
            raise self._error(self._table.header, self._names[position], cause)

    def _holds(self, position: int, value: re.Pattern[str]) -> bool:
        cells = (row.cells[position] for row in self._table.rows() if position < len(row.cells))
        return any(value.fullmatch(cell.strip()) for cell in cells)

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
        onset_s, start_s, end_s = self._times_s(row, cells, slip)
        if start_s is None and end_s is None and self._slips.setdefault(file, slip) != slip:
            cause = "is listed as both slip and stable; give each stretch a start_s and an end_s"
            raise self._error(row, "label", f"{cells['file']} {cause}")
        direction = None if is_blank(cells["direction"]) else cells["direction"].lower()
        group = None if is_blank(cells["group"]) else cells["group"]
        if group:  # Were Cup and cup two groups, one object could be on both sides of a split.
            group = self._groups.setdefault(group.casefold(), group)
            if self.group_of.setdefault(file, group) != group:
                raise self._error(row, "group", f"{cells['file']} is listed in two groups")
        return Label(file, slip, onset_s, direction, group, start_s, end_s)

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

    def _times_s(self, row: Row, cells: dict[str, str], slip: bool) -> list[float | None]:
        """The onset, the start and the end."""
        if not slip and not is_blank(cells["onset_s"]):
            raise self._error(row, "onset_s", "is given for a stable recording; leave it empty")
        times_s = [self._time_s(row, name, cells[name]) for name in _TIMES]
        onset_s, start_s, end_s = times_s
        start_s, end_s = start_s or 0.0, math.inf if end_s is None else end_s
        if end_s <= start_s:
            raise self._error(
                row, "end_s", f"is {end_s:g}, which is not after {start_s:g}, the start"
            )
        if onset_s is not None and not start_s <= onset_s < end_s:
            raise self._error(row, "onset_s", f"is {onset_s:g}, which is outside its stretch")
        return times_s

    def _time_s(self, row: Row, column: str, cell: str) -> float | None:
        if is_blank(cell):
            return None
        try:
            time_s = float(parse_number(cell))
        except ValueError as error:
            raise self._error(row, column, str(error)) from error
        if not 0 <= time_s < 1e6:
            cause = f"is {time_s:g}; it counts seconds from the recording's first frame"
            raise self._error(row, column, cause)
        return time_s

    def _error(self, row: Row, column: str | None, cause: str) -> InputError:
        where = f"line {row.line}, column {column}" if column else f"line {row.line}"
        return InputError(self._table.path, where, cause)
