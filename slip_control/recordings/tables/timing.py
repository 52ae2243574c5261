"""Which column of a recording's table tells the time, by the column map or by its name."""

import re

from slip_control.recordings.cells import is_blank, quoted
from slip_control.recordings.delimited import Warn
from slip_control.recordings.stamps import NS_PER_S
from slip_control.recordings.tables.column_map import SETTING, TICKS_PER_S, ColumnMap, position_of
from slip_control.recordings.time_column import TimeColumn, find_time, time_positions
from slip_control.recordings.time_names import like_a_time


def choose_time(
    header: list[str],
    rows: list[list[str]],
    column_map: ColumnMap,
    taken: set[int],
    *,
    shares_stamps: bool = True,
) -> TimeColumn | None:
    """None if the rows have to be counted. Raises `ValueError` if that would be a guess.

    Args:
        taken: The positions of the sensor's own columns.
        shares_stamps: A frame may take several rows. If not, readings that differ under one stamp
            show a clock too coarse to time them.
    """
    if column_map.rate_hz:
        return None
    if isinstance(column_map.time, tuple):
        seconds, nanoseconds = (position_of(column, header) for column in column_map.time)
        return TimeColumn(seconds, 1, nanoseconds)
    if column_map.time or column_map.time_unit:
        named = [position_of(column_map.time, header)] if column_map.time else []
        if not (positions := named or time_positions(header)):
            raise ValueError("time_unit is given, but no time column; name it as `time`")
        if column_map.time_unit:
            return TimeColumn(positions[0], TICKS_PER_S[column_map.time_unit])
        name = header[positions[0]] if positions[0] in time_positions(header) else "time"
        header = [name * (at == positions[0]) for at in range(len(header))]
    if time := find_time(header, _distinct(rows, header, set() if shares_stamps else taken)):
        return time
    for at in time_positions(header):
        if (
            len(rows) > 1
            and _varies(rows, at)
            and not _is_time(cell := "".join(rows[0][at : at + 1]))
        ):
            cause = "which is neither a number nor an ISO date and time; save it as a number"
            raise ValueError(f"column {header[at].strip()!r} holds {quoted(cell)}, {cause}")
    for at in sorted(set(range(len(header))) - taken - set(time_positions(header))):
        varies = len(rows) == 1 or _varies(rows, at)
        name = header[at]
        if varies and (like_a_time([name]) or re.search("time|elapsed|stamp", name.lower())):
            raise ValueError(
                f"column {header[at].strip()!r} looks like a time, but may not be; name it time_s "
                f"or time_ms, or give `time` or `rate_hz` in a column map (--columns, {SETTING})"
            )
    return None


def warn_of_stuck_time(
    header: list[str], column_map: ColumnMap, warn: Warn, then: str = ""
) -> None:
    """For a table in which `choose_time` found none. `then` says what follows."""
    named = [] if column_map.time is None else [column_map.time]
    positions = [position_of(one, header) for one in named if not isinstance(one, tuple)]
    if not column_map.rate_hz and (positions := positions or time_positions(header)):
        warn(f"column {header[positions[0]].strip()!r} holds no advancing times{then}")


def _varies(rows: list[list[str]], position: int) -> bool:
    return len({tuple(cells[position : position + 1]) for cells in rows}) > 1


def _is_time(cell: str) -> bool:
    try:
        TimeColumn(0, NS_PER_S).seconds([cell])
    except ValueError:
        return is_blank(cell)
    return True


def _distinct(rows: list[list[str]], header: list[str], others: set[int]) -> list[list[str]]:
    """Without the rows that repeat the time and the `others`, as several pads' or copies do."""
    positions = [*time_positions(header), *others]
    by_time = {tuple(cells[at] for at in positions if at < len(cells)): cells for cells in rows}
    return list(by_time.values()) if len(by_time) > max(len(rows) // 20, 1) else rows
