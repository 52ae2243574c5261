"""Random numbers for every frame, at the price of a slice."""

from collections.abc import Callable

import numpy as np

_FRAMES = 32


class DrawnAhead:
    """Endless arrays of that shape from a method such as `rng.random`, which is called in bulk.

    Unlike a generator's, its state can be saved and restored.
    """

    def __init__(self, draw: Callable[[tuple[int, ...]], np.ndarray], *shape: int) -> None:
        self._draw = draw
        self._size = (_FRAMES, *shape)
        self._left: list[np.ndarray] = []

    def __next__(self) -> np.ndarray:
        if not self._left:
            self._left = list(self._draw(self._size))[::-1]
        return self._left.pop()

    def discard(self) -> None:
        """Forget what was drawn ahead, so that a new seed shows at once."""
        self._left = []
