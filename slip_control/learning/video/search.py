"""Looking for a slip in one span of a video."""

from dataclasses import dataclass

import numpy as np

from slip_control.errors import InputError
from slip_control.learning.video import onset, patches
from slip_control.learning.video.clip import Clip
from slip_control.learning.video.median_flow import PatchTracker
from slip_control.learning.video.pairs import Pair
from slip_control.learning.video.region import Region

MIN_FRAMES = 4
_AFTER_S = 0.15
_SMALLEST_SIDES = 1.5
"""Without a region, what spans fewer patches than this is not taken for the object."""


@dataclass(frozen=True)
class Search:
    """The result of searching one span of a video for slip. Times are the video's.

    Attributes:
        numbers: Of the frames, from 0 at the video's start.
        centres: Where each patch was in each frame, shape (frames, patches, 2), px.
        problem: Why neither a slip nor its absence could be told, or None.
    """

    numbers: np.ndarray
    times_s: np.ndarray
    centres: np.ndarray
    motion: onset.Motion
    problem: str | None


def search(clip: Clip, pair: Pair, span_s: tuple[float, float]) -> Search | None:
    """None if the span has too few frames."""
    region = pair.region or Region(0, 0, *clip.size)
    change = patches.first_change(clip.frames(*span_s), region)
    if change is None:
        return None
    frames = clip.frames(*span_s)
    number, time_s, first = next(frames)
    moving = None if pair.reference else change.pixels
    on_object = _patches(clip, "region", first, region, moving)
    on_hand = _patches(clip, "reference", first, pair.reference) if pair.reference else None
    count = len(on_object)
    projections = patches.observable_directions(first, on_object)
    tracker = PatchTracker(first, on_object if on_hand is None else np.vstack([on_object, on_hand]))
    numbers = [number]
    times = [time_s]
    rows = [tracker.centres.copy()]
    stop_s = np.inf
    clear_px = max(onset.CLEAR_SHIFT_PX, 2 * pair.travel_px)
    tiny_px = 0 if pair.region else _SMALLEST_SIDES * patches.patch_side(clip.size)
    for number, time_s, image in frames:
        numbers.append(number)
        times.append(time_s)
        rows.append(tracker.update(image))
        if on_hand is None and stop_s == np.inf:
            moved = on_object[_shifts_px(times, rows, projections) >= clear_px]
            if len(moved) >= onset.MIN_MOVING_PATCHES and _span_px(moved) >= tiny_px:
                stop_s = time_s + _AFTER_S
        if time_s > stop_s or np.isnan(rows[-1][:count]).all():
            break
    is_lost = np.isnan(rows[-1][:count]).all()
    if len(rows) < MIN_FRAMES and not is_lost:
        return None
    times_s = np.array(times)
    centres = np.array(rows)
    paths = centres[:, :count] if on_hand is None else _relative(*np.split(centres, [count], 1))
    paths = np.einsum("pij,fpj->fpi", projections, paths)
    motion = onset.find_motion(times_s, paths, pair.speed_px_s, pair.travel_px)
    while motion.onset and _span_px(on_object[motion.object_patches]) < tiny_px:
        paths[:, motion.object_patches] = 0  # A letter in a caption, or a fly.
        motion = onset.find_motion(times_s, paths, pair.speed_px_s, pair.travel_px)
    problem = None
    if motion.onset is None:
        problem = _why_undecided(pair, times_s, paths, change, stopped=stop_s < np.inf)
    return Search(
        numbers=np.array(numbers),
        times_s=times_s,
        centres=centres[:, :count],
        motion=motion,
        problem=problem,
    )


def _patches(
    clip: Clip, name: str, image: np.ndarray, region: Region, moving: np.ndarray | None = None
) -> np.ndarray:
    centres = patches.choose_patches(image, region, moving)
    if len(centres) < onset.MIN_MOVING_PATCHES:
        cause = f"{region} has nothing to track; take in an edge or a mark, off the frame's border"
        raise InputError(clip.path, name, cause)
    return centres


def _span_px(centres: np.ndarray) -> float:
    return float(np.hypot(*np.ptp(centres, axis=0)))


def _shifts_px(times: list[float], rows: list[np.ndarray], projections: np.ndarray) -> np.ndarray:
    """How far each patch has lately gone."""
    earlier = np.searchsorted(times[-200:], times[-1] - onset.SHIFT_OVER_S)
    shifts = np.einsum("pij,pj->pi", projections, rows[-1] - rows[-200:][earlier])
    return np.linalg.norm(shifts, axis=1)


def _relative(on_object: np.ndarray, on_hand: np.ndarray) -> np.ndarray:
    """Paths less the hand's. Patches that the hand leaves behind are background, and are lost."""
    steps = onset.median(np.diff(on_hand, axis=0, prepend=on_hand[:1]), axis=1)
    hand = np.cumsum(steps, axis=0)
    paths = on_object - hand[:, None]
    away = np.flatnonzero(np.linalg.norm(hand, axis=1) >= onset.CLEAR_SHIFT_PX)
    if away.size:
        shifts_px = np.linalg.norm(on_object[away[0]] - on_object[0], axis=1)
        background = shifts_px < onset.CLEAR_SHIFT_PX * 2 / 3
        paths[:, background] = np.nan if not background.all() else paths[:, background]
    return paths


def _why_undecided(
    pair: Pair, times_s: np.ndarray, paths: np.ndarray, change: patches.Change, *, stopped: bool
) -> str | None:
    """Why a span without an onset cannot be called stable."""
    alive = np.count_nonzero(~np.isnan(paths[..., 0]), axis=1)
    is_clear = change.share >= patches.CLEAR_CHANGE_SHARE and not pair.reference
    # Where nothing moves, the patches of a whole frame sit on clocks and flickers, and get lost.
    fewest = alive[0] // 2 + 1 if pair.region or is_clear else onset.MIN_MOVING_PATCHES
    if (lost := np.flatnonzero(alive < fewest)).size:
        return (
            f"tracking was lost at {times_s[lost[0]]:.2f} s, before any slip: is the object or "
            "the hand covered, blurred or out of view there? Choose another region, or end earlier"
        )
    if stopped:
        return (
            f"something moves at {times_s[-1] - _AFTER_S:.2f} s, but under the speed threshold; "
            "lower that, or choose a region on the object"
        )
    if is_clear:
        return (
            f"the picture changes at {change.time_s:.2f} s in a way that cannot be tracked; "
            "choose a region on the object, or end earlier"
        )
    return None
