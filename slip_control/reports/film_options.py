"""What a user may choose of a film. It loads no simulator, so bad input is refused at once."""

import math
import re
from dataclasses import dataclass

from slip_control.errors import InputError
from slip_control.limits import FILM_CAMERAS, FILM_SIDE
from slip_control.reports.views import check_camera

FRAMES_PER_S = {"mp4": 25.0, "gif": 12.5}
OVERLAY_HEIGHT = 160
"""In a film of 960 by 640 pixels."""
OVERLAY_NOTE = "slip_control overlay from row "
"""An MP4's comment says where its overlay begins, so that `label` can leave it out."""
SLOWEST, FASTEST = 0.05, 100.0


@dataclass(frozen=True)
class FilmOptions:
    """How a trial is filmed.

    Attributes:
        size: The width and height in pixels, the overlay included.
        cameras: Side by side; each is as `views.check_camera` takes it.
        overlay: Show the grip, its state and the pads under the views.
        speed: Of the film, over real time.
        span_s: The part of the trial to film, from its first frame.
    """

    size: tuple[int, int] = (960, 640)
    cameras: tuple[str, ...] = ("lab", "hand")
    overlay: bool = True
    kind: str = "mp4"
    speed: float = 1.0
    span_s: tuple[float, float] = (0.0, math.inf)

    def __post_init__(self) -> None:
        if self.kind not in FRAMES_PER_S:
            raise InputError("--video-format", None, f"is {self.kind!r}; choose mp4 or gif")
        for side in self.size:
            FILM_SIDE.check(side, "--video-size")
            if side % 2 and self.kind == "mp4":
                raise InputError("--video-size", None, f"an MP4's sides must be even, not {side}")
        FILM_CAMERAS.check(len(self.cameras), "--camera")
        object.__setattr__(self, "cameras", tuple(map(check_camera, self.cameras)))
        if not SLOWEST <= self.speed <= FASTEST:
            raise InputError("--video-speed", None, f"must be from {SLOWEST:g} to {FASTEST:g}")

    @property
    def overlay_scale(self) -> float:
        return min(self.size[0] / 960, self.size[1] / 640)

    @property
    def views_height(self) -> int:
        return self.size[1] - round(OVERLAY_HEIGHT * self.overlay_scale) * self.overlay

    @property
    def file_name(self) -> str:
        return f"video.{self.kind}"


def parse_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text.lower())):
        raise InputError("--video-size", None, f"is {text!r}; write WIDTHxHEIGHT, as in 1280x720")
    return int(found[1]), int(found[2])


def parse_span(text: str, option: str) -> tuple[float, float]:
    """START:STOP in seconds, of which either may be left out."""
    try:
        start, stop = text.split(":")
        span_s = float(start.strip() or 0), float(stop.strip() or "inf")
    except ValueError:
        span_s = math.nan, math.nan
    if not 0 <= span_s[0] < span_s[1]:
        raise InputError(option, None, f"is {text!r}; write START:STOP in seconds, as in 4:12.5")
    return span_s
