"""Imports a vendor's robot into MuJoCo. Its meshes are read here and kept inside the model."""

import xml.etree.ElementTree as ET
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import QhullError
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.robot.robot import Robot, reference_robot
from slip_control.robot.shadow.vendor import vendor_robot
from slip_control.robot.vendor_file import mesh_path
from slip_control.sim.mesh_file import SUFFIXES, read_triangles
from slip_control.sim.shape import Mesh, convex_hull

_GREY = (0.7, 0.72, 0.75, 1.0)


class _Piece(NamedTuple):
    link: str
    mesh: Mesh
    solid: bool


class Imported(NamedTuple):
    """A URDF without its meshes, those meshes in their links' frames, and what was changed."""

    urdf: str
    pieces: tuple[_Piece, ...]
    notes: tuple[str, ...]


def urdf_spec(urdf: str, *, visuals: bool, options: str = "") -> mujoco.MjSpec:
    """With every link kept as a body."""
    keep = f'<compiler fusestatic="false" discardvisual="{str(not visuals).lower()}" {options}/>'
    return mujoco.MjSpec.from_string(urdf.replace("</robot>", f"<mujoco>{keep}</mujoco></robot>"))


def vendor_spec(path: Path, arguments: str, *, visuals: bool) -> mujoco.MjSpec:
    return _spec(import_robot(path, arguments), visuals)


@lru_cache(maxsize=4)
def import_robot(path: Path, arguments: str) -> Imported:
    """Raises `InputError` unless MuJoCo takes it. A mesh that cannot be read is left out."""
    robot = vendor_robot(path, arguments)
    return _import(robot.urdf, path, reference_robot().joints, robot.notes)


@lru_cache(maxsize=4)
def import_assembled(robot: Robot) -> Imported:
    """The same for the models that a hand file and an arm file name."""
    return _import(robot.urdf, robot.hand.model.path, robot.joints, ())


def assembled_spec(robot: Robot, *, visuals: bool) -> mujoco.MjSpec:
    return _spec(import_assembled(robot), visuals)


def _import(urdf: str, path: Path, joints: tuple[str, ...], changes: tuple[str, ...]) -> Imported:
    root, pieces, unread = ET.fromstring(urdf), [], []
    for joint in root.findall("joint"):  # The servos tie these, as stiffly as they need.
        joint[:] = [part for part in joint if part.tag != "mimic"]
    for link in root.findall("link"):
        name, solids, looks = link.attrib["name"], [], []
        for shape in link.findall("*[geometry]"):
            shape.attrib.pop("name", None)
            if (element := shape.find("geometry/mesh")) is None:
                continue
            link.remove(shape)
            solid, address = shape.tag == "collision", element.get("filename", "")
            if not solid and not address.lower().endswith(SUFFIXES):
                continue
            try:
                mesh = _placed(read_triangles(mesh_path(address, path)), shape, element)
                hull = convex_hull(mesh.vertices)
            except (ValueError, QhullError) as error:
                unread.append(str(error).partition("\n")[0])
                continue
            looks.append((solid, mesh))
            solids += [hull] * solid
        drawn = [mesh for solid, mesh in looks if not solid] or [mesh for _, mesh in looks]
        pieces += [_Piece(name, mesh, True) for mesh in solids]
        pieces += [_Piece(name, mesh, False) for mesh in drawn]
    notes = [f"{len(unread)} of its meshes are left out, such as {unread[0]}"] if unread else []
    imported = Imported(ET.tostring(root, "unicode"), tuple(pieces), (*changes, *notes))
    try:
        model = _spec(imported, False).compile()
    except ValueError as error:
        raise InputError(
            path, None, f"MuJoCo refuses it: {' '.join(str(error).split())}"
        ) from error
    if (found := tuple(model.joint(index).name for index in range(model.njnt))) != joints:
        cause = "its joints do not form one arm that carries one hand, in the order of their files"
        raise InputError(path, None, f"{cause}: {', '.join(found)}")
    return imported


def _spec(robot: Imported, visuals: bool) -> mujoco.MjSpec:
    spec = urdf_spec(robot.urdf, visuals=visuals, options='balanceinertia="true"')
    for index, (link, mesh, solid) in enumerate(robot.pieces):
        if solid or visuals:
            drawn = {} if solid else {"contype": 0, "conaffinity": 0, "group": 1, "rgba": _GREY}
            add_mesh_geom(spec, spec.body(link), f"{link}_{index}", mesh, **drawn)
    return spec


def add_mesh_geom(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, mesh_name: str, mesh: Mesh, **geom: object
) -> None:
    """It adds no mass."""
    spec.add_mesh(
        name=mesh_name,
        uservert=mesh.vertices.ravel(),
        userface=mesh.faces.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh_name, **{"mass": 0} | geom)


def _placed(mesh: Mesh, shape: ET.Element, element: ET.Element) -> Mesh:
    def numbers(holder: ET.Element | None, key: str, default: str) -> np.ndarray:
        return np.array((default if holder is None else holder.get(key, default)).split(), float)

    origin = shape.find("origin")
    turn = Rotation.from_euler("xyz", numbers(origin, "rpy", "0 0 0"))
    scaled = mesh.vertices * numbers(element, "scale", "1 1 1")
    return Mesh(turn.apply(scaled) + numbers(origin, "xyz", "0 0 0"), mesh.faces)
