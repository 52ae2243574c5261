"""Depth and masks, by testing the ray through each pixel's centre against the triangles.

OpenGL draws only straight-line projections, so its masks would have to be resampled for a lens with
distortion, and it would need another pass for each part's whole mask. This is exact for any lens.
"""

from typing import NamedTuple

import numpy as np

from slip_control.compiled import compiled
from slip_control.sim.shape import Mesh

BACKGROUND = 0


class RayGrid(NamedTuple):
    """A camera's rays, sorted into square cells of the plane z = 1, to find those near a triangle.

    Attributes:
        rays: Where each meets that plane, shape (n, 2), cell after cell along the rows of cells.
        pixels: Each one's pixel, shape (n,), counted down the picture's columns as COCO does.
        starts: The index of each cell's first ray, and then n.
        corner: The grid's least x and y.
    """

    rays: np.ndarray
    pixels: np.ndarray
    starts: np.ndarray
    corner: np.ndarray
    cells_per_unit: float
    columns: int
    rows: int

    @classmethod
    def of(cls, rays: np.ndarray) -> "RayGrid":
        """From x / z and y / z at each pixel, shape (height, width, 2); NaN where it is blind."""
        flat = rays.transpose(1, 0, 2).reshape(-1, 2)
        pixels = np.flatnonzero(np.isfinite(flat).all(axis=1))
        flat = flat[pixels]
        corner = flat.min(axis=0)
        cells_per_unit = float(np.sqrt(len(flat) / np.ptp(flat, axis=0).prod()))
        places = ((flat - corner) * cells_per_unit).astype(int)
        columns, rows = map(int, places.max(axis=0) + 1)
        cells = places[:, 1] * columns + places[:, 0]
        order = np.argsort(cells, kind="stable")
        starts = np.searchsorted(cells[order], np.arange(columns * rows + 1))
        return cls(flat[order], pixels[order], starts, corner, cells_per_unit, columns, rows)


class Canvas:
    """The nearest surface at each pixel, as meshes are added.

    Attributes:
        depth_m: Along the optical axis, shape (height, width); infinite where nothing is.
        ids: The number of the mesh that is seen there, shape (height, width).
    """

    def __init__(self, grid: RayGrid, width: int, height: int) -> None:
        self._grid = grid
        self.depth_m = np.full((height, width), np.inf, order="F")
        self.ids = np.zeros((height, width), np.uint16, order="F")

    def add(self, mesh: Mesh, pose: np.ndarray, number: int = BACKGROUND) -> np.ndarray:
        """Draw the fronts of its triangles, and give the pixels that it would cover if alone.

        Args:
            pose: From the mesh's frame to the camera's, shape (4, 4).
        """
        whole = np.zeros(self.ids.shape, bool, order="F")
        vertices = mesh.vertices @ pose[:3, :3].T + pose[:3, 3]
        depth_m, ids, covered = (one.ravel("F") for one in (self.depth_m, self.ids, whole))
        _draw(vertices, mesh.faces, number, depth_m, ids, covered, *self._grid)
        return whole


@compiled
def _draw(
    vertices: np.ndarray,
    faces: np.ndarray,
    number: int,
    depth_m: np.ndarray,
    ids: np.ndarray,
    whole: np.ndarray,
    rays: np.ndarray,
    pixels: np.ndarray,
    starts: np.ndarray,
    corner: np.ndarray,
    cells_per_unit: float,
    columns: int,
    rows: int,
) -> None:
    """The ray r meets the front of the triangle a, b, c if r . (b x c), r . (c x a) and
    r . (a x b) are all negative, and does so at the depth det(a, b, c) over their sum."""
    for face in range(len(faces)):
        a = _point(vertices, faces[face, 0])
        b = _point(vertices, faces[face, 1])
        c = _point(vertices, faces[face, 2])
        u = _cross(b, c)
        determinant = a[0] * u[0] + a[1] * u[1] + a[2] * u[2]
        if determinant >= 0 or max(a[2], b[2], c[2]) <= 0:
            continue
        v = _cross(c, a)
        w = _cross(a, b)
        left, right = 0, columns
        top, bottom = 0, rows
        if min(a[2], b[2], c[2]) > 0:
            xs = (a[0] / a[2], b[0] / b[2], c[0] / c[2])
            ys = (a[1] / a[2], b[1] / b[2], c[1] / c[2])
            left, right = _cells(xs, corner[0], cells_per_unit, columns)
            top, bottom = _cells(ys, corner[1], cells_per_unit, rows)
        for row in range(top, bottom):
            for ray in range(starts[row * columns + left], starts[row * columns + right]):
                x = rays[ray, 0]
                y = rays[ray, 1]
                first = u[0] * x + u[1] * y + u[2]
                second = v[0] * x + v[1] * y + v[2]
                third = w[0] * x + w[1] * y + w[2]
                if first <= 0 and second <= 0 and third <= 0:
                    pixel = pixels[ray]
                    whole[pixel] = True
                    here_m = determinant / (first + second + third)
                    if 0 < here_m < depth_m[pixel]:
                        depth_m[pixel] = here_m
                        ids[pixel] = number


@compiled
def _point(vertices: np.ndarray, index: int) -> tuple[float, float, float]:
    return vertices[index, 0], vertices[index, 1], vertices[index, 2]


@compiled
def _cross(a: tuple[float, ...], b: tuple[float, ...]) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def _cells(
    places: tuple[float, ...], start: float, cells_per_unit: float, count: int
) -> tuple[int, int]:
    """The first cell that the places span, and the one after the last."""
    first = (min(places) - start) * cells_per_unit
    after = (max(places) - start) * cells_per_unit + 1
    return int(min(max(first, 0.0), count)), int(min(max(after, 0.0), count))
