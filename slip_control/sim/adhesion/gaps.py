"""How far a part's true surface is from each point of a gripper's face."""

import numpy as np

from slip_control.compiled import in_place
from slip_control.sim.shape import Mesh

BEHIND_M = 0.004
"""A surface may be this far behind the face, since contacts are soft."""


def surface_gaps(
    surface: Mesh, rotation: np.ndarray, position: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Casts a ray along the face's axis from each of its points, shape (k, 2).

    Args:
        rotation, position: The pose of the surface's frame in the face's.

    Returns:
        The gaps, shape (k,), infinite for a miss, and how the surface there recedes from the face
        along x and y, shape (k, 2).
    """
    gaps_m = np.full(len(points), np.inf)
    slopes = np.zeros((len(points), 2))
    vertices = surface.vertices @ rotation.T + position
    faces = np.ascontiguousarray(surface.faces, np.int64)
    _cast(vertices, faces, points, np.abs(points).max(), gaps_m, slopes)
    return gaps_m, slopes


@in_place
def _cast(
    vertices: np.ndarray,
    faces: np.ndarray,
    points: np.ndarray,
    radius_m: float,
    gaps_m: np.ndarray,
    slopes: np.ndarray,
) -> None:
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        x, y = vertices[a, 0], vertices[a, 1]
        ux, uy = vertices[b, 0] - x, vertices[b, 1] - y
        vx, vy = vertices[c, 0] - x, vertices[c, 1] - y
        size = max(abs(ux), abs(uy), abs(vx), abs(vy))
        area = ux * vy - uy * vx  # Negative for a triangle that looks at the face.
        if area > -1e-14 or max(abs(x), abs(y)) > radius_m + size:
            continue
        z = vertices[a, 2]
        uz, vz = vertices[b, 2] - z, vertices[c, 2] - z
        for point in range(len(points)):
            dx, dy = points[point, 0] - x, points[point, 1] - y
            if abs(dx) > size + 1e-9 or abs(dy) > size + 1e-9:
                continue
            u, v = (dx * vy - dy * vx) / area, (ux * dy - uy * dx) / area
            gap_m = z + u * uz + v * vz
            if min(u, v, 1 - u - v) >= -1e-9 and -BEHIND_M <= gap_m < gaps_m[point]:
                gaps_m[point] = gap_m
                slopes[point, 0] = (uz * vy - vz * uy) / area
                slopes[point, 1] = (vz * ux - uz * vx) / area
