"""Following patches with OpenCV's Median Flow."""

from collections import deque

import cv2
import numpy as np

from slip_control.learning.video.patches import patch_side, smoothed

_HISTORY_FRAMES = 6
_MAX_DISSIMILARITY = 0.4
"""A patch that differs more from itself a few frames ago is covered, or was lost."""
_TESTED_FROM_PX = 0.6
_UNEXPLAINED_SHARE = 0.5
_PARAMETERS = """%YAML:1.0
---
pointsInGrid: 5
winSize: [{window}, {window}]
maxLevel: 2
termCriteria_maxCount: 30
termCriteria_epsilon: 0.01
winSizeNCC: [{window}, {window}]
maxMedianLengthOfDisplacementDifference: 10.0
"""
"""OpenCV's defaults, a 3-pixel window that stops at 0.3 pixels, cannot see a slip begin."""


class PatchTracker:
    """A Median Flow tracker of image patches, which drops those whose appearance changes.

    Args:
        centres: Of the patches in `first`, shape (n, 2), px.

    Attributes:
        centres: Where they are now; NaN for one that was lost.
    """

    def __init__(self, first: np.ndarray, centres: np.ndarray) -> None:
        self.centres = centres.copy()
        self._side = patch_side((first.shape[1], first.shape[0]))
        text = _PARAMETERS.format(window=self._side * 3 // 4 | 1)
        self._parameters = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._image = first
        self._past = [deque([(c, self._appearance(first, c))], _HISTORY_FRAMES) for c in centres]

    def update(self, image: np.ndarray) -> np.ndarray:
        """Take the next frame, and give a copy of `centres`."""
        for patch in np.flatnonzero(~np.isnan(self.centres[:, 0])):
            centre = self._track(image, self.centres[patch])
            is_kept = centre is not None and self._is_consistent(image, centre, self._past[patch])
            self.centres[patch] = centre if is_kept else np.nan
        self._image = image
        return self.centres.copy()

    def _track(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray | None:
        """A new tracker for each step keeps the box's size, and a crop makes it quick."""
        reach = 5 * self._side // 2
        box = self._side // 2
        corner = np.maximum(centre.astype(int) - reach, 0)
        crop = np.s_[corner[1] : corner[1] + 2 * reach, corner[0] : corner[0] + 2 * reach]
        tracker = cv2.legacy.TrackerMedianFlow.create()
        tracker.read(self._parameters.root())
        tracker.init(self._image[crop], (*(centre - corner - box / 2), box, box))
        found, (x, y, width, height) = tracker.update(image[crop])
        moved = corner + np.array([x + width / 2, y + height / 2])
        inside = (moved >= box).all() and (moved + box < image.shape[1::-1]).all()
        return moved if found and inside else None

    def _is_consistent(self, image: np.ndarray, centre: np.ndarray, past: deque) -> bool:
        """Whether it looks as it lately did, and its moving explains how the picture changed.

        The digits of a clock change where they are, yet drag a tracker along.
        """
        old_centre, old_appearance = past[0]
        past.append((centre, self._appearance(image, centre)))
        dissimilarity = _dissimilarity(old_appearance, past[-1][1])
        if np.hypot(*(centre - old_centre)) < _TESTED_FROM_PX:
            return dissimilarity <= _MAX_DISSIMILARITY
        if_still = _dissimilarity(old_appearance, self._appearance(image, old_centre))
        return dissimilarity <= min(_MAX_DISSIMILARITY, _UNEXPLAINED_SHARE * if_still)

    def _appearance(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray:
        return smoothed(cv2.getRectSubPix(image, (self._side, self._side), centre.tolist()))


def _dissimilarity(one: np.ndarray, other: np.ndarray) -> float:
    """One minus the normalised cross-correlation."""
    return 1 - float(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0])
