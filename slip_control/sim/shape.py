"""An object's shape as triangles, with the convex parts that MuJoCo collides."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

ROLLS_WITHIN_M = 0.01
"""An object whose weight acts this near to the edge of its foot would roll or topple at a touch."""
FOOT_M = 0.0005
"""What lies this near to the lowest point touches the stand."""
_SIDES = 96
_SECTORS = 12


class Mesh(NamedTuple):
    """A triangle mesh.

    Vertices, shape (n, 3), m, and triangles that wind outwards, shape (k, 3).
    """

    vertices: np.ndarray
    faces: np.ndarray

    def area_vectors(self) -> np.ndarray:
        """Each triangle's outward normal times its area, shape (k, 3)."""
        a, b, c = self.vertices[self.faces].transpose(1, 0, 2)
        return np.cross(b - a, c - a) / 2

    def volume(self) -> float:
        return float(np.vdot(self.vertices[self.faces[:, 0]], self.area_vectors()) / 3)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The solid's centre, shape (3,), and its inertia per kg about that, shape (3, 3)."""
        corners = self.vertices[self.faces]
        shares = np.linalg.det(corners)  # Of the tetrahedra from the origin to each triangle.
        shares /= shares.sum()
        sums = corners.sum(axis=1)
        centre = shares @ sums / 4
        second = np.einsum("k,kvi,kvj->ij", shares, corners, corners) + (sums.T * shares) @ sums
        spread = second / 20 - np.outer(centre, centre)
        return centre, np.trace(spread) * np.eye(3) - spread

    def sample(self, count: int) -> np.ndarray:
        """Points spread over the surface, shape (count, 3); the same ones every time."""
        weights = np.random.default_rng(0).dirichlet(np.ones(3), count)
        return np.einsum("kv,kvi->ki", weights, self.vertices[self.faces[self.spread(count)]])

    def spread(self, count: int) -> np.ndarray:
        """The triangle of each of those points, shape (count,)."""
        areas = np.cumsum(np.linalg.norm(self.area_vectors(), axis=1))
        return np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])


@dataclass(frozen=True, eq=False)
class Shape:
    """An object's surface, hull and convex parts.

    In the object's frame: z is up, and the origin is at half its height, under the funnel.

    Attributes:
        parts: Convex pieces that together stand for `surface`.
        notes: What was assumed or repaired in reading it.
        mass_kg, stated_moments: What its file says of its mass, if anything.
        placement: From its file's axes and units to this frame: an affine map, shape (3, 4).
    """

    surface: Mesh
    parts: tuple[Mesh, ...]
    notes: tuple[str, ...] = ()
    mass_kg: float | None = None
    stated_moments: tuple[np.ndarray, np.ndarray] | None = None
    placement: np.ndarray = field(default_factory=lambda: np.eye(3, 4))

    @cached_property
    def hull(self) -> Mesh:
        return self.parts[0] if len(self.parts) == 1 else convex_hull(self.surface.vertices)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner of its box, shape (2, 3)."""
        return np.array([self.surface.vertices.min(axis=0), self.surface.vertices.max(axis=0)])

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.stated_moments or self.surface.moments()

    @cached_property
    def is_vessel(self) -> bool:
        return is_open_above(self.surface, np.zeros(2))

    @cached_property
    def rolls(self) -> bool:
        return footing_m(self.hull.vertices, self.moments[0]) < ROLLS_WITHIN_M


def convex_hull(points: np.ndarray, most: int = 800) -> Mesh:
    """Of more than about `most` corners, it keeps those that stand out furthest."""
    hull = ConvexHull(points)
    if len(hull.vertices) > most:
        points = points[ConvexHull(points, qhull_options=f"TA{most}").vertices]
        hull = ConvexHull(points)
    used, faces = np.unique(hull.simplices, return_inverse=True)
    mesh = Mesh(points[used], faces.reshape(-1, 3))
    inward = np.einsum("ki,ki->k", mesh.area_vectors(), hull.equations[:, :3]) < 0
    mesh.faces[inward] = mesh.faces[inward, ::-1]
    return mesh


def depth_in(convex: Mesh, points: np.ndarray) -> np.ndarray:
    """How far inside a convex mesh each point is, shape (n,); negative outside."""
    planes = np.unique(ConvexHull(convex.vertices).equations.round(9), axis=0)
    chunks = np.array_split(points, len(points) // 2000 + 1)
    return -np.concatenate([(c @ planes[:, :3].T + planes[:, 3]).max(axis=1) for c in chunks])


def foot(vertices: np.ndarray) -> np.ndarray:
    """The points on which it stands, shape (n, 2)."""
    return vertices[vertices[:, 2] < vertices[:, 2].min() + FOOT_M, :2]


def footing_m(vertices: np.ndarray, centre: np.ndarray) -> float:
    """How far within its foot the weight acts; negative if it would topple."""
    corners = 1e-5 * np.array([(1, 0), (0, 1), (-1, -1)])  # A point or a line gets an area.
    edges = ConvexHull((foot(vertices)[:, None] + corners).reshape(-1, 2)).equations
    return float(-(edges[:, :2] @ centre[:2] + edges[:, 2]).max())


def is_open_above(mesh: Mesh, place: np.ndarray) -> bool:
    """Whether a pellet that falls at `place`, shape (2,), lands with a high wall all round it."""
    points = mesh.sample(4000)
    high = points[points[:, 2] > landing(mesh, place)[1] + np.ptp(points[:, 2]) / 3, :2] - place
    sectors = np.floor(np.arctan2(*high.T) / (2 * np.pi) * _SECTORS) % _SECTORS
    return len(np.unique(sectors)) == _SECTORS


def landing(mesh: Mesh, place: np.ndarray) -> tuple[int, float]:
    """The highest triangle over `place`, and its height there, which is infinite for a miss."""
    corners = mesh.vertices[mesh.faces]
    x, y = (corners[..., :2] - place - 1e-7 * np.array([1, np.pi])).transpose(2, 0, 1)
    weights = np.cross(x, y)
    hit = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    heights = (weights[hit] * corners[hit, :, 2]).sum(axis=1) / weights[hit].sum(axis=1)
    return (int(np.flatnonzero(hit)[heights.argmax()]), heights.max()) if hit.any() else (0, np.inf)


def primitive(kind: str, size: np.ndarray, top_m: float = 0.0, sides: int = _SIDES) -> Shape:
    """A box, cylinder, cone, sphere, ellipsoid or capsule that fills `size`, shape (3,), m.

    Args:
        top_m: A cone's diameter at its top.
        sides: Of a cylinder or a cone.
    """
    half = size / 2
    if kind == "box":
        points = half * (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1)
    elif kind in ("cylinder", "cone"):
        top = top_m / 2 if kind == "cone" else half[0]
        points = _rings(np.array([half[0], top]), np.array([-half[2], half[2]]), sides)
    else:
        up = np.linspace(-np.pi / 2, np.pi / 2, 20)
        points = _rings(np.cos(up), np.sin(up), 40)
        points[:, 2] /= points[:, 2].max()
        points *= half[0] if kind == "capsule" else half
        if kind == "capsule":
            points[:, 2] += np.sign(points[:, 2]) * (half[2] - half[0])
    hull = convex_hull(points)
    return Shape(hull, (hull,))


def _rings(radii: np.ndarray, heights: np.ndarray, sides: int) -> np.ndarray:
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    x, y, z = np.broadcast_arrays(radii * np.cos(around), radii * np.sin(around), heights)
    return np.unique(np.stack([x, y, z], axis=-1).reshape(-1, 3).round(12), axis=0)
