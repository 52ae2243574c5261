"""A label for every frame, in a `slip_label.csv` beside a trial's tables."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.limits import SERIES_BYTES
from slip_control.recordings.cells import parse_number, quoted
from slip_control.recordings.delimited import Row, find_table, plain_name
from slip_control.recordings.formats import open_recording
from slip_control.recordings.recording import reading

NAME = "slip_label.csv"
_SLIP, _FALLEN = "slip", "fail"


def frame_label_files(path: Path) -> list[Path]:
    """Those in a folder, at any depth; or the file itself, if it is one."""
    if not path.is_dir():
        return [path] if path.name.lower() == NAME else []
    if not (found := sorted(path.rglob(NAME))):
        raise InputError(path, None, f"is a folder without any {NAME}; name a LABELS file")
    return found


def stretches(
    path: Path, settings: Mapping[str, Any] | None
) -> Iterator[tuple[bool, float, float | None]]:
    """Whether each run of frames slips, its start and its end. A fallen object's are left out."""
    verdicts = _verdicts(path)
    stamps_s = [sample.frame.time_s for sample in open_recording(path.parent, settings)]
    if len(stamps_s) != len(verdicts):
        cause = f"has {len(verdicts)} rows, but the recording beside it {len(stamps_s)} frames"
        raise InputError(path, None, cause)
    edges_s = [round(stamp_s - stamps_s[0], 6) for stamp_s in stamps_s]
    first = 0
    for slip, run in groupby(verdicts):
        after = first + len(list(run))
        if slip is not None:
            yield slip, edges_s[first], edges_s[after] if after < len(edges_s) else None
        first = after


def _verdicts(path: Path) -> list[bool | None]:
    with reading(path):
        table = find_table(
            path, lambda cells: len({*map(plain_name, cells)} & {_SLIP, _FALLEN}), SERIES_BYTES
        )
        names = [plain_name(cell) for cell in table.header.cells] if table else []
        if table is None or _SLIP not in names:
            raise InputError(path, None, f"has no header with the column {_SLIP}")
        return [
            None if _is_set(path, row, names, _FALLEN) else _is_set(path, row, names, _SLIP)
            for row in table.rows()
        ]


def _is_set(path: Path, row: Row, names: list[str], column: str) -> bool:
    cell = dict(zip(names, row.cells, strict=False)).get(column, "" if column in names else "0")
    try:
        return bool((0, 1).index(parse_number(cell.strip())))
    except ValueError as error:
        where = f"line {row.line}, column {column}"
        raise InputError(path, where, f"is {quoted(cell)}; write 0 or 1") from error
