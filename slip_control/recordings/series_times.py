"""Whether the times in a table of forces, poses, loads or labels can be seconds, in order."""

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.delimited import Delimited

_LONGEST_STEP_S = 0.3
"""Between usual rows. A force sensor or a tracker is faster; milliseconds give 0.5 or more."""
_LONGEST_GAP_S = 1e6


def check_times(
    table: Delimited,
    position: int,
    time_s: np.ndarray,
    lines: np.ndarray,
    *,
    any_rate: bool = False,
) -> None:
    """Raises `InputError`, naming the cause. Two rows may have the same time.

    Args:
        position: Of the time column.
        lines: Of the rows that `time_s` is from.
        any_rate: The rows may be far apart, as when they were written down by hand.
    """
    column = f"column {table.header.cells[position].strip()}"
    steps_s = np.diff(time_s)
    if (steps_s <= 0).all() and steps_s.any():
        cause = "runs backwards: the rows are in reverse order; sort them from the earliest"
        raise InputError(table.path, column, cause)
    for at in np.flatnonzero((steps_s < 0) | (steps_s > _LONGEST_GAP_S))[:1]:
        change = f"from {time_s[at]:.15g} to {time_s[at + 1]:.15g} s"
        cause = f"runs backwards, {change}; sort the rows, and keep one run a file"
        if abs(steps_s[at]) > _LONGEST_GAP_S:
            cause = f"jumps {change}; remove the rows that have no true time"
        raise InputError(table.path, f"line {lines[at + 1]}, {column}", cause)
    if (
        not any_rate
        and steps_s.any()
        and (step := np.median(steps_s[steps_s > 0])) > _LONGEST_STEP_S
    ):
        cause = (
            f"advances by {step:g} s a row, which is too slow to follow; if it counts "
            "milliseconds, name it time_ms"
        )
        raise InputError(table.path, column, cause)


def milliseconds_hint(time_s: float, duration_s: float) -> str:
    """To add to a message about a time past a recording's end, if milliseconds would fit."""
    fits = 10 * duration_s < time_s <= 1100 * duration_s
    return "; if the column counts milliseconds, convert it to seconds" if fits else ""
