"""Three-dimensional views of the six-dimensional wrench space."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import HalfspaceIntersection

from slip_control.mechanics.grasp.wrench_space import WrenchSpace, solid_hull

AXES = ("fx", "fy", "fz", "tx", "ty", "tz")
FORCES = AXES[:3]
TORQUES = AXES[3:]
_THINNEST = 1e-5


class Projection(NamedTuple):
    """A section or shadow of the wrench space, in N per N of grip; torques are over the radius.

    Attributes:
        axes: Three of `AXES`.
        triangles: Its surface, shape (m, 3, 3). There are none if it has no volume.
        volume: Of the solid.
    """

    axes: tuple[str, ...]
    triangles: np.ndarray
    volume: float


def project(
    space: WrenchSpace, axes: tuple[str, ...] = FORCES, *, free: bool = False
) -> Projection:
    """What the grasp can apply along three axes while it applies nothing along the other three.

    Args:
        free: Let the other three be anything. This shadow of the space is larger than the section.
    """
    if len(axes) != 3 or len(set(axes) & set(AXES)) != 3:
        raise ValueError(f"choose three different axes from {', '.join(AXES)}")
    kept = [AXES.index(axis) for axis in axes]
    corners = space.points[:, kept] if free else _section(space.points, kept)
    hull = solid_hull(corners)
    if hull is None:
        return Projection(axes, np.zeros((0, 3, 3)), 0.0)
    return Projection(axes, hull.points[hull.simplices], float(hull.volume))


def _section(points: np.ndarray, kept: list[int]) -> np.ndarray:
    """The corners of the hull's cut with the three axes. A flat hull is cut within its own span."""
    from scipy.optimize import linprog  # A trial never needs it.

    nothing = np.zeros((0, 3))
    if len(points) < 4:
        return nothing
    middle = points.mean(axis=0)
    _, extents, directions = np.linalg.svd(points - middle)
    rank = int((extents > _THINNEST).sum())
    span = directions[:rank]
    across = directions[rank:]
    if np.abs([*across[:, kept].ravel(), *(across @ middle), 0]).max() > _THINNEST:
        return nothing
    hull = solid_hull((points - middle) @ span.T, joggle=True)
    if hull is None:
        return nothing
    normals = hull.equations[:, :-1] @ span
    planes = np.column_stack([normals[:, kept], hull.equations[:, -1] - normals @ middle])
    lengths = np.linalg.norm(planes[:, :3], axis=1)
    cuts = lengths > _THINNEST
    if (planes[~cuts, 3] > _THINNEST).any():
        return nothing
    planes = np.unique((planes[cuts] / lengths[cuts, None]).round(7), axis=0)
    # Qhull needs a point inside: the centre of the largest ball.
    rows = np.column_stack([planes[:, :3], np.ones(len(planes))])
    ball = linprog([0, 0, 0, -1], rows, -planes[:, 3], bounds=(None, None))
    if not ball.success or ball.x[3] < _THINNEST:
        return nothing
    return HalfspaceIntersection(planes, ball.x[:3], qhull_options="QJ").intersections
