"""Imports a vendor's robot into MuJoCo. Its meshes are read here and kept inside the model."""

import xml.etree.ElementTree as ET
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import mujoco
from scipy.spatial import QhullError

from slip_control.errors import InputError
from slip_control.robot.robot import Robot, reference_robot
from slip_control.robot.shadow.vendor import vendor_robot
from slip_control.robot.vendor_file import mesh_path
from slip_control.sim.link_shapes import placed_mesh, plain_hull
from slip_control.sim.shape import Mesh

_GREY = (0.7, 0.72, 0.75, 1.0)


class _Piece(NamedTuple):
    link: str
    mesh: Mesh
    solid: bool


class Imported(NamedTuple):
    """A URDF without its meshes, its solid meshes in their links' frames, and what was changed.

    Attributes:
        looks: Each link's `<visual>` meshes and their files, which are read only to be drawn.
    """

    urdf: str
    pieces: tuple[_Piece, ...]
    notes: tuple[str, ...]
    looks: dict[str, list[tuple[ET.Element, Path]]]


def urdf_spec(urdf: str, *, visuals: bool, options: str = "") -> mujoco.MjSpec:
    """With every link kept as a body."""
    keep = f'<compiler fusestatic="false" discardvisual="{str(not visuals).lower()}" {options}/>'
    return mujoco.MjSpec.from_string(urdf.replace("</robot>", f"<mujoco>{keep}</mujoco></robot>"))


def vendor_spec(path: Path, arguments: str, *, visuals: bool, rough: bool = False) -> mujoco.MjSpec:
    return _spec(import_robot(path, arguments), visuals, rough)


@lru_cache(maxsize=4)
def import_robot(path: Path, arguments: str) -> Imported:
    """Raises `InputError` unless MuJoCo takes it. A mesh that cannot be read is left out."""
    robot = vendor_robot(path, arguments)
    return _import(robot.urdf, path, reference_robot().joints, robot.notes)


@lru_cache(maxsize=4)
def import_assembled(robot: Robot) -> Imported:
    """The same for the models that a hand file and an arm file name."""
    return _import(robot.urdf, robot.hand.model.path, robot.joints, ())


def assembled_spec(robot: Robot, *, visuals: bool, rough: bool = False) -> mujoco.MjSpec:
    return _spec(import_assembled(robot), visuals, rough)


def _import(urdf: str, path: Path, joints: tuple[str, ...], changes: tuple[str, ...]) -> Imported:
    root, pieces, unread = ET.fromstring(urdf), [], []
    for joint in root.findall("joint"):  # The servos tie these, as stiffly as they need.
        joint[:] = [part for part in joint if part.tag != "mimic"]
    looks: dict[str, list[tuple[ET.Element, Path]]] = {}
    for link in root.findall("link"):
        name = link.attrib["name"]
        for shape in link.findall("*[geometry]"):
            shape.attrib.pop("name", None)
            if (element := shape.find("geometry/mesh")) is None:
                continue
            link.remove(shape)
            try:
                file = mesh_path(element.get("filename", ""), path)
                if shape.tag == "collision":
                    pieces.append(_Piece(name, plain_hull(placed_mesh(shape, file).vertices), True))
                else:
                    looks.setdefault(name, []).append((shape, file))
            except (ValueError, QhullError) as error:
                unread += [str(error).partition("\n")[0]] * (shape.tag == "collision")
    notes = [f"{len(unread)} of its meshes are left out, such as {unread[0]}"] if unread else []
    imported = Imported(ET.tostring(root, "unicode"), tuple(pieces), (*changes, *notes), looks)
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


def _spec(robot: Imported, visuals: bool, rough: bool = False) -> mujoco.MjSpec:
    robot = robot._replace(looks={}) if rough else robot
    spec = urdf_spec(robot.urdf, visuals=visuals, options='balanceinertia="true"')
    for index, (link, mesh, solid) in enumerate(
        (*robot.pieces, *(_drawn(robot) if visuals else ()))
    ):
        drawn = {} if solid else {"contype": 0, "conaffinity": 0, "group": 1, "rgba": _GREY}
        add_mesh_geom(spec, spec.body(link), f"{link}_{index}", mesh, **drawn)
    return spec


def _drawn(robot: Imported) -> list[_Piece]:
    """A link none of whose visual meshes can be read is drawn as it collides."""
    pieces = []
    for link, shapes in robot.looks.items():
        for shape, file in shapes:
            with suppress(ValueError, QhullError):
                mesh = placed_mesh(shape, file)
                plain_hull(mesh.vertices)  # MuJoCo refuses one that is flat.
                pieces.append(_Piece(link, mesh, False))
    seen = {piece.link for piece in pieces}
    return pieces + [one._replace(solid=False) for one in robot.pieces if one.link not in seen]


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
