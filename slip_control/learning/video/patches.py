"""Choosing what to track.

A plain or clear cup gives Median Flow little to hold: a box around all of it follows the
background. So small patches are put where the picture has detail and, later, changes.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from slip_control.learning.video.region import Region

MAX_PATCHES = 24
CHANGE_OVER_S = 0.2
CHANGED_LEVELS = 12
CLEAR_CHANGE_SHARE = 0.006
"""Once this share of a frame changes, the motion is clear, and later frames tell no more."""
_EDGE_RATIO = 0.1
_MIN_GRADIENT = 1.5
"""Grey levels a pixel, r.m.s. over a patch, under which it has nothing to track."""


@dataclass(frozen=True)
class Change:
    """The first of the large changes in a region.

    Attributes:
        pixels: Which changed, as a boolean image.
        share: Of the frame.
    """

    time_s: float
    pixels: np.ndarray
    share: float


def patch_side(size: tuple[int, int]) -> int:
    """The side of a patch in frames of that size: an odd number of pixels."""
    return max(min(size) // 20, 20) | 1


def smoothed(image: np.ndarray) -> np.ndarray:
    """With less of the camera's noise."""
    return cv2.GaussianBlur(image, (5, 5), 1.0)


def changed(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Where two smoothed frames differ, allowing for a change of exposure; a boolean image."""
    gain = np.median((earlier[::8, ::8] + 1.0) / (later[::8, ::8] + 1.0))
    return cv2.absdiff(earlier, cv2.convertScaleAbs(later, alpha=float(gain))) > CHANGED_LEVELS


def first_change(frames: Iterable[tuple[int, float, np.ndarray]], region: Region) -> Change | None:
    """None if there are no frames."""
    recent: deque[tuple[float, np.ndarray]] = deque()
    best = None
    for _, time_s, image in frames:
        recent.append((time_s, smoothed(image)))
        while time_s - recent[0][0] > CHANGE_OVER_S + 1e-6 and len(recent) > 2:
            recent.popleft()
        pixels = np.zeros(image.shape, dtype=bool)
        pixels[region.slices] = changed(recent[0][1], recent[-1][1])[region.slices]
        share = np.count_nonzero(pixels) / pixels.size
        if best is None or share > best.share:
            best = Change(time_s, pixels, share)
        if share >= CLEAR_CHANGE_SHARE:
            break
    return best


def choose_patches(image: np.ndarray, region: Region, moving: np.ndarray | None) -> np.ndarray:
    """Centres of patches in `region`, shape (n, 2): where `moving` is set, and then elsewhere."""
    side = patch_side((image.shape[1], image.shape[0]))
    soft = smoothed(image).astype(np.float32)
    along_x, along_y = (cv2.Sobel(soft, cv2.CV_32F, *d, scale=1 / 8) for d in ((1, 0), (0, 1)))
    detail = np.sqrt(np.maximum(cv2.blur(along_x**2 + along_y**2, (side // 2, side // 2)), 0))
    corners = np.sqrt(np.maximum(cv2.cornerMinEigenVal(soft, side // 2 | 1), 0))
    merit = corners / max(corners.max(), 1e-9) * 0.02 + 1e-6
    if moving is not None:
        merit += cv2.GaussianBlur(moving.astype(np.float32), (0, 0), side / 4)
    allowed = np.zeros(image.shape, dtype=bool)
    allowed[region.slices] = True
    allowed[:side] = allowed[-side:] = allowed[:, :side] = allowed[:, -side:] = False
    merit *= allowed & (detail >= _MIN_GRADIENT)
    apart = max(min(side * 2 // 3, min(region.width, region.height) // 3), 2)
    centres: list[tuple[int, int]] = []
    while len(centres) < MAX_PATCHES and merit.max() > 0:
        y, x = np.unravel_index(merit.argmax(), merit.shape)
        centres.append((int(x), int(y)))
        cv2.circle(merit, centres[-1], apart, (0,), -1)
    return np.array(centres, dtype=float).reshape(-1, 2)


def observable_directions(image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each patch the projection, shape (2, 2), onto the motion that it can show.

    This is the aperture problem: a patch on a straight edge drifts along it. Where the structure
    tensor's eigenvalues differ by over ten times, only the stronger eigenvector is kept.
    """
    soft = smoothed(image).astype(np.float32)
    side = patch_side((image.shape[1], image.shape[0]))
    projections = []
    for centre in centres:
        down, right = np.gradient(cv2.getRectSubPix(soft, (side * 2 // 3,) * 2, centre.tolist()))
        gradients = np.stack([right.ravel(), down.ravel()])
        (weak, strong), axes = np.linalg.eigh(gradients @ gradients.T)
        is_edge = weak < _EDGE_RATIO * strong
        projections.append(np.outer(axes[:, 1], axes[:, 1]) if is_edge else np.eye(2))
    return np.array(projections)
