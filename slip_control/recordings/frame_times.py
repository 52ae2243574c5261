"""What the times of other people's frames must be like, and the mending of those that are not."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import RECORDED_RATE
from slip_control.tactile.biotac.frame import TactileFrame

Warn = Callable[[str], None]
PROBE_FRAMES = 400
LEAP_S = 86400.0
SPARSE_HZ = 20.0
COPIES = "holds readings twice, stamp and all; the copies are left out"
OUT_OF_ORDER = "holds frames out of order; they are read in the order of their stamps"
_FROM_ZERO_S = 10.0
_BACKWARDS_SHARE = 0.9
_MOST_REWINDS = 10
_WINDOW_S = 1.0
"""A frame may come this late. A stamp further back starts afresh, as when a bag loops."""
_COPY_S = 0.0095
_GAP_S = 0.25
_BATCH_FRAMES = 256
_MOST_WAITING = 8 * _BATCH_FRAMES
_TIME = attrgetter("time_s")


def is_leap(earlier_s: float, later_s: float) -> bool:
    """Whether two neighbouring times must be on different clocks. 0 is a stamp that was not set."""
    return abs(later_s - earlier_s) > (LEAP_S if earlier_s else _FROM_ZERO_S)


def leap_error(path: Path, earlier_s: float, later_s: float) -> InputError:
    cause = f"its time leaps from {earlier_s:.10g} to {later_s:.10g} s; mend that stamp"
    return InputError(path, None, cause)


def frame_rate_hz(times_s: Sequence[float], path: Path, warn: Warn) -> float | None:
    """The rate of a recording's first frames, if they have one. Refuses what cannot be true."""
    steps_s = np.diff(times_s)
    steps_s = steps_s[steps_s != 0]
    if not len(steps_s):
        return None
    if np.mean(steps_s < 0) > _BACKWARDS_SHARE:
        raise InputError(path, None, "its times run backwards; sort the rows from first to last")
    if np.sum(steps_s < -_WINDOW_S) > _MOST_REWINDS:
        raise InputError(path, None, "its times are in no order; sort the rows from first to last")
    steps_s = np.diff(np.unique(times_s))
    # Frames may come in bursts, so the mean tells the rate, but for long pauses.
    rate_hz = 1 / float(steps_s[steps_s <= max(5 * np.median(steps_s), 0.1)].mean())
    if len(steps_s) < 2:
        return rate_hz
    if not RECORDED_RATE.allows(rate_hz):
        fault = "too many" if rate_hz > RECORDED_RATE.most else "too few to find a slip in"
        cause = (
            f"has {rate_hz:.3g} frames a second, {fault} (the limit is {RECORDED_RATE.text}); if "
            "its times are in another unit than their name says, name the column time_ms, time_us, "
            "time_ns or time_s"
        )
        raise InputError(path, None, cause)
    if rate_hz < SPARSE_HZ:
        warn(f"has only {rate_hz:.3g} frames a second, so brief slips will be missed")
    return rate_hz


class FrameOrder:
    """Puts a BioTac's frames in the order of their stamps, without copies and stray stamps.

    Args:
        closes_leaps: Go on after the clock has been set, where a table's user must mend the stamp.
    """

    def __init__(self, path: Path, warn: Warn, *, closes_leaps: bool) -> None:
        self._path = path
        self._warn = warn
        self._closes_leaps = closes_leaps
        self._waiting: list[TactileFrame] = []
        self._ready: list[TactileFrame] = []
        self._suspect: TactileFrame | None = None
        self._newest_s = -math.inf
        self._shift_s = 0.0
        self._gaps = 0
        self._longest_gap_s = 0.0

    def __call__(self, blocks: Iterable[list[TactileFrame]]) -> Iterator[list[TactileFrame]]:
        try:
            for frames in blocks:
                self._take(frames)
                if self._ready or len(self._waiting) > _BATCH_FRAMES:
                    due = bisect_right(self._waiting, self._newest_s - 2 * _WINDOW_S, key=_TIME)
                    yield self._release(max(due, len(self._waiting) - _MOST_WAITING))
            if self._suspect:
                self._jump(self._suspect)
        except InputError:
            yield self._release(len(self._waiting))
            raise
        yield self._release(len(self._waiting))
        if self._gaps:
            gaps = "a gap of" if self._gaps == 1 else f"{self._gaps} gaps of up to"
            self._warn(f"has {gaps} {self._longest_gap_s:.2f} s, in which no slip can be found")

    def _take(self, frames: list[TactileFrame]) -> None:
        for frame in frames:
            step_s = frame.time_s - self._newest_s
            if _COPY_S <= step_s <= _GAP_S and not (self._suspect or self._shift_s):
                self._waiting.append(frame)
                self._newest_s = frame.time_s
            else:
                self._place(frame)

    def _place(self, frame: TactileFrame) -> None:
        """A frame far from the last is held until the next shows whether the clock has jumped."""
        if suspect := self._suspect:
            self._suspect = None
            if self._is_near(frame) and abs(frame.time_s - suspect.time_s) > _GAP_S:
                self._warn("has a frame whose stamp is far from those around it; it is left out")
            else:
                self._jump(suspect)
        if self._waiting and not self._is_near(frame):
            self._suspect = frame
        else:
            self._insert(frame)

    def _is_near(self, frame: TactileFrame) -> bool:
        return abs(frame.time_s + self._shift_s - self._newest_s) <= _WINDOW_S

    def _jump(self, frame: TactileFrame) -> None:
        last_s = self._newest_s - self._shift_s
        if is_leap(last_s, frame.time_s):
            if not self._closes_leaps:
                raise leap_error(self._path, last_s, frame.time_s)
            self._warn(
                f"its time leaps from {last_s:.10g} to {frame.time_s:.10g} s, as when a clock is "
                "set; times are counted on without the leap"
            )
            self._shift_s = self._newest_s + 0.01 - frame.time_s
        elif frame.time_s < last_s:
            self._ready += self._waiting
            self._waiting = []
            self._newest_s = -math.inf
        self._insert(frame)

    def _insert(self, frame: TactileFrame) -> None:
        if self._shift_s:
            frame = replace(frame, time_s=round(frame.time_s + self._shift_s, 6))
        waiting = self._waiting
        is_late = frame.time_s < self._newest_s
        at = bisect_right(waiting, frame.time_s, key=_TIME) if is_late else len(waiting)
        if at and _is_copy(frame, waiting[at - 1]):
            self._warn(COPIES)
            return
        if at and frame.time_s == waiting[at - 1].time_s:
            self._warn("has different frames with one stamp, from a coarse clock or two sensors")
        elif is_late:
            self._warn(OUT_OF_ORDER)
        elif waiting and frame.time_s - self._newest_s > _GAP_S:
            self._gaps += 1
            self._longest_gap_s = max(self._longest_gap_s, frame.time_s - self._newest_s)
        waiting.insert(at, frame)
        self._newest_s = max(self._newest_s, frame.time_s)

    def _release(self, count: int) -> list[TactileFrame]:
        frames = self._ready + self._waiting[:count]
        self._ready = []
        del self._waiting[:count]
        return frames


def _is_copy(frame: TactileFrame, earlier: TactileFrame) -> bool:
    """A live Pac never repeats, so a batch of it marks a copy even under a slightly later stamp."""
    if frame.time_s - earlier.time_s >= (_COPY_S if frame.pac.shape[1] > 2 else 1e-7):
        return False
    return all(
        getattr(frame, name).tobytes() == getattr(earlier, name).tobytes()
        for name in ("pac", "electrodes", "pdc", "tac", "tdc")
    )
