"""Pinches all round one part, from its shape alone, and where the pads would meet it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slip_control.compiled import compiled
from slip_control.handling.picking.surface import SPACING_M, surface_of
from slip_control.sim.shape import Shape

CONE_RAD = math.radians(40)
"""A contact's normal may lean this far from the closing direction."""
LEVER_M = 0.03
"""A pinch this far from the centre of mass ranks half as high."""
_NEAR_THE_CENTRE, _ANYWHERE = 160, 200
_SEEDS = 4000
_BEAM_M = 1.5 * SPACING_M


class Pinches(NamedTuple):
    """Pairs of opposing surface points in the shape's frame, the best first.

    Attributes:
        centres, axes: Their middles, and the direction from one to the other, shape (n, 3).
        widths_m, quality: Shape (n,). The quality is from 0 to 1.
    """

    centres: np.ndarray
    axes: np.ndarray
    widths_m: np.ndarray
    quality: np.ndarray


@lru_cache(maxsize=256)
def pinches_of(shape: Shape) -> Pinches:
    """Follow the normal from points of the surface to where it leaves the part, first and last.

    quality = (1 - lean / 40°) / (1 + (distance from the centre of mass / 30 mm)²)
    """
    surface = surface_of(shape)
    seeds = np.random.default_rng(0).permutation(len(surface.points))[:_SEEDS]
    levers = np.cross(surface.centre - surface.points[seeds], surface.normals[seeds])
    nearest = seeds[np.linalg.norm(levers, axis=1).argsort()[:_NEAR_THE_CENTRE]]
    starts = np.union1d(nearest, seeds[:_ANYWHERE])
    exits = _exits(surface.points, surface.normals, starts)
    pairs = np.unique(np.column_stack([starts.repeat(2), exits.ravel()]), axis=0)
    first, second = pairs[pairs[:, 1] >= 0].T

    span = surface.points[second] - surface.points[first]
    axes = surface.normals[second] - surface.normals[first]
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    centres = surface.points[first] + span / 2
    lean_rad = np.arccos(np.minimum((axes * surface.normals[second]).sum(axis=1), 1))
    lever_m = np.linalg.norm(centres - surface.centre, axis=1)
    quality = (1 - lean_rad / CONE_RAD) / (1 + (lever_m / LEVER_M) ** 2)
    widths_m = np.abs((span * axes).sum(axis=1))
    best = np.argsort(-quality, kind="stable")
    return Pinches(centres[best], axes[best], widths_m[best], quality[best])


@compiled
def _exits(points: np.ndarray, normals: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each start, the nearest and the farthest point in its beam that face away; or -1."""
    exits = np.full((len(starts), 2), -1)
    facing = -math.cos(1.5 * CONE_RAD)
    for row, start in enumerate(starts):
        nx, ny, nz = normals[start, 0], normals[start, 1], normals[start, 2]
        nearest, farthest = np.inf, 0.0
        for at in range(len(points)):
            x = points[start, 0] - points[at, 0]
            y = points[start, 1] - points[at, 1]
            z = points[start, 2] - points[at, 2]
            depth = x * nx + y * ny + z * nz
            if x * x + y * y + z * z - depth * depth > _BEAM_M**2 or depth <= 0:
                continue
            if normals[at, 0] * nx + normals[at, 1] * ny + normals[at, 2] * nz < facing:
                if depth < nearest:
                    nearest, exits[row, 0] = depth, at
                if depth > farthest:
                    farthest, exits[row, 1] = depth, at
    return exits


@compiled
def close_on(
    points: np.ndarray,
    rotations: np.ndarray,
    places: np.ndarray,
    domes: np.ndarray,
    sides: np.ndarray,
) -> np.ndarray:
    """Slide each dome along the pinch frame's y until it meets one of the points.

    Args:
        rotations, places: The pinch frames, shapes (n, 3, 3) and (n, 3).
        domes, sides: Shapes (n, domes, 4) and (domes,), as a `Pincer` has them.

    Returns:
        Shape (n, domes, 4): the contact's outward normal in the pinch frame, and the dome's
        travel, which is infinite if it meets nothing.
    """
    met = np.zeros(domes.shape)
    met[:, :, 3] = np.inf
    for pose in range(len(places)):
        turn, pads = rotations[pose], domes[pose]
        deepest = 0.0
        for pad in pads:
            deepest = max(deepest, abs(pad[2]) + pad[3])
        for at in range(len(points)):
            a = points[at, 0] - places[pose, 0]
            b = points[at, 1] - places[pose, 1]
            c = points[at, 2] - places[pose, 2]
            z = a * turn[0, 2] + b * turn[1, 2] + c * turn[2, 2]
            if abs(z) > deepest:
                continue
            x = a * turn[0, 0] + b * turn[1, 0] + c * turn[2, 0]
            y = a * turn[0, 1] + b * turn[1, 1] + c * turn[2, 1]
            for dome in range(len(pads)):
                across, along, radius = pads[dome, 0] - x, pads[dome, 2] - z, pads[dome, 3]
                inside = radius**2 - across**2 - along**2
                ahead = sides[dome] * (pads[dome, 1] - y)
                if inside > 0 and ahead > 0 and ahead - math.sqrt(inside) < met[pose, dome, 3]:
                    met[pose, dome, 0] = across / radius
                    met[pose, dome, 1] = sides[dome] * math.sqrt(inside) / radius
                    met[pose, dome, 2] = along / radius
                    met[pose, dome, 3] = ahead - math.sqrt(inside)
    return met
