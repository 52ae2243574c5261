"""Where on a part a suction cup, a magnet or an electroadhesive pad can take hold."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slip_control.errors import InputError
from slip_control.robot.adhesion_spec import AdhesionSpec, Suction
from slip_control.robot.hand_spec import HandSpec
from slip_control.sim.adhesion.footprint import Footprint, footprint
from slip_control.sim.adhesion.gaps import surface_gaps
from slip_control.sim.adhesion.strength import cannot_take, full_force_n
from slip_control.sim.container import ObjectSettings
from slip_control.sim.mesh_file import in_mm
from slip_control.sim.pour import GRAVITY
from slip_control.sim.shape import Mesh, Shape

ERROR_M, ERROR_RAD = 0.002, 0.05
"""How far off, and how slanted, the face is taken to land when its quality is judged."""
HIDDEN = "another part of it is in the way"
_TRIES_PER_GRASP = 4
_HOPELESS = 600
"""It gives up after this many tries without one place."""
_NEAR_M = 0.005
"""The surface within this height of a sample sets the face's slant there."""
_LEAST_SHARE = 0.1
_MOST_MARGIN = 1000.0
_AROUND = np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(8, 2).round(12)
_SLANTS = np.vstack([(0, 0), _AROUND[::2], _AROUND])
_OFFSETS = np.vstack([(0, 0), _AROUND[::2], 2 * _AROUND])
"""The landings: one that is exact, four that are off by the error, and eight by twice that."""


