"""From the paths of patches to the frame in which the object starts to move."""

import warnings
from dataclasses import dataclass

import numpy as np

SPEED_PX_S = 8.0
TRAVEL_PX = 1.0
NOISE_FACTOR = 4.0
"""The default threshold is at least this many times the usual speed of a still patch."""
MIN_MOVING_PATCHES = 3
"""So many patches must move; one or two may sit on a flicker or a caption."""
CLEAR_SHIFT_PX = 6.0
SHIFT_OVER_S = 0.3
_SPEED_OVER_S = 1 / 30
_SETTLE_S = 0.1
_STILL_FRAMES = 10


@dataclass(frozen=True)
class Motion:
    """The object's motion over a run of frames.

    Attributes:
        speed_px_s: Shape (frames,); NaN once it is lost.
        object_patches: Which patches were taken as the object, shape (patches,).
        onset: The index of the first frame that shows it moved, or None.
        shift_px: How far it went in that first movement, right and down.
    """

    speed_px_s: np.ndarray
    threshold_px_s: float
    object_patches: np.ndarray
    onset: int | None
    shift_px: tuple[float, float] = (0.0, 0.0)


def _shifts(times_s: np.ndarray, paths: np.ndarray, over_s: float) -> tuple[np.ndarray, np.ndarray]:
    """How far each patch went in about `over_s` (a frame at least), px, and the time it took."""
    frames = max(round(over_s / np.median(np.diff(times_s))), 1)
    earlier = np.maximum(np.arange(len(times_s)) - frames, 0)
    return np.linalg.norm(paths - paths[earlier], axis=-1), times_s - times_s[earlier]


def _consensus_shift(shifts_px: np.ndarray) -> np.ndarray:
    """The shift that `MIN_MOVING_PATCHES` patches reach, along the last axis."""
    ordered = np.sort(np.nan_to_num(shifts_px), axis=-1)
    return ordered[..., -min(MIN_MOVING_PATCHES, ordered.shape[-1])]


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Of those that are not NaN; NaN if all are."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return np.nanmedian(values, axis=axis)


def find_motion(
    times_s: np.ndarray,
    paths: np.ndarray,
    speed_px_s: float | None = None,
    travel_px: float = TRAVEL_PX,
) -> Motion:
    """The onset starts the first run of frames above the threshold that ends `travel_px` away.

    Args:
        paths: Shape (frames, patches, 2), px; NaN where a patch is lost.
        speed_px_s: By default `SPEED_PX_S`, or more in a noisy video.
    """
    object_patches = _object_patches(times_s, paths, travel_px)
    paths = paths[:, object_patches]
    moved_px, took_s = _shifts(times_s, paths, _SPEED_OVER_S)
    speed = median(moved_px, axis=1) / np.maximum(took_s, 1e-9)
    if speed_px_s is None:
        still = speed[1:][speed[1:] < SPEED_PX_S]
        noise_px_s = float(np.median(still)) if len(still) >= _STILL_FRAMES else 0.0
        speed_px_s = max(SPEED_PX_S, NOISE_FACTOR * noise_px_s)
    edges = np.flatnonzero(np.diff(speed > speed_px_s, prepend=False, append=False))
    last = np.flatnonzero(~np.isnan(speed))[-1]
    for start, stop in edges.reshape(-1, 2):
        settled = min(np.searchsorted(times_s, times_s[stop - 1] + _SETTLE_S), last)
        earlier = np.searchsorted(times_s, times_s[start - 1] - _SETTLE_S)  # Or it swings back.
        travel = paths[settled] - paths[[start - 1, earlier]]
        if median(np.linalg.norm(travel, axis=-1), axis=1).min() >= travel_px:
            right, down = median(travel[0], axis=0).tolist()
            return Motion(
                speed_px_s=speed,
                threshold_px_s=speed_px_s,
                object_patches=object_patches,
                onset=int(start),
                shift_px=(right, down),
            )
    return Motion(speed, speed_px_s, object_patches, None)


def _object_patches(times_s: np.ndarray, paths: np.ndarray, travel_px: float) -> np.ndarray:
    """Those that take part in the first clear movement, or the largest; all, if none moves."""
    shifts_px, _ = _shifts(times_s, paths, SHIFT_OVER_S)
    reached = _consensus_shift(shifts_px)
    frame = np.argmax(reached >= min(reached.max(), max(CLEAR_SHIFT_PX, travel_px)))
    if reached[frame] < travel_px:
        return np.ones(paths.shape[1], dtype=bool)
    return shifts_px[frame] >= reached[frame] / 2
