"""A compiled parser for the lines of a table whose wanted cells hold plain whole numbers."""

from collections.abc import Sequence

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.biotac.frame import MISSING

_NEWLINE, _SPACE, _MINUS, _POINT, _ZERO, _NINE = b"\n -.09"


class IntegerRows:
    """Reads many lines at once, or declines to: it is for the row-by-row reader to name a fault.

    Args:
        columns: The positions of the wanted cells, each once.
        width: How many cells a line has, but for empty ones at its end.
        dtype: A value that does not fit is declined.
    """

    def __init__(self, columns: Sequence[int], width: int, separator: str, dtype: type) -> None:
        self._places = np.full(width, -1, np.int64)
        self._places[list(columns)] = np.arange(len(columns))
        self._count = len(columns)
        self._separator = ord(separator)
        self._largest = int(np.iinfo(dtype).max)
        self._dtype = dtype

    def __call__(self, lines: list[str]) -> tuple[np.ndarray, np.ndarray] | None:
        """The values, shape (lines, columns + 1), and how many of each line's are empty.

        An empty cell is `MISSING`, and so is the last column.
        """
        if not lines or not lines[-1].endswith("\n"):
            return None
        text = np.frombuffer("".join(lines).encode(errors="replace"), np.uint8)
        values = np.full((len(lines), self._count + 1), MISSING, np.int32)
        blanks = np.zeros(len(lines), np.int64)
        if not _parse(text, self._separator, self._places, self._largest, values, blanks):
            return None
        return values.astype(self._dtype, copy=False), blanks


@in_place
def _parse(
    text: np.ndarray,
    separator: int,
    places: np.ndarray,
    largest: int,
    values: np.ndarray,
    blanks: np.ndarray,
) -> bool:
    """`text` must end in a line break, and hold one for each row of `values`."""
    at = np.uint64(0)  # An unsigned index needs no check for a negative one.
    one = np.uint64(1)
    for row in range(len(values)):
        if not _ZERO <= text[at] <= _NINE:  # It may be a remark or a row of totals.
            return False
        for column in range(len(places)):
            while text[at] == _SPACE:
                at += one
            place = places[column]
            if place < 0:
                while text[at] != separator and text[at] != _NEWLINE:
                    at += one
            elif text[at] == separator or text[at] == _NEWLINE:
                blanks[row] += 1
            else:
                sign = -1 if text[at] == _MINUS else 1
                at += np.uint64(sign < 0)
                first, value = at, 0
                while _ZERO <= text[at] <= _NINE and value <= largest:
                    value = 10 * value + (text[at] - _ZERO)
                    at += one
                if at == first or value > largest:
                    return False
                if text[at] == _POINT:
                    at += one
                    while text[at] == _ZERO:
                        at += one
                values[row, place] = sign * value
            if text[at] == separator:
                at += one
            elif text[at] != _NEWLINE or column + 1 < len(places):
                return False
        while text[at] == separator or text[at] == _SPACE:
            at += one
        if text[at] != _NEWLINE:
            return False
        at += one
    return True
