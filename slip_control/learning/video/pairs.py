"""Which video goes with which recording, and how to read it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.learning.video.onset import TRAVEL_PX
from slip_control.learning.video.region import Region
from slip_control.limits import LIST_BYTES
from slip_control.recordings.cells import is_blank, parse_number, quoted
from slip_control.recordings.decimal_marks import clear_rows
from slip_control.recordings.delimited import Delimited, Row, find_table, plain_name, trimmed
from slip_control.recordings.recording import reading
from slip_control.recordings.time_names import suggested_time

SHARED_EVENTS = ("joints", "knock")
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts")
_RECORDING_SUFFIXES = (".mcap", ".bag", ".db3", ".csv", ".mat")


@dataclass(frozen=True)
class Pair:
    """A video and the recording made with it.

    Attributes:
        offset_s: The recording's time at the video's first frame, or one of `SHARED_EVENTS`.
        start_s: Where in the video to start looking; by default once the object is held.
        region: Around the object, in the first frame looked at; by default the whole frame.
        reference: On the hand, in that frame. Motion is then measured against it.
        fps: The rate at which a slow-motion video was filmed.
    """

    video: Path
    recording: Path
    offset_s: float | str | None = None
    start_s: float | None = None
    end_s: float | None = None
    region: Region | None = None
    reference: Region | None = None
    speed_px_s: float | None = None
    travel_px: float = TRAVEL_PX
    fps: float | None = None
    group: str | None = None
    direction: str | None = None


def _number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not least <= (value := float(parse_number(text))) <= most:
            raise ValueError(f"is {value:g}; it must be from {least:g} to {most:g}")
        return value

    return parse


def _offset(text: str) -> float | str:
    if text.lower() in SHARED_EVENTS:
        return text.lower()
    try:
        return _number(-1e6, 1e6)(text)
    except ValueError as error:
        choices = " or ".join(SHARED_EVENTS)
        raise ValueError(f"is {quoted(text)}; give seconds, {choices}") from error


PARSERS: dict[str, Callable[[str], Any]] = {
    "offset_s": _offset,
    "start_s": _number(0, 1e6),
    "end_s": _number(0, 1e6),
    "region": Region.parse,
    "reference": Region.parse,
    "speed_px_s": _number(0.1, 1e5),
    "travel_px": _number(0.1, 1e3),
    "fps": _number(1, 1e5),
    "group": str,
    "direction": str.lower,
}
"""From the text of an option or a cell to a field of `Pair`. Each raises `ValueError`."""
_ALIASES = {"file": "recording", **{name.partition("_")[0]: name for name in PARSERS}}
_COLUMNS = ("video", "recording", *PARSERS)
_NUMERIC = ("offset_s", "start_s", "end_s", "speed_px_s", "travel_px", "fps")


def pairs_from_paths(paths: Sequence[Path], options: Mapping[str, Any]) -> Iterator[Pair]:
    """Each video is followed by its recording; a folder stands for the one of each in it."""
    rest = iter(paths)
    for path in rest:
        if path.is_dir():
            video = _only(path, "video", VIDEO_SUFFIXES)
            yield Pair(video, _only(path, "recording", _RECORDING_SUFFIXES), **options)
        elif path.suffix.lower() in _RECORDING_SUFFIXES:
            cause = "is not a video; name each video before its recording, or a table by --pairs"
            raise InputError(path, None, cause)
        elif (recording := next(rest, None)) is None:
            cause = "must be followed by its recording" if path.exists() else "does not exist"
            raise InputError(path, None, cause)
        else:
            yield Pair(path, recording, **options)


def read_pairs(path: Path, options: Mapping[str, Any]) -> list[Pair]:
    """A table with a row a pair. Empty cells and absent columns take their value from `options`."""
    with reading(path):
        table = find_table(
            path, lambda cells: len(set(map(_name, cells)) & set(_COLUMNS)), LIST_BYTES
        )
        names = list(map(_name, trimmed(table.header.cells))) if table else []
        if table is None or not {"video", "recording"} <= set(names):
            raise InputError(path, None, "has no header with the columns video and recording")
        for name in names:
            if name in _COLUMNS and names.count(name) > 1:
                raise InputError(path, f"column {name}", "is given more than once")
            if name not in _COLUMNS and (meant := _ALIASES.get(name.partition("_")[0])) in PARSERS:
                raise InputError(path, f"column {name}", f"is not known; give {meant}")
            if name not in _COLUMNS and (meant := _lost_time(name)) and meant not in names:
                raise InputError(
                    path, f"column {name}", f"is not known; give {meant}, or remove it"
                )
        numeric = {at: name for at, name in enumerate(names) if name in _NUMERIC}
        pairs = [_pair(table, names, row, options) for row in clear_rows(table, numeric)]
    if not pairs:
        raise InputError(path, None, "has a header but no rows")
    return pairs


def _name(cell: str) -> str:
    return _ALIASES.get(plain_name(cell), plain_name(cell))


def _lost_time(name: str) -> str | None:
    """The column that an unknown name, such as `video_offset_s`, may stand for."""
    kind = suggested_time(name)
    return f"{kind}_s" if kind in ("offset", "start", "end") else None


def _pair(table: Delimited, names: list[str], row: Row, options: Mapping[str, Any]) -> Pair:
    if (found := len(trimmed(row.cells))) > len(names):
        cause = f"has {found} values for {len(names)} columns; write a region with spaces or quotes"
        raise InputError(table.path, f"line {row.line}", cause)
    cells = {n: c.strip() for n, c in zip(names, row.cells, strict=False) if not is_blank(c)}
    values = {}
    for name in _COLUMNS:
        try:
            if name not in PARSERS:
                if "\0" in cells.get(name, "\0"):
                    raise ValueError("does not name a file")
                values[name] = table.path.parent / cells[name].replace("\\", "/")
            elif cell := cells.get(name):
                values[name] = PARSERS[name](cell)
        except ValueError as error:
            raise InputError(table.path, f"line {row.line}, column {name}", str(error)) from error
    return replace(Pair(Path(), Path(), **options), **values)  # type: ignore[arg-type]


def _only(folder: Path, kind: str, suffixes: tuple[str, ...]) -> Path:
    found = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in suffixes]
    if len(found) != 1:
        cause = f"holds {len(found)} {kind}s, not one; name each video and its recording"
        raise InputError(folder, None, cause)
    return found[0]
