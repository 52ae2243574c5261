"""Following patches with OpenCV's Median Flow."""

from collections import deque

import cv2
import numpy as np

from slip_control.video.patches import patch_side

_LIKE_FRAMES = 6
_LEAST_LIKENESS = 0.6
"""A patch that correlates less with itself a few frames ago is covered, or was lost."""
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
    """Args:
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
        self._looks = [deque([self._look(first, centre)], _LIKE_FRAMES) for centre in centres]

    def update(self, image: np.ndarray) -> np.ndarray:
        """Take the next frame, and give a copy of `centres`."""
        for patch in np.flatnonzero(~np.isnan(self.centres[:, 0])):
            centre, looks = self._follow(image, self.centres[patch]), self._looks[patch]
            if centre is not None:
                looks.append(self._look(image, centre))
                likeness = cv2.matchTemplate(looks[0], looks[-1], cv2.TM_CCOEFF_NORMED)
                centre = centre if likeness[0, 0] >= _LEAST_LIKENESS else None
            self.centres[patch] = np.nan if centre is None else centre
        self._image = image
        return self.centres.copy()

    def _follow(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray | None:
        """Each step has a tracker of its own, on a crop: the box keeps its size, and it is quick."""
        reach, box = 5 * self._side // 2, self._side // 2
        corner = np.maximum(centre.astype(int) - reach, 0)
        crop = np.s_[corner[1] : corner[1] + 2 * reach, corner[0] : corner[0] + 2 * reach]
        tracker = cv2.legacy.TrackerMedianFlow.create()  # type: ignore[attr-defined]
        tracker.read(self._parameters.root())
        tracker.init(self._image[crop], (*(centre - corner - box / 2), box, box))
        found, (x, y, width, height) = tracker.update(image[crop])
        moved = corner + np.array([x + width / 2, y + height / 2])
        inside = (moved >= box).all() and (moved + box < image.shape[1::-1]).all()
        return moved if found and inside else None

    def _look(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray:
        return cv2.getRectSubPix(image, (self._side, self._side), centre.tolist())
