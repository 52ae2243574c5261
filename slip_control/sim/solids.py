"""Builds concave solids whose closed outer surface and convex pieces are both known exactly."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slip_control.sim.shape import Mesh, convex_hull

SIDES = 48
_STAVES = 16

Outline = Sequence[tuple[float, float]]
"""Points as (radius, height)."""


class Solid(NamedTuple):
    """A closed surface, and convex pieces that fill it."""

    surface: Mesh
    pieces: tuple[Mesh, ...]

    def mapped(self, matrix: np.ndarray) -> "Solid":
        """Turned, stretched or sheared by `matrix`, shape (3, 3), which must not mirror."""
        surface, *pieces = (
            Mesh(one.vertices @ matrix.T, one.faces) for one in (self.surface, *self.pieces)
        )
        return Solid(surface, tuple(pieces))


def boxes(blocks: Sequence[Sequence[float]]) -> Solid:
    """The union of upright boxes, each given as x from, x to, y from, y to, z from, z to."""
    spans = np.reshape(blocks, (-1, 3, 2)).astype(float).round(9)
    planes = [np.unique(spans[:, axis]) for axis in range(3)]
    filled = np.zeros([len(along) + 1 for along in planes], int)  # With an empty cell all round.
    for block in spans:
        cells = (np.searchsorted(*pair) + 1 for pair in zip(planes, block, strict=True))
        filled[tuple(slice(*cell) for cell in cells)] = 1
    quads = []
    for axis in range(3):
        first, second = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
        square = np.array([0 * first, first, first + second, second]) - first - second
        change = np.diff(filled, axis=axis)
        quads += [np.argwhere(change == -sign)[:, None] + square[::sign] for sign in (1, -1)]
    nodes = np.concatenate(quads)
    corners = np.stack([planes[axis][nodes[..., axis]] for axis in range(3)], axis=-1)
    pieces = (np.stack(np.meshgrid(*block), axis=-1).reshape(-1, 3) for block in spans)
    return Solid(_welded(_halved(corners)), tuple(map(convex_hull, pieces)))


def stacked(outlines: Sequence[Outline], sides: int = SIDES) -> Solid:
    """Convex solids of revolution on top of each other, each given from its foot to its top."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    points = [point for outline in outlines for point in outline]
    surface = _swept([(0, points[0][1]), *points, (0, points[-1][1])], angles)
    pieces = (_rings(outline, angles[:-1]).reshape(-1, 3) for outline in outlines)
    return Solid(_welded(surface), tuple(map(convex_hull, pieces)))


def cup(foot: float, rim: float, height: float, wall: float) -> Solid:
    """An open vessel with these outer radii: a bottom, and staves round it."""
    angles = np.linspace(0, 2 * np.pi, SIDES + 1)
    knee = foot + (rim - foot) * wall / height
    side = [(knee, wall), (rim, height), (rim - wall, height), (knee - wall, wall)]
    surface = _swept([(0, 0), (foot, 0), *side[1:], (0, wall)], angles)
    step = SIDES // _STAVES
    staves = (_rings(side, angles[first : first + step + 1]) for first in range(0, SIDES, step))
    pieces = (_rings([(foot, 0), (knee, wall)], angles[:-1]), *staves)
    return Solid(_welded(surface), tuple(convex_hull(one.reshape(-1, 3)) for one in pieces))


def bent(section: np.ndarray, turn_rad: float, segments: int) -> Solid:
    """A convex section, shape (n, 2) and anticlockwise, swept part of the way round the z axis."""
    angles = np.linspace(0, turn_rad, segments + 1)
    rings = _rings(section, angles)
    fan = np.array([(0, corner, corner + 1) for corner in range(1, len(section) - 1)])
    tube = _swept(np.vstack([section, section[:1]]), angles)
    surface = np.concatenate([tube, rings[0][fan], rings[-1][fan[:, ::-1]]])
    return Solid(_welded(surface), tuple(convex_hull(np.vstack(two)) for two in pairwise(rings)))


def _rings(outline: Outline | np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The outline at each angle, shape (angles, points, 3)."""
    radii, heights = np.transpose(outline)
    x, y = np.outer(np.cos(angles), radii), np.outer(np.sin(angles), radii)
    return np.stack([x, y, np.broadcast_to(heights, x.shape)], axis=-1)


def _swept(outline: Outline | np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The triangles that it sweeps out, shape (k, 3, 3)."""
    grid = _rings(outline, angles)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    return _halved(quads.reshape(-1, 4, 3))


def _halved(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def _welded(triangles: np.ndarray) -> Mesh:
    """With shared corners, and without the triangles that have no area."""
    corners = triangles.reshape(-1, 3).round(6) + 0.0
    vertices, indices = np.unique(corners, axis=0, return_inverse=True)
    faces = indices.reshape(-1, 3)
    return Mesh(vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])
