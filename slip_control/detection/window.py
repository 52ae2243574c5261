"""A sliding window over the electrodes, on the 10 ms grid."""

import numpy as np

from slip_control.arrays import Floats2D, Singles2D
from slip_control.kernels import helper, kernel, slotted


@slotted
class Window:
    """A sliding window of samples.

    Keeps the last `length` samples contiguous, by writing each one twice. Counts are exact in
    single precision, and the window then fits the fastest cache.

    Args:
        shape: Of a sample: (pads, taxels).

    Attributes:
        buffer: A flat sample a row. The window is its `length` rows from `start` on.
        full: That many have been pushed.
    """

    buffer: Singles2D
    length: int
    start: int
    full: bool
    _shape: tuple[int, ...]

    def __init__(self, length: int, shape: tuple[int, ...]) -> None:
        self.length = length
        self._shape = shape
        self.buffer = np.zeros((2 * length, shape[0] * shape[1]), np.float32)
        self.clear()

    @property
    def samples(self) -> np.ndarray:
        """Oldest first, shape (length, *shape). A view that the next `push` changes."""
        return self.buffer[self.start : self.start + self.length].reshape(-1, *self._shape)

    @kernel
    def push(self, sample: Floats2D, times: int) -> None:
        buffer = self.buffer
        length = self.length
        pads, taxels = sample.shape
        if pads * taxels != buffer.shape[1]:
            raise ValueError("the sample does not fit the window")
        for _ in range(min(times, length)):
            for row in (buffer[self.start], buffer[self.start + length]):
                for pad in range(pads):
                    for taxel in range(taxels):
                        row[pad * taxels + taxel] = sample[pad, taxel]
            self.start = (self.start + 1) % length
            self.full |= self.start == 0

    @helper
    def clear(self) -> None:
        self.start = 0
        self.full = False