@dataclass(frozen=True)
class SurfaceGrasps:
    """Places for the face, in the shape's frame. Every array has a row for each.

    Attributes:
        points: Where the middle of the face rests, shape (n, 3).
        axes: The face's x, y and z as rows, shape (n, 3, 3). Its z looks into the part.
        quality: From 0 to 1: the mean contact share over 13 landings, up to 4 mm and 3° off.
            A cup's share is 1 if it seals, less half of the lip's travel that it uses.
        force_n: The attraction at full drive, on this part's material.
        levers_m: From where that acts to the centre of mass, in the face's axes, shape (n, 3).
        tipping, twist_arm_m: Those of each `Footprint`.
        cause: Why there are none; empty if there are some.
    """

    points: np.ndarray
    axes: np.ndarray
    quality: np.ndarray
    force_n: np.ndarray
    levers_m: np.ndarray
    tipping: np.ndarray
    twist_arm_m: np.ndarray
    mass_kg: float
    friction: float
    cause: str = ""

    def __len__(self) -> int:
        return len(self.points)

    @property
    def normals(self) -> np.ndarray:
        """Out of the part, shape (n, 3)."""
        return -self.axes[:, 2]

    def chosen(self, rows: ArrayLike) -> "SurfaceGrasps":
        """Those of some indices, or of a mask."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        return replace(self, **{name: value[np.asarray(rows)] for name, value in arrays.items()})

    def needs_n(self, down: ArrayLike, acceleration_m_s2: ArrayLike = (0, 0, 0)) -> np.ndarray:
        """The attraction that pull-off, peel and shear each need, shape (n, 3).

        The last two count the pull too, since it takes away from what presses the face on.

        Args:
            down: Gravity's direction in the shape's frame, shape (3,) or (n, 3).
            acceleration_m_s2: The part's, in that frame.
        """
        down = np.asarray(down, float)
        felt = GRAVITY * down / np.linalg.norm(down, axis=-1, keepdims=True) - acceleration_m_s2
        force_n = (self.axes @ (self.mass_kg * felt)[..., None])[..., 0]
        moment_nm = np.cross(self.levers_m, force_n)
        peel_n = (self.tipping @ moment_nm[:, :2, None]).max(axis=(1, 2))
        shear_n = np.hypot(np.hypot(*force_n[:, :2].T), moment_nm[:, 2] / self.twist_arm_m)
        return force_n[:, 2:] + np.column_stack([0 * peel_n, peel_n, shear_n / self.friction])

    def margin(self, down: ArrayLike, acceleration_m_s2: ArrayLike = (0, 0, 0)) -> np.ndarray:
        """The quasi-static margin at full drive, shape (n,): the part comes off under 1."""
        needed_n = self.needs_n(down, acceleration_m_s2).max(axis=1)
        return self.force_n / np.maximum(needed_n, self.force_n / _MOST_MARGIN)


class _Place(NamedTuple):
    point: np.ndarray
    axes: np.ndarray
    quality: float
    footprint: Footprint


def surface_grasps(
    held: ObjectSettings, hand: HandSpec, count: int, rng: np.random.Generator
) -> SurfaceGrasps:
    """Up to `count` places on every side of a part, by the simulator's own test of the contact.

    The face has a clear straight way to each. Those that could not bear the part's weight even
    with it hanging straight under them are left out.
    """
    if (adhesion := hand.adhesion) is None:
        raise InputError(hand.name, "adhesion", "is missing: this hand has fingers")
    if cause := cannot_take(adhesion, held):
        return replace(_gathered([], held, adhesion), cause=cause)
    shape = held.geometry()
    probe = _Probe(shape, adhesion)
    places: list[_Place] = []
    refused = Counter[str]()
    for point, normal in zip(*_samples(shape, _TRIES_PER_GRASP * count, rng), strict=True):
        if len(places) == count or (not places and refused.total() >= _HOPELESS):
            break
        if isinstance(place := probe.place(point, normal), str):
            refused[place] += 1
        else:
            places.append(place)
    found = _gathered(places, held, adhesion)
    if not places:
        return replace(found, cause=_no_place(shape, adhesion, refused))
    weight_n = held.mass_kg * GRAVITY
    if found.force_n.max() <= weight_n:
        cause = (
            f"it is too heavy: it weighs {weight_n:.1f} N, and the gripper holds at most "
            f"{found.force_n.max():.1f} N on it"
        )
    return replace(found.chosen(found.force_n > weight_n), cause=cause or "")


class _Probe:
    """Lowers the face onto a shape from outside it."""

    def __init__(self, shape: Shape, adhesion: AdhesionSpec) -> None:
        self._adhesion = adhesion
        self._points = adhesion.points()
        self._landings = (self._points + ERROR_M * _OFFSETS[1:, None]).reshape(-1, 2)
        self._outside_m = float(np.linalg.norm(np.ptp(shape.bounds, axis=0)))
        corners = shape.surface.vertices[shape.surface.faces]
        middles = corners.mean(axis=1)
        sizes_m = np.linalg.norm(corners - middles[:, None], axis=2).max(axis=1)
        self._corners = corners
        self._middles = np.ascontiguousarray(middles.T, np.float32)
        self._within_m2 = ((sizes_m + adhesion.radius_m + 3 * ERROR_M) ** 2).astype(np.float32)

    def place(self, point: np.ndarray, normal: np.ndarray) -> _Place | str:
        """The face at a point of the surface, at the mean slant under it; or why it cannot hold."""
        axes = face_axes(normal)
        under = self._under(point, axes)
        gaps_m, slopes = self._gaps(under, point, axes, self._points)
        near = np.abs(gaps_m) < _NEAR_M
        if near.any() and np.abs(slope := slopes[near].mean(axis=0)).max() > ERROR_RAD / 5:
            axes = face_axes(np.append(slope, -1.0) @ axes)
            under = self._under(point, axes)
            gaps_m, slopes = self._gaps(under, point, axes, self._points)
        rest_m = gaps_m.min()
        if not abs(rest_m) < _NEAR_M:
            return HIDDEN
        found = footprint(self._adhesion, self._points, gaps_m - rest_m, slopes)
        if isinstance(found, str):
            return found
        if found.share < _LEAST_SHARE:
            return "the face touches it at too few points"
        beside_m = self._gaps(under, point, axes, self._landings)[0]
        gaps_m = np.append(gaps_m, beside_m).reshape(len(_OFFSETS), -1)
        return _Place(point + rest_m * axes[2], axes, self._quality(gaps_m, found), found)

    def _quality(self, gaps_m: np.ndarray, nominal: Footprint) -> float:
        adhesion = self._adhesion
        if not isinstance(adhesion, Suction):  # It draws a slanted part flat.
            return float(adhesion.contact_share(gaps_m - self._points @ nominal.seat[1:]).mean())
        sealed = adhesion.contact_share(gaps_m + ERROR_RAD * _SLANTS @ self._points.T)
        at_lip = np.hypot(*self._points.T) > 0.99 * adhesion.radius_m
        used = (gaps_m[0, at_lip].max() - gaps_m[0].min()) / adhesion.lip_travel_m
        return float(sealed.mean() * (1 - used / 2))

    def _under(self, point: np.ndarray, axes: np.ndarray) -> Mesh:
        """The triangles that the face may meet on its way along its axis."""
        across = axes[:2].astype(np.float32)
        x, y = across @ self._middles - (across @ point.astype(np.float32))[:, None]
        vertices = self._corners[np.flatnonzero(x * x + y * y < self._within_m2)].reshape(-1, 3)
        return Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3))

    def _gaps(
        self, under: Mesh, point: np.ndarray, axes: np.ndarray, points: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `surface_gaps`, from the plane through `point`. What overhangs it is negative."""
        position = np.array([0, 0, self._outside_m]) - axes @ point
        gaps_m, slopes = surface_gaps(under, axes, position, points)
        return gaps_m - self._outside_m, slopes


