"""A mask as COCO's run-length code, as a box, and as one polygon."""

from typing import Any

import contourpy
import numpy as np

_FIRST_CHARACTER = 48
_MORE = 0x20
_SIGN = 0x10


def run_length_code(mask: np.ndarray) -> dict[str, Any]:
    """COCO's compressed RLE: the lengths of runs down the columns, starting with a run of zeros.

    From the fourth, each is stored as its difference from the last but one. A number takes five
    bits a character, the lowest first.
    """
    pixels = mask.ravel("F")
    changes = np.flatnonzero(pixels[1:] != pixels[:-1]) + 1
    runs = np.diff([0] * (1 + bool(pixels[0])) + changes.tolist() + [pixels.size])
    text = bytearray()
    for number in np.concatenate((runs[:3], runs[3:] - runs[1:-2])).tolist():
        while not -_SIGN <= number < _SIGN:
            text.append(_FIRST_CHARACTER + _MORE + number % _MORE)
            number //= _MORE
        text.append(_FIRST_CHARACTER + number % _MORE)
    return {"size": list(mask.shape), "counts": text.decode()}


def bounding_box(mask: np.ndarray) -> list[int]:
    """Left, top, width and height; all 0 for an empty mask."""
    columns = np.flatnonzero(mask.any(axis=0)).tolist()
    if not columns:
        return [0, 0, 0, 0]
    rows = np.flatnonzero(mask[:, columns[0] : columns[-1] + 1].any(axis=1)).tolist()
    return [columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]]


def polygon(mask: np.ndarray) -> np.ndarray:
    """Its outline, shape (n, 2), with (0, 0) at the picture's top left corner.

    Islands and holes are joined to it by lines that enclose nothing, so that one polygon holds
    exactly the centres of the mask's pixels.
    """
    left, top, width, height = bounding_box(mask)
    padded = np.pad(mask[top : top + height, left : left + width], 1).astype(float)
    lines: Any = contourpy.contour_generator(z=padded, line_type="Separate").lines(0.5)
    joined, *rings = sorted((_corners(line[:-1]) for line in lines), key=len, reverse=True)
    for ring in rings:
        distances = np.linalg.norm(joined[:, None] - ring, axis=2)
        here, there = np.unravel_index(distances.argmin(), distances.shape)
        joined = np.vstack((joined[: here + 1], ring[there:], ring[: there + 1], joined[here:]))
    return joined + np.array([left - 0.5, top - 0.5])


def _corners(ring: np.ndarray) -> np.ndarray:
    before = ring - np.roll(ring, 1, axis=0)
    after = np.roll(before, -1, axis=0)
    return ring[before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]]
