"""Reads an object from an STL, OBJ, PLY or URDF file: its units, its faults, and how it stands."""

import io
import logging
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.limits import MESH_FACES
from slip_control.sim import urdf_object
from slip_control.sim.convex_parts import convex_parts
from slip_control.sim.mesh_bytes import plain_bytes
from slip_control.sim.mesh_repair import concatenate, repaired
from slip_control.sim.shape import (
    Mesh,
    Shape,
    convex_hull,
    depth_in,
    foot,
    footing_m,
    is_open_above,
)

SUFFIXES = (".stl", ".obj", ".ply")
UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
SHORTEST_M, LONGEST_M, THINNEST_M = 0.015, 0.4, 0.005
WIDEST_GRASP_M = 0.13
"""The most that fits between the thumb and the fingers, with room to close."""
_UP_ROTATIONS_DEG = {
    "z": (0, 0),
    "-z": (180, 0),
    "y": (90, 0),
    "-y": (-90, 0),
    "x": (0, -90),
    "-x": (0, 90),
}
_TIPPING_MARGIN_M = 0.004
_UPRIGHT_RAD = 0.2
_ROUNDING_M = 1e-7
_UNTELLING = re.compile(
    r"((non)?textured|models?|mesh(es)?|object|collision|visual|urdf|simple|normali[sz]ed|google|"
    r"poisson|tsdf|\d+k|[-_.])*",
    re.IGNORECASE,
)
"""What scanners and data sets call every object's files and folders."""


class SizeLimits(NamedTuple):
    """The least length, the least thickness and the greatest width that `taker` can take."""

    shortest_m: float = SHORTEST_M
    thinnest_m: float = THINNEST_M
    widest_m: float = WIDEST_GRASP_M
    taker: str = "the hand"


_FOR_A_HAND = SizeLimits()


def load_mesh(
    path: Path,
    units: str = "auto",
    scale: float = 1.0,
    up: str = "z",
    limits: SizeLimits = _FOR_A_HAND,
) -> Shape:
    """The object in metres, closed and standing. Raises `InputError`, naming the cause."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(path, None, f"cannot be read: {cause}") from error
    return _load(path.resolve(), (status.st_mtime_ns, status.st_size), units, scale, up, limits)


def object_name(path: Path) -> str:
    """Its file's name or, where that says nothing, as `textured.obj`, the name of its folder."""
    folders = (folder.name for folder in path.absolute().parents[:3])
    telling = (name for name in (path.stem, *folders) if not _UNTELLING.fullmatch(name))
    return next(telling, path.stem)


def read_triangles(path: Path) -> Mesh:
    """As the file has them. A point cloud has no faces."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(path, None, f"is not a mesh that we read; use {', '.join(SUFFIXES)}")
    require_extra(str(path), "grasp", "trimesh")
    plain = io.BytesIO(plain_bytes(path))
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with np.errstate(all="ignore"):
            found = trimesh.load(plain, suffix[1:], process=False, skip_materials=True)
        mesh = concatenate(list(map(_as_mesh, getattr(found, "geometry", {"": found}).values())))
        mesh.vertices[mesh.faces], mesh.vertices[2]
    except Exception as error:  # Its parsers raise whatever a damaged file leads them into.
        cause = f"holds no {suffix[1:].upper()} mesh; it is empty, cut short or another format"
        raise InputError(path, None, cause) from error
    MESH_FACES.check(len(mesh.faces), path)
    if not np.isfinite(mesh.vertices).all():
        raise InputError(path, None, "has vertices that are not finite numbers")
    return mesh


def _as_mesh(geometry: Any) -> Mesh:
    """Of a `Trimesh` or a `PointCloud`."""
    faces = np.reshape(getattr(geometry, "faces", ()), (-1, 3)).astype(int)
    return Mesh(np.asarray(geometry.vertices, float).reshape(-1, 3), faces)


@lru_cache(maxsize=64)
def _load(
    path: Path, stamp: tuple[int, int], units: str, scale: float, up: str, limits: SizeLimits
) -> Shape:
    if path.suffix.lower() == urdf_object.SUFFIX:
        require_extra(str(path), "grasp", "trimesh")
        from slip_control.sim.link_shapes import read_mesh  # It imports this module.

        pieces, inertial, notes = urdf_object.read_object(path, read_mesh)
    else:
        pieces, inertial, notes = [read_triangles(path)], None, []
    mesh = concatenate([_solid(piece, path, notes) for piece in pieces])
    middle = mesh.vertices.mean(axis=0)
    scale *= _metres_per_unit(path, scale * np.ptp(mesh.vertices, axis=0), units, notes, limits)
    centre, inertia = _moments(mesh, inertial, notes)
    turn = Rotation.from_euler("xy", _UP_ROTATIONS_DEG[up], degrees=True)
    vertices = (mesh.vertices - middle) * scale
    centre = (centre - middle) * scale
    turn = _tipping(turn.apply(vertices), turn.apply(centre), up, notes) * turn
    mesh = Mesh(turn.apply(vertices), mesh.faces)
    origin = _origin(mesh, turn.apply(centre))
    mesh = Mesh(mesh.vertices - origin, mesh.faces)
    axes = turn.as_matrix()
    moments = (axes @ centre - origin, scale**2 * axes @ inertia @ axes.T)
    size = np.ptp(mesh.vertices, axis=0)
    if (thin := size.min() < limits.thinnest_m - _ROUNDING_M) or size.max() > LONGEST_M:
        cause = "too thin to pick up" if thin else f"too large for {limits.taker}"
        raise InputError(path, None, f"is {in_mm(size)} as it stands, {cause}")
    parts = convex_parts(mesh, object_name(path))
    if min(map(narrowest_m, parts)) > limits.widest_m:
        raise InputError(path, None, too_wide(size))
    placement = np.column_stack((scale * axes, -scale * axes @ middle - origin))
    mass_kg = inertial and inertial.mass_kg
    return Shape(mesh, parts, tuple(dict.fromkeys(notes)), mass_kg, moments, placement)


def _solid(mesh: Mesh, path: Path, notes: list[str]) -> Mesh:
    spread = np.linalg.svd(mesh.vertices - mesh.vertices.mean(axis=0), compute_uv=False)
    if spread[2] <= 1e-6 * spread[0]:
        raise InputError(path, None, "is flat; it encloses no volume")
    if len(mesh.faces):
        mesh, repairs = repaired(mesh)
    else:
        mesh, repairs = convex_hull(mesh.vertices), ["has only points; their convex hull is used"]
    if not len(mesh.faces) or mesh.volume() <= 1e-6 * np.ptp(mesh.vertices, axis=0).max() ** 3:
        raise InputError(path, None, "encloses no volume, even with its holes closed")
    notes += repairs
    return mesh


def _moments(
    mesh: Mesh, stated: urdf_object.Inertial | None, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The stated centre and inertia per kg, where such an object could have them."""
    middle = mesh.vertices.mean(axis=0)
    centre, inertia = Mesh(mesh.vertices - middle, mesh.faces).moments()
    if stated is None:
        return centre + middle, inertia
    hull = convex_hull(mesh.vertices)
    reach = np.linalg.norm(hull.vertices - stated.centre, axis=1).max()
    if depth_in(hull, stated.centre[None])[0] < 0.02 * reach:
        notes.append("puts its centre of mass on or outside its surface; one density is assumed")
        return centre + middle, inertia
    least, between, most = np.linalg.eigvalsh(stated.inertia)
    if 1e-4 * reach**2 < least and most <= min(least + between, reach**2):
        return stated.centre, stated.inertia
    notes.append("states an inertia that it cannot have; that of one density is used")
    return stated.centre, inertia


