"""The quick way through a table: many rows at once, where they hold only plain whole numbers."""

import warnings
from collections.abc import Mapping

import numpy as np

from slip_control.recordings.biotac.columns import FingerColumns
from slip_control.recordings.biotac.tips import FrameBuilder, Tip
from slip_control.recordings.time_column import TimeColumn
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, MISSING, TactileFrame

RATE_HZ = round(1 / FRAME_PERIOD_S)


class PlainRows:
    """A fast reader for the plain rows of a table.

    Reads blocks of lines, or declines to: it is for the row-by-row reader to name a fault.

    Attributes:
        shortest: The length of the shortest last value in the latest block that was read.
    """

    def __init__(
        self,
        fingers: Mapping[int, FingerColumns],
        time: TimeColumn | None,
        width: int,
        separator: str,
    ) -> None:
        self._time, self._width, self._separator = time, width, separator
        self._columns = sorted(
            position
            for finger in fingers.values()
            for positions in finger.numbered.values()
            for position in positions
        )
        self._usable = separator != " " and not any(finger.lists for finger in fingers.values())
        if self._usable:
            tips = [self._places(fingers.get(slot)) for slot in range(len(FINGERS))]
            self._where = FrameBuilder()(0.0, tips)
        self.shortest = 0

    def frames(self, lines: list[str], first_index: int) -> list[TactileFrame] | None:
        """A frame for each line, or None if any line needs a closer look."""
        if not self._usable or not lines or not lines[-1].endswith("\n"):
            return None
        separator, blank = self._separator, self._separator + " \t\n"
        lines = [line.rstrip(blank) for line in lines]
        if not all(
            line[:1].isdigit() and line.count(separator) == self._width - 1 for line in lines
        ):
            return None
        try:
            times, table = self._times(lines, first_index), self._counts(lines)
        except (ValueError, DeprecationWarning):
            return None
        self.shortest = min(len(line[line.rfind(separator) + 1 :].strip()) for line in lines)
        where = self._where
        channels = (where.electrodes, where.pac, where.pdc, where.tac, where.tdc)
        parts = (table.take(channel, axis=1) for channel in channels)
        return list(map(TactileFrame, times, *parts)) if self.shortest else None

    def _places(self, finger: FingerColumns | None) -> Tip:
        if finger is None:
            return Tip()
        places = {k: list(map(self._columns.index, v)) for k, v in finger.numbered.items()}
        slow = (places.get(name, (MISSING,))[0] for name in ("pdc", "tac", "tdc"))
        return Tip(places["electrodes"], places.get("pac", ()), *slow)

    def _counts(self, lines: list[str]) -> np.ndarray:
        """The wanted columns and then, at the position -1, one of `MISSING`."""
        with warnings.catch_warnings():
            warnings.simplefilter("error", DeprecationWarning)  # NumPy 1 would cut 1.5 to 1.
            table = np.loadtxt(
                lines, np.int16, None, self._separator, usecols=self._columns, ndmin=2
            )
        return np.pad(table, ((0, 0), (0, 1)), constant_values=MISSING)

    def _times(self, lines: list[str], first_index: int) -> list[float]:
        if (time := self._time) is None:
            return [(first_index + row) / RATE_HZ for row in range(len(lines))]
        cells = max(time.position, time.nanoseconds or 0) + 1
        return [time.seconds(line.split(self._separator, cells)) for line in lines]
