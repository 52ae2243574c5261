"""A queue of rows of numbers, for the kernels that look back over recent frames."""

import sys

import numpy as np

from slip_control.arrays import Floats2D
from slip_control.kernels import helper, slotted

_FIRST_ROOM = 64


@slotted
class RowQueue:
    """A first-in, first-out queue in a ring buffer, which grows when it is full.

    Args:
        width: Of a row.
        most: With so many rows, a new one pushes the oldest out.

    Attributes:
        rows: The buffer, in which `at` and `push` give places. `push` may replace it.
        count: How many rows are queued.
    """

    rows: Floats2D
    count: int
    _first: int
    _most: int

    def __init__(self, width: int, most: int = sys.maxsize) -> None:
        self.rows = np.zeros((_FIRST_ROOM, width))
        self.count = self._first = 0
        self._most = most

    @helper
    def at(self, index: int) -> int:
        """The place of a row, counted from the oldest."""
        return (self._first + index) & (len(self.rows) - 1)

    @helper
    def push(self) -> int:
        """Add a row, and give its place for the caller to fill."""
        if self.count == self._most:
            self.pop()
        elif self.count == len(self.rows):
            self._grow()
        self.count += 1
        return self.at(self.count - 1)

    @helper
    def pop(self) -> None:
        """Drop the oldest row."""
        self._first = self.at(1)
        self.count -= 1

    def ordered(self) -> np.ndarray:
        """A copy of the rows, oldest first."""
        return self.rows.take(range(self._first, self._first + self.count), axis=0, mode="wrap")

    def _grow(self) -> None:
        """The length stays a power of two, which `at` counts on."""
        self.rows = np.vstack([self.ordered(), np.zeros_like(self.rows)])
        self._first = 0
