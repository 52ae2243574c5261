"""The meshes that a URDF's links name, in those links' frames."""

import xml.etree.ElementTree as ET
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.limits import MESH_BYTES, MESH_FACES, check_file
from slip_control.robot.urdf_tree import numbers, origin_of
from slip_control.sim.mesh_file import read_triangles
from slip_control.sim.shape import Mesh, convex_hull

_SCENES = (".dae", ".glb", ".gltf")
_MOST_CORNERS = 200
"""A hull with more costs time in every step, and is hardly more exact."""


def placed_mesh(shape: ET.Element, path: Path) -> Mesh:
    """The mesh of a `<visual>` or a `<collision>`, which is in that file."""
    mesh, pose = read_mesh(path), origin_of(shape)
    scaled = mesh.vertices * numbers(shape.find("geometry/mesh"), "scale", "1 1 1")
    return Mesh(scaled @ pose[:3, :3].T + pose[:3, 3], mesh.faces)


def plain_hull(points: np.ndarray) -> Mesh:
    return convex_hull(points, _MOST_CORNERS)


@lru_cache(maxsize=64)
def read_mesh(path: Path) -> Mesh:
    """Of any format that a URDF may name."""
    if path.suffix.lower() not in _SCENES:
        return read_triangles(path)
    require_extra(str(path), "grasp", "trimesh")
    check_file(path, MESH_BYTES)
    import trimesh

    try:
        scene: Any = trimesh.load(path, force="scene", skip_materials=True)
        parts = [part for part in scene.dump() if hasattr(part, "faces")]
        whole: Any = trimesh.util.concatenate(parts)
        unit_m = trimesh.units.unit_conversion(parts[0].units or "m", "m")
    except Exception as error:  # Its parsers raise whatever a damaged file leads them into.
        raise InputError(path, None, f"cannot be read as a mesh: {error}") from error
    MESH_FACES.check(len(whole.faces), path)
    return Mesh(np.asarray(whole.vertices) * unit_m, np.asarray(whole.faces))
