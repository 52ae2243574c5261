"""The logs of SynTouch's own board, with a line for each sample: `.btd` files and its C library's.

A line holds the time, the batch, the frame, the channel, and a value and a parity flag for each of
the board's three or five ports.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import PAC_BATCH
from slip_control.recordings.biotac.tips import FrameBuilder, Tip, on_board
from slip_control.recordings.cells import INT16_RANGE, parse_number, quoted
from slip_control.recordings.delimited import Delimited, Row, find_table, trimmed, warn_of_lost_rows
from slip_control.recordings.frame_times import PROBE_FRAMES, FrameOrder, frame_rate_hz
from slip_control.recordings.integer_rows import IntegerRows
from slip_control.recordings.recording import Recording, Sample, bare_samples
from slip_control.recordings.sliced import FrameCutter
from slip_control.tactile.biotac.frame import MISSING, OLDER_ELECTRODES, SP_ELECTRODES, TactileFrame

_PAC, _PDC, _TAC, _TDC = range(4)
_FIRST_ELECTRODE = 17
_CHANNELS = range(64)
_SAMPLE_RATE_HZ = 4400
"""The board's default, for a log whose times are all 0."""
_WIDTHS = (6, 8, 10, 12, 14)
_SAMPLE = re.compile(r"\d+([.,]\d*)?(e[+-]?\d+)?( \d+([.,]0*)?)+", re.IGNORECASE)
_PROBE_ROWS = 540
_MOST_SAMPLES = 2 * PAC_BATCH.most
_MOST_LAYOUTS = 64


def find_sample_log(path: Path) -> Delimited | None:
    """The table from its first sample on, if its fourth column goes round a BioTac's channels."""
    table = find_table(path, _is_sample)
    if table is None:
        return None
    rows = [row.cells for row in islice(table.rows(with_header=True), _PROBE_ROWS)]
    channels = [int(parse_number(cells[3])) for cells in rows if _is_sample(cells)]
    electrodes = range(_FIRST_ELECTRODE, _FIRST_ELECTRODE + OLDER_ELECTRODES)
    return table if set(electrodes) <= set(channels) <= set(_CHANNELS) else None


