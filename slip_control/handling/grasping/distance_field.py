"""An object's signed distance field, and its surface normals."""

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from slip_control.sim.shape import Mesh, Shape, depth_in

_MARGIN_M = 0.03
_CELLS = 40_000
_SAMPLES = 30_000


class DistanceField:
    """A signed distance field of the convex parts, which are what the simulator touches.

    d(p) is interpolated trilinearly on a grid, and the normal is grad d / |grad d|. Outside the
    grid, d(p) = d(c) + |p - c|, where c is the grid's nearest point.
    """

    def __init__(self, shape: Shape) -> None:
        self._low = shape.bounds[0] - _MARGIN_M
        span = np.ptp(shape.bounds, axis=0) + 2 * _MARGIN_M
        self._cell_m = (span.prod() / _CELLS) ** (1 / 3)
        counts = np.ceil(span / self._cell_m).astype(int) + 1
        self._high = self._low + (counts - 1) * self._cell_m
        nodes = self._low + self._cell_m * np.indices(counts).reshape(3, -1).T

        areas = np.array([np.linalg.norm(p.area_vectors(), axis=1).sum() for p in shape.parts])
        shares = np.ceil(_SAMPLES * areas / areas.sum()).astype(int)
        surfaces = [part.sample(count) for part, count in zip(shape.parts, shares, strict=True)]
        inside = np.zeros(len(nodes), dtype=bool)
        for index, part in enumerate(shape.parts):
            inside |= _within(part, nodes, 0.0)
            surfaces = [
                surface if other == index else surface[~_within(part, surface, 1e-5)]
                for other, surface in enumerate(surfaces)
            ]
        tree = KDTree(np.vstack([*surfaces, shape.hull.vertices]), leafsize=32, compact_nodes=False)
        distance = np.where(inside, -1, 1) * tree.query(nodes)[0]
        self._grid = distance.reshape(counts)
        self._gradients = np.gradient(self._grid)

    def distance(self, points: np.ndarray) -> np.ndarray:
        """Shape (...,), m, for points of shape (..., 3); negative inside."""
        near = np.clip(points, self._low, self._high)
        return self._interpolate(self._grid, near) + np.linalg.norm(points - near, axis=-1)

    def normal(self, points: np.ndarray) -> np.ndarray:
        """Unit vectors away from the object, shape (..., 3)."""
        near = np.clip(points, self._low, self._high)
        gradient = np.stack([self._interpolate(grid, near) for grid in self._gradients], axis=-1)
        return gradient / (np.linalg.norm(gradient, axis=-1, keepdims=True) + 1e-12)

    def _interpolate(self, grid: np.ndarray, points: np.ndarray) -> np.ndarray:
        cells = np.moveaxis((points - self._low) / self._cell_m, -1, 0)
        return map_coordinates(grid, cells, order=1, mode="nearest")


def _within(part: Mesh, points: np.ndarray, tolerance_m: float) -> np.ndarray:
    low, high = part.vertices.min(axis=0) - tolerance_m, part.vertices.max(axis=0) + tolerance_m
    inside = ((points >= low) & (points <= high)).all(axis=1)
    inside[inside] = depth_in(part, points[inside]) > -tolerance_m
    return inside
