"""Finding a table's time column, and its unit where the name gives none."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

from slip_control.recordings.cells import is_blank, parse_number
from slip_control.recordings.delimited import plain_name
from slip_control.recordings.stamps import NS_PER_S

_UNITS = {
    1: "s|secs?|seconds?",
    10**3: "ms|msecs?|millis|milliseconds?",
    10**6: "us|usecs?|micros|microseconds?",
    NS_PER_S: "ns|nsecs?|nanos|nanoseconds?",
}
"""Names by ticks per second."""
_UNIT = f"(?:_?(?P<unit>{'|'.join(_UNITS.values())}))?"
_SECONDS = re.compile(r"(\w*stamp_?)?secs?")
_NANOSECONDS = re.compile(r"(\w*stamp_?)?(nsecs?|nanosecs?)")
_PLAIN = re.compile(r"(\d{1,20})(?:\.(\d{1,20}))?", re.ASCII)
_BEST_FIRST = (
    re.compile(rf"(\w*header_?)?stamp{_UNIT}"),
    re.compile(rf"(t|time|time_?stamp|date_?time|elapsed|seconds|secs?){_UNIT}"),
    re.compile(rf"\w*(time|time_?stamp){_UNIT}"),
)
_PERIODS_S = (Decimal("0.0015"), Decimal("0.25"))
"""Frame periods that we take for granted. The span is under 1000, so at most one unit fits."""
_UNIX_TIMES_S = (10**9, 4 * 10**9)


@dataclass(frozen=True)
class TimeColumn:
    """Where a row's time is; `nanoseconds` is the second column of a split stamp."""

    position: int
    ticks_per_s: int = 1
    nanoseconds: int | None = None

    def seconds(self, cells: list[str]) -> float:
        """The time of a row. Raises `ValueError`."""
        if self.nanoseconds is None and (plain := _PLAIN.fullmatch(cells[self.position])):
            whole, fraction = plain.groups("")
            quick_s = int(whole + fraction) / (self.ticks_per_s * 10 ** len(fraction))
            if quick_s <= 10**12:
                return quick_s
        time_s = _parse_time(cells[self.position]) / self.ticks_per_s
        if self.nanoseconds is not None:
            time_s += parse_number(cells[self.nanoseconds]) / NS_PER_S
        if abs(time_s) > 10**12:
            raise ValueError(f"{time_s:.3g} s is too large for a time")
        return float(time_s)


def time_positions(header: list[str]) -> list[int]:
    """The columns whose names suggest a time: header stamps first, receive times last."""
    names = [plain_name(cell) for cell in header]
    found = (
        position
        for pattern in _BEST_FIRST
        for position, name in enumerate(names)
        if pattern.fullmatch(name)
    )
    return list(dict.fromkeys(found))


def find_time(header: list[str], rows: list[list[str]]) -> TimeColumn | None:
    """The best time column that advances over `rows`. Raises `ValueError` if its unit is unclear.

    A column may not advance because it is empty, is all zeros, or was rounded by a spreadsheet.
    """
    names = [plain_name(cell) for cell in header]
    seconds = [position for position, name in enumerate(names) if _SECONDS.fullmatch(name)]
    nanos = [position for position, name in enumerate(names) if _NANOSECONDS.fullmatch(name)]
    for whole, part in zip(seconds, nanos, strict=False):  # Each topic has a pair.
        if any(_values(rows, whole)) or any(_values(rows, part)):
            return TimeColumn(whole, 1, part)
    for position in time_positions(header):
        values = _values(rows, position)
        steps = [later - earlier for earlier, later in pairwise(values)]
        step = abs(median_low(steps)) if steps else None
        if values and step != 0:
            return TimeColumn(position, _ticks_per_s(header[position], values[0], step))
    return None


def _ticks_per_s(cell: str, first: Decimal, step: Decimal | None) -> int:
    name = plain_name(cell)
    match = next(match for pattern in _BEST_FIRST if (match := pattern.fullmatch(name)))
    unit = "" if name.endswith(("times", "stamps")) else match["unit"] or name
    named = (ticks for ticks, names in _UNITS.items() if re.fullmatch(names, unit))
    by_step = (ticks for ticks in _UNITS if step and _PERIODS_S[0] <= step / ticks <= _PERIODS_S[1])
    by_date = (ticks for ticks in _UNITS if _UNIX_TIMES_S[0] <= first / ticks <= _UNIX_TIMES_S[1])
    if ticks := next(named, 0) or next(by_step, 0) or next(by_date, 0):
        return ticks
    if step is None or Decimal("0.0001") <= step < _PERIODS_S[0]:
        return 1
    raise ValueError(
        f"column {cell.strip()!r} advances by {step:g} a row, which leaves its unit unclear; "
        "name it time_s, time_ms, time_us or time_ns"
    )


def _values(rows: list[list[str]], position: int) -> list[Decimal]:
    values = []
    for cells in rows:
        if position < len(cells) and not is_blank(cells[position]):
            try:
                values.append(_parse_time(cells[position]))
            except ValueError:
                continue  # Reading the row reports it, with its line.
    return values


def _parse_time(cell: str) -> Decimal:
    if ":" not in cell:
        return parse_number(cell)
    moment = datetime.fromisoformat(cell.strip())
    return Decimal(f"{moment.replace(tzinfo=moment.tzinfo or UTC).timestamp():.6f}")
