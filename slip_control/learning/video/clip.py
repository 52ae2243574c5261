"""A video file as a stream of timed frames."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from slip_control.errors import InputError
from slip_control.reports.film_options import OVERLAY_NOTE

MIN_SIDE_PX = 64
_TAIL_BYTES = 1024
_CUT_SHORT = 0.9
"""Containers only estimate their frame count, so a few may be missing from a whole file."""


class Clip:
    """A video file. Each pass decodes it afresh, and times count from its first frame.

    Args:
        fps: The rate at which it was filmed, for slow motion; by default its own times hold.

    Attributes:
        size: Width and height, px, without the overlay of a film of ours.
        duration_s: As its container estimates it.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self._given_fps = fps
        if not path.is_file():
            raise InputError(path, None, "is not a file" if path.exists() else "does not exist")
        capture = self._open()
        found, first = capture.read()
        self.fps = fps or capture.get(cv2.CAP_PROP_FPS)
        self._count = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        found = found and capture.grab()
        capture.release()
        if not found or not self.fps > 0:
            raise InputError(path, None, "is not a video that can be read, or is cut short")
        self.size = first.shape[1], min(first.shape[0], _overlay_row(path) or first.shape[0])
        if min(self.size) < MIN_SIDE_PX:
            raise InputError(path, None, f"is under {MIN_SIDE_PX} pixels across")
        self.duration_s = max(self._count, 0) / self.fps

    def frames(
        self, start_s: float = 0.0, end_s: float = math.inf, *, colour: bool = False
    ) -> Iterator[tuple[int, float, np.ndarray]]:
        """The number, time and grey (or RGB) image of each frame in a span."""
        capture = self._open()
        number = 0
        time_s = -math.inf
        first_ms = None
        try:
            while capture.grab():
                stamp_ms = capture.get(cv2.CAP_PROP_POS_MSEC)
                first_ms = stamp_ms if first_ms is None else first_ms
                own_s = (stamp_ms - first_ms) / 1e3
                if self._given_fps:
                    time_s = number / self.fps
                else:  # Phones vary their rate, and some containers have no times.
                    time_s = own_s if own_s > time_s else time_s + 1 / self.fps
                if time_s > end_s + 1e-6:
                    return
                if time_s >= start_s - 1e-6:
                    code = cv2.COLOR_BGR2RGB if colour else cv2.COLOR_BGR2GRAY
                    yield number, time_s, cv2.cvtColor(capture.retrieve()[1][: self.size[1]], code)
                number += 1
        finally:
            capture.release()
        if number < _CUT_SHORT * self._count and time_s < _CUT_SHORT * self.duration_s:
            cause = f"is damaged or cut short: {number} of its {self._count:.0f} frames are there"
            raise InputError(self.path, None, cause)

    def _open(self) -> cv2.VideoCapture:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4.10 has no `logging` module.
        return cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)


def _overlay_row(path: Path) -> int | None:
    """Our overlay shows the alarms, which must not set a label. Its note is at the file's end."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        found = re.search(OVERLAY_NOTE.encode() + rb"(\d+)", file.read())
    return int(found[1]) if found else None