class SampleLog(Recording):
    """The board's ports 1 to 5 take the slots `ff` to `th`. A sample of bad parity is missing."""

    def __init__(self, table: Delimited) -> None:
        super().__init__(table.path)
        self._table = table
        warn_of_lost_rows(table, self._warn)
        self._width = len(trimmed(table.header.cells))
        rows = list(islice(table.rows(with_header=True), _PROBE_ROWS))
        probe = np.array([self._numbers(row) for row in rows])
        first, second = probe[:, 2::2], probe[:, 3::2]
        if min(first.max(), second.max()) > 1:
            cause = "looks like a BioTac's log of samples, but has no columns of parity flags"
            raise InputError(self.path, None, cause)
        self._value_first = second.max() <= first.max()
        is_sp = probe[:, 1].max() >= _FIRST_ELECTRODE + OLDER_ELECTRODES
        self._electrodes = SP_ELECTRODES if is_sp else OLDER_ELECTRODES
        self._is_timed = len({parse_number(row.cells[0]) for row in rows}) > 1
        self._cutters: dict[bytes, FrameCutter] = {}
        if not self._is_timed:
            self._warn(
                f"its times do not advance, so {_SAMPLE_RATE_HZ} samples a second are assumed"
            )
        frames = islice(chain.from_iterable(self._frames()), PROBE_FRAMES // 10)
        frame_rate_hz([frame.time_s for frame in frames], self.path, self._warn)

    def _samples(self) -> Iterator[Sample]:
        return bare_samples(FrameOrder(self.path, self._warn, closes_leaps=False)(self._frames()))

    def _frames(self) -> Iterator[list[TactileFrame]]:
        """A frame is the run of samples with one frame number, at the time of its first."""
        times: list[str] = []
        samples = np.zeros((0, self._width - 2), np.int32)
        done = 0
        for more_times, more_samples in self._blocks():
            times += more_times
            samples = np.concatenate((samples, more_samples))
            start = 0
            frames = []
            for end in (np.flatnonzero(np.diff(samples[:, 0])) + 1).tolist():
                frames.append(self._frame(samples[start:end], times[start], done + start))
                start = end
            times, samples = times[start:], samples[start:]
            done += start
            if len(samples) > _MOST_SAMPLES:
                raise InputError(self.path, None, "its frame numbers, in column 3, do not advance")
            yield frames
        if len(samples):
            yield [self._frame(samples, times[0], done)]

    def _blocks(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Lines that start with the time, and their numbers from the frame's on."""
        separator = self._table.separator
        parse = IntegerRows(range(2, self._width), self._width, separator, np.int32)
        for lines, rows in self._table.blocks(with_header=True):
            if (parsed := parse(lines)) and not parsed[1].any():
                yield lines, parsed[0][:, :-1]
                continue
            while some := list(islice(rows, _PROBE_ROWS)):
                numbers = np.array([self._numbers(row) for row in some], np.int32)
                yield [row.cells[0].replace(",", ".") for row in some], numbers

    def _numbers(self, row: Row) -> list[int]:
        cells = trimmed(row.cells)
        if len(cells) != self._width:
            cause = f"has {len(cells)} values where a sample has {self._width}"
            raise InputError(
                self.path, f"line {row.line}", "is cut short: it " * (not row.ended) + cause
            )
        if not _is_sample(cells):
            cause = f"{quoted(' '.join(cells))} is not a time and then whole numbers"
            raise InputError(self.path, f"line {row.line}", cause)
        return [int(parse_number(cell)) % 2**31 for cell in cells[2:]]

    def _frame(self, samples: np.ndarray, line: str, index: int) -> TactileFrame:
        """`line` is that of its first sample, which is the log's sample `index`."""
        values, flags = samples[:, 2::2], samples[:, 3::2]
        if not self._value_first:
            values, flags = flags, values
        counts = np.where((flags == 0) & (values <= INT16_RANGE[-1]), values, MISSING).astype("<i2")
        try:
            time_s = index / _SAMPLE_RATE_HZ
            if self._is_timed:
                time_s = float(parse_number(line.split(self._table.separator, 1)[0]))
            cut = self._cutter(samples[:, 1], counts.shape[1])
        except ValueError as error:
            raise InputError(self.path, f"sample {index + 1}", str(error)) from error
        return cut(counts.reshape(1, -1).view(np.uint8), [time_s])[0]

    def _cutter(self, channels: np.ndarray, ports: int) -> FrameCutter:
        """For frames with this order of channels."""
        key = channels.tobytes()
        if key not in self._cutters:
            if len(self._cutters) > _MOST_LAYOUTS:
                self._cutters.clear()
            tips = [self._tip(channels.tolist(), port, ports) for port in range(ports)]
            self._cutters[key] = FrameCutter(FrameBuilder(np.intp)(0.0, on_board(tips, ())))
        return self._cutters[key]

    def _tip(self, channels: list[int], port: int, ports: int) -> Tip:
        """The offsets of one port's counts among a frame's, in bytes."""
        offsets = [2 * (row * ports + port) for row in range(len(channels))]
        last = dict(zip(channels, offsets, strict=True))
        electrodes = [last.get(_FIRST_ELECTRODE + n, MISSING) for n in range(self._electrodes)]
        pac = [at for at, channel in zip(offsets, channels, strict=True) if channel == _PAC]
        return Tip(electrodes, pac, *(last.get(one, MISSING) for one in (_PDC, _TAC, _TDC)))


def _is_sample(cells: list[str]) -> bool:
    cells = trimmed(cells)
    return len(cells) in _WIDTHS and bool(_SAMPLE.fullmatch(" ".join(map(str.strip, cells))))
