"""The quick way through a table: many rows at once, where they hold only plain whole numbers."""

import re
from collections.abc import Mapping
from itertools import compress

import numpy as np

from slip_control.recordings.biotac.columns import FingerColumns
from slip_control.recordings.biotac.tips import FrameBuilder, Tip, without_empty_pac
from slip_control.recordings.bulk import make_many
from slip_control.recordings.integer_rows import IntegerRows
from slip_control.recordings.time_column import TimeColumn
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, MISSING, TactileFrame

RATE_HZ = round(1 / FRAME_PERIOD_S)
_DECIMALS = re.compile(r"(?:\d{1,12}\.\d+(?: |$))+", re.ASCII)


class PlainRows:
    """A fast reader for the plain rows of a table whose cells hold one count each.

    Reads blocks of lines, or declines to: it is for the row-by-row reader to name a fault.

    Args:
        rate_hz: Of the rows, for want of times.

    Attributes:
        shortest: The length of the shortest last value in the latest block that was read.
    """

    def __init__(
        self,
        fingers: Mapping[int, FingerColumns],
        time: TimeColumn | None,
        width: int,
        separator: str,
        rate_hz: float = RATE_HZ,
    ) -> None:
        self._time = time
        self._separator = separator
        self._rate_hz = rate_hz
        self._columns = sorted(at for finger in fingers.values() for at in finger.positions)
        self._ends_in_count = self._columns[-1] == width - 1
        self._parse = IntegerRows(self._columns, width, separator, np.int16)
        tips = [self._places(fingers.get(slot)) for slot in range(len(FINGERS))]
        self._where = FrameBuilder(np.intp)(0.0, tips)
        self._slow = np.setdiff1d(np.arange(len(self._columns)), self._where.pac)
        self.shortest = 0

    def frames(self, lines: list[str], first_index: int) -> list[TactileFrame] | None:
        """A frame for each line that has values, or None if any line needs a closer look."""
        if not (parsed := self._parse(lines)):
            return None
        table, blanks = parsed
        if has_blanks := blanks.any():
            filled = blanks < len(self._columns) if self._time else blanks >= 0
            lines = list(compress(lines, filled.tolist()))
            table = table[filled]
            if not lines or (table[:, self._slow] == MISSING).any():
                return None
        try:
            times = self._times(lines, first_index)
        except ValueError:
            return None
        least = np.abs(table[:, -2]).min()
        self.shortest = len(str(least)) if self._ends_in_count and not has_blanks else 0
        where = self._where
        channels = (where.electrodes, where.pac, where.pdc, where.tac, where.tdc)
        parts = (table.take(channel, axis=1) for channel in channels)
        frames = make_many(TactileFrame, len(times), times, *parts)
        return list(map(without_empty_pac, frames)) if has_blanks else frames

    def _places(self, finger: FingerColumns | None) -> Tip:
        if finger is None:
            return Tip()
        places = {k: np.searchsorted(self._columns, v).tolist() for k, v in finger.numbered.items()}
        slow = (places.get(name, (MISSING,))[0] for name in ("pdc", "tac", "tdc"))
        return Tip(places["electrodes"], places.get("pac", ()), *slow)

    def _times(self, lines: list[str], first_index: int) -> list[float]:
        if (time := self._time) is None:
            return [(first_index + row) / self._rate_hz for row in range(len(lines))]
        cells = max(time.position, time.nanoseconds or 0) + 1
        separator = self._separator.strip(" ") or None
        rows = [line.split(separator, cells) for line in lines]
        if time.ticks_per_s == 1 and time.nanoseconds is None:
            texts = [row[time.position] for row in rows]
            if _DECIMALS.fullmatch(" ".join(texts)):
                return list(map(float, texts))
        return list(map(time.seconds, rows))
