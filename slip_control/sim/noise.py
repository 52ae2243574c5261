"""Random numbers for every frame, at the price of a slice."""

from collections.abc import Callable, Iterator

import numpy as np

_FRAMES = 32


def drawn_ahead(draw: Callable[[tuple[int, ...]], np.ndarray], *shape: int) -> Iterator[np.ndarray]:
    """Endless arrays of that shape from a method such as `rng.random`, which is called in bulk."""
    while True:
        yield from draw((_FRAMES, *shape))