def narrowest_m(convex: Mesh) -> float:
    """Its least width, across any face."""
    normals = ConvexHull(convex.vertices).equations[:, :3]
    return float(np.ptp(convex.vertices @ normals.T, axis=0).min())


def too_wide(size: np.ndarray) -> str:
    return f"is {in_mm(size)}, too large for the hand, which spans {1e3 * WIDEST_GRASP_M:g} mm"


def in_mm(size: np.ndarray) -> str:
    return " x ".join(f"{1e3 * length:.4g}" for length in size) + " mm"


def _metres_per_unit(
    path: Path, size: np.ndarray, units: str, notes: list[str], limits: SizeLimits
) -> float:
    """Mesh files state no unit. Only metres and millimetres are ever assumed."""
    length = size.max()
    shortest_m = limits.shortest_m
    fits = [name for name, m in UNITS_M.items() if shortest_m <= length * m <= LONGEST_M]
    if units == "auto" and "mm" in fits:
        notes.append(f"is {length:.4g} units long, so it is read in mm (object.mesh_units)")
    chosen = units if units != "auto" else "mm" if length >= shortest_m / UNITS_M["mm"] else "m"
    if chosen not in fits:
        metres = UNITS_M[chosen]
        fault = "large" if length * metres > LONGEST_M else "small"
        fix = f"if it is in {' or '.join(fits)}, set object.mesh_units" if fits else ""
        cause = (
            f"read in {chosen}, it is {in_mm(size * metres)}, too {fault} for {limits.taker}, "
            f"which takes lengths of {1e3 * shortest_m:g} to {1e3 * LONGEST_M:g} mm; "
        )
        raise InputError(path, None, cause + (fix or "check object.mesh_units and mesh_scale"))
    return UNITS_M[chosen]


def _tipping(vertices: np.ndarray, centre: np.ndarray, up: str, notes: list[str]) -> Rotation:
    """No turn if it stands as it is; otherwise onto the nearest face on which it would rest."""
    hull = convex_hull(vertices)
    if footing_m(hull.vertices, centre) > -_TIPPING_MARGIN_M:
        return Rotation.identity()
    normals = ConvexHull(hull.vertices).equations[:, :3]
    for normal in normals[np.argsort(normals[:, 2])]:
        rotation = Rotation.align_vectors([[0, 0, -1]], [normal])[0]
        if footing_m(rotation.apply(hull.vertices), rotation.apply(centre)) > 0:
            break
    notes.append(
        f"does not stand with {up} up (object.mesh_up), so it is tipped by "
        f"{np.degrees(rotation.magnitude()):.0f} degrees to rest"
    )
    return rotation


def sides_to_stand_on(shape: Shape) -> list[str]:
    """The other values of `up` with which a mesh that was read with z up stands, tallest first."""
    corners, centre = shape.hull.vertices, shape.moments[0]
    heights_m = {}
    for up, angles in list(_UP_ROTATIONS_DEG.items())[1:]:
        turn = Rotation.from_euler("xy", angles, degrees=True)
        tipping = _tipping(turn.apply(corners), turn.apply(centre), up, [])
        stood = (tipping * turn).apply(corners)
        firm = footing_m(stood, (tipping * turn).apply(centre)) > _TIPPING_MARGIN_M
        if firm and tipping.magnitude() < _UPRIGHT_RAD:
            heights_m[up] = np.ptp(stood[:, 2])
    return sorted(heights_m, key=lambda up: -heights_m[up])


def _origin(mesh: Mesh, centre: np.ndarray) -> np.ndarray:
    """A vessel goes under the funnel by the middle of its foot, anything else by its weight."""
    points, heights = foot(mesh.vertices), mesh.vertices[:, 2]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    if not is_open_above(mesh, middle):
        middle = centre[:2]
    return np.array([*middle, (heights.min() + heights.max()) / 2])
