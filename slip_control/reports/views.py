"""Where a camera stands: the named views of the lab, and a free one."""

import math
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError

NAMED = ("lab", "hand", "side", "front", "top")
FIELD_DEG = 45.0
_USUAL_SIZE_M = 0.12


class View(NamedTuple):
    """A camera, in MuJoCo's terms: the azimuth and elevation are those of its line of sight.

    Attributes:
        field_deg: From the bottom of the picture to its top.
    """

    target: np.ndarray
    distance_m: float
    azimuth_deg: float
    elevation_deg: float
    field_deg: float = FIELD_DEG

    def axes(self) -> np.ndarray:
        """Right, up and ahead as rows, in the world."""
        turn, tilt = np.radians((self.azimuth_deg, self.elevation_deg))
        ahead = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
        right = np.array([np.sin(turn), -np.cos(turn), 0])
        return np.array([right, np.cross(right, ahead), ahead])


class Subject(NamedTuple):
    """What the named views frame.

    Attributes:
        start: The object's centre as it stands.
        hand: The middle of the pads.
        size_m: The object's longest side, or that of all that a close-up must show.
    """

    start: np.ndarray
    hand: np.ndarray
    lift_m: float
    size_m: float


def view_of(camera: str, subject: Subject, aspect: float) -> View:
    """For a picture of that width over height. `camera` is as `check_camera` takes it."""
    start, hand = subject.start, subject.hand
    if camera not in NAMED:
        azimuth, elevation, distance_m, *target = map(float, camera.split(","))
        return View(np.array(target) if target else hand, distance_m, azimuth, elevation)
    scale = max(subject.size_m / _USUAL_SIZE_M, 1.0)
    reach_m = max(float(np.hypot(*start[:2])), 0.8)
    half_way = start + np.array([0, 0, subject.lift_m / 2])
    whole_lift_m = 1.9 * (subject.lift_m + subject.size_m)
    view = {
        "lab": View(start * (0.63, 0.63, 1) + (0, 0, 0.08), 1.75 * reach_m, -115, -14),
        "hand": View(hand - (0.02, 0, 0), 0.36 * scale, -118, -28),
        "side": View(half_way, whole_lift_m, -90, -5),
        "front": View(half_way, whole_lift_m, -160, -8),
        "top": View(hand - (0.03, 0, 0), 0.3 * scale, -90, -72),
    }[camera]
    return view._replace(distance_m=view.distance_m / min(aspect, 1.0))


def check_camera(text: str) -> str:
    """A name of `NAMED`, or AZIMUTH,ELEVATION,DISTANCE[,X,Y,Z] in degrees and metres."""
    if (camera := text.strip().lower()) in NAMED:
        return camera
    try:
        numbers = [float(part) for part in camera.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (3, 6) or not all(map(math.isfinite, numbers)):
        free = "AZIMUTH,ELEVATION,DISTANCE[,X,Y,Z], such as -90,-20,0.5"
        raise InputError("--camera", None, f"is {text!r}; choose {', '.join(NAMED)}, or {free}")
    if not -90 <= numbers[1] <= 90:
        raise InputError("--camera", "ELEVATION", "must be from -90, straight down, to 90 degrees")
    if not 0.05 <= numbers[2] <= 20:
        raise InputError("--camera", "DISTANCE", "must be from 0.05 to 20 m")
    return camera
