"""The scene seen from straight above. Whatever is over this map can move up and down freely."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from slip_control.compiled import compiled

CELL_M = 0.002


@dataclass(frozen=True)
class HeightMap:
    """Heights over the container's floor, on a grid that is centred on it. Beyond, they are 0.

    Attributes:
        heights_m: Shape (cells along x, cells along y).
    """

    heights_m: np.ndarray

    @classmethod
    def flat(cls, size_m: np.ndarray) -> "HeightMap":
        """A bare floor of that length and width."""
        return cls(np.zeros(2 * np.ceil(np.asarray(size_m) / CELL_M / 2).astype(int) + 1))

    def cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two indices of the cell under each point, or of the nearest cell."""
        last = np.array(self.heights_m.shape) - 1
        index = np.clip(np.rint(points[..., :2] / CELL_M + last / 2).astype(int), 0, last)
        return index[..., 0], index[..., 1]

    def covers(self, points: np.ndarray, margins_m: np.ndarray) -> np.ndarray:
        """Whether each point is over the map, or within its margin of being so."""
        half_m = np.array(self.heights_m.shape) * CELL_M / 2
        return (np.abs(points[:, :2]) < half_m + margins_m[:, None]).all(axis=1)

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.heights_m[self.cells(points)]

    def of_points(self, points: np.ndarray) -> "HeightMap":
        """On the same grid, the top of a surface, with the gaps between its points closed."""
        heights_m = np.zeros_like(self.heights_m)
        rows, columns = self.cells(points)
        np.maximum.at(heights_m.reshape(-1), rows * heights_m.shape[1] + columns, points[:, 2])
        patch = tuple(slice(max(axis.min() - 2, 0), axis.max() + 3) for axis in (rows, columns))
        heights_m[patch] = ndimage.grey_closing(heights_m[patch], size=3)
        return HeightMap(heights_m)

    def clears(
        self, rotations: np.ndarray, places: np.ndarray, spheres: np.ndarray, kinds: np.ndarray
    ) -> np.ndarray:
        """For each pose of a body of spheres, whether all of them are above the map.

        Args:
            rotations, places: Shapes (poses, 3, 3) and (poses, 3).
            spheres: Centres and radii, shape (kinds, spheres, 4), likeliest to collide first.
            kinds: Which set of spheres each pose has, shape (poses,).
        """
        poses = np.ascontiguousarray(rotations), np.ascontiguousarray(places)
        return _clears(self.heights_m, *poses, np.ascontiguousarray(spheres), kinds.astype(int))


@compiled
def _clears(
    heights: np.ndarray,
    rotations: np.ndarray,
    places: np.ndarray,
    spheres: np.ndarray,
    kinds: np.ndarray,
) -> np.ndarray:
    clear = np.ones(len(places), np.bool_)
    top = heights.max()
    for pose in range(len(places)):
        turn, place = rotations[pose], places[pose]
        for sphere in spheres[kinds[pose]]:
            a, b, c, radius = sphere[0], sphere[1], sphere[2], sphere[3]
            z = place[2] + turn[2, 0] * a + turn[2, 1] * b + turn[2, 2] * c
            if z - radius > top:
                continue
            x = place[0] + turn[0, 0] * a + turn[0, 1] * b + turn[0, 2] * c
            y = place[1] + turn[1, 0] * a + turn[1, 1] * b + turn[1, 2] * c
            if z < radius or _dips(heights, x, y, z, radius):
                clear[pose] = False
                break
    return clear


@compiled
def _dips(heights: np.ndarray, x: float, y: float, z: float, radius: float) -> bool:
    """Whether the underside of one sphere is under the map."""
    rows, columns = heights.shape
    row = x / CELL_M + (rows - 1) / 2
    column = y / CELL_M + (columns - 1) / 2
    reach = radius / CELL_M
    for i in range(max(math.ceil(row - reach), 0), min(math.floor(row + reach) + 1, rows)):
        first, last = math.ceil(column - reach), math.floor(column + reach)
        for j in range(max(first, 0), min(last + 1, columns)):
            inside = radius**2 - ((i - row) ** 2 + (j - column) ** 2) * CELL_M**2
            over = z - heights[i, j]
            if inside > 0 and (over < 0 or over**2 < inside):
                return True
    return False