def face_axes(normal: np.ndarray) -> np.ndarray:
    """The rows x, y and z of a face that looks against a normal. Its x is up, or else ahead."""
    x, y, z = (normal / -np.linalg.norm(normal)).tolist()
    first = np.array([-z * x, -z * y, 1 - z * z] if abs(z) < 0.95 else [1 - x * x, -x * y, -x * z])
    a, b, c = (first / np.linalg.norm(first)).tolist()
    return np.array([(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a), (x, y, z)])


def _samples(shape: Shape, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points by area and their normals, after those that lie straight over the centre of mass."""
    surface = shape.surface
    areas = surface.area_vectors()
    sizes = np.linalg.norm(areas, axis=1)
    faces = rng.choice(len(sizes), count, p=sizes / sizes.sum())
    weights = rng.dirichlet(np.ones(3), count)
    points = np.einsum("kv,kvi->ki", weights, surface.vertices[surface.faces[faces]])
    normals = areas[faces] / sizes[faces, None]
    centre = shape.moments[0]
    outside_m = np.linalg.norm(np.ptp(shape.bounds, axis=0))
    central = []
    for normal in (*np.eye(3), *-np.eye(3)):
        axes = face_axes(normal)
        position = np.array([0, 0, outside_m]) - axes @ centre
        (gap_m,), _ = surface_gaps(surface, axes, position, np.zeros((1, 2)))
        if np.isfinite(gap_m):
            central.append((centre + (outside_m - gap_m) * normal, normal))
    first = np.reshape(central, (-1, 2, 3))
    return np.vstack([first[:, 0], points]), np.vstack([first[:, 1], normals])


def _gathered(places: list[_Place], held: ObjectSettings, adhesion: AdhesionSpec) -> SurfaceGrasps:
    points = np.reshape([one.point for one in places], (-1, 3))
    axes = np.reshape([one.axes for one in places], (-1, 3, 3))
    prints = [one.footprint for one in places]
    levers_m = (axes @ (held.geometry().moments[0] - points)[..., None])[..., 0]
    levers_m[:, :2] -= np.reshape([one.centre_m for one in prints], (-1, 2))
    return SurfaceGrasps(
        points=points,
        axes=axes,
        quality=np.array([one.quality for one in places]),
        force_n=full_force_n(adhesion, held) * np.array([one.share for one in prints]),
        levers_m=levers_m,
        tipping=np.array([one.tipping for one in prints]) if prints else np.zeros((0, 1, 2)),
        twist_arm_m=np.array([one.twist_arm_m for one in prints]),
        mass_kg=held.mass_kg,
        friction=held.friction * adhesion.friction_share,
    )


def _no_place(shape: Shape, adhesion: AdhesionSpec, refused: Counter[str]) -> str:
    size_m = np.ptp(shape.bounds, axis=0)
    face = f"{1e3 * adhesion.diameter_m:g} mm"
    commonest = (refused.most_common(1) or [("no place was tried", 0)])[0][0]
    if not isinstance(adhesion, Suction):
        return f"no patch of it lies flat under the {face} face: {commonest}"
    if np.sort(size_m)[1] <= adhesion.diameter_m:
        return f"it is too small: at {in_mm(size_m)}, no side of it covers the {face} cup"
    return f"no patch of it seals the {face} cup: mostly, {commonest.removeprefix('no seal: ')}"
