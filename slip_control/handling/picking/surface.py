"""A part's surface as evenly spread points, from which views and pinches are worked out."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slip_control.sim.shape import Shape

SPACING_M = 0.002
_MOST_POINTS = 40_000


class Surface(NamedTuple):
    """Points and outward normals in the shape's frame, each of shape (n, 3).

    Attributes:
        centre: Of the solid, at an even density.
        length_m, bulk_m: Its longest side, and the cube root of its volume.
    """

    points: np.ndarray
    normals: np.ndarray
    centre: np.ndarray
    length_m: float
    bulk_m: float


@lru_cache(maxsize=64)
def surface_of(shape: Shape) -> Surface:
    mesh = shape.surface
    areas = mesh.area_vectors()
    sizes = np.linalg.norm(areas, axis=1)
    count = int(np.clip(sizes.sum() / SPACING_M**2, 1000, _MOST_POINTS))
    faces = mesh.spread(count)
    return Surface(
        points=mesh.sample(count),
        normals=areas[faces] / sizes[faces, None],
        centre=shape.moments[0],
        length_m=float(np.ptp(shape.bounds, axis=0).max()),
        bulk_m=abs(mesh.volume()) ** (1 / 3),
    )
