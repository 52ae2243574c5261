"""Reads a model that is written in MJCF as a URDF, which is what ROS and our recordings take.

MuJoCo itself resolves the defaults, includes and frames. A URDF is a tree, so whatever ties joints
together becomes a mimic joint: an equality, a fixed tendon on one actuator, or a closed linkage.
"""

import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np

from slip_control.errors import InputError
from slip_control.limits import LINKS
from slip_control.robot import urdf_tree as tree
from slip_control.robot.mjcf_couplings import Tie, couplings, efforts
from slip_control.robot.placement import roll_pitch_yaw
from slip_control.stored import read_text

_Geom, _Joint = mujoco.mjtGeom, mujoco.mjtJoint
_URDF_MESHES = (".stl", ".obj")
_UNSTATED = {"revolute": (10.0, 2.0), "continuous": (10.0, 2.0), "prismatic": (100.0, 0.1)}
"""An effort and a velocity for each kind of joint. MJCF has no limit of speed."""


def read_mjcf(path: Path) -> ET.Element:
    """The `<robot>` element of the tree of bodies that has the most joints."""
    try:
        if path.suffix == ".xml":
            spec = mujoco.MjSpec.from_file(str(path))
        else:  # MuJoCo goes by the suffix.
            spec = mujoco.MjSpec.from_string(read_text(path))
            spec.modelfiledir = f"{path.parent}/"
        LINKS.check(len(spec.bodies), path)
        model = spec.compile()
    except InputError:
        raise
    except ValueError as error:
        cause = f"MuJoCo refuses it: {' '.join(str(error).split())}"
        raise InputError(path, None, cause) from error
    if not len(jointed := model.jnt_bodyid[model.jnt_type != _Joint.mjJNT_FREE]):
        raise InputError(path, None, "has no joint that turns or slides")
    top = int(np.bincount(model.body_rootid[jointed]).argmax())
    writer = _Writer(spec, model, path)
    if model.body_jntnum[top] and model.jnt_type[model.body_jntadr[top]] != _Joint.mjJNT_FREE:
        top = 0  # Its first joints hang from the world itself.
    for body in range(model.nbody):
        if body == top or (body and top in (0, model.body_rootid[body])):
            writer.add_body(body, is_root=body == top)
    return writer.robot


class _Writer:
    """Adds a compiled model's bodies to a URDF, parents first."""

    def __init__(self, spec: mujoco.MjSpec, model: mujoco.MjModel, path: Path) -> None:
        self._spec, self._model, self._path = spec, model, path
        self._ties, self._efforts = couplings(model), efforts(model)
        self.robot = ET.Element("robot", name=spec.modelname)

    def add_body(self, body: int, *, is_root: bool) -> None:
        """A URDF's joint is at its link's origin, so any other gets a link of its own."""
        model, name = self._model, self._body_name(body)
        self._add_link(body)
        if is_root:
            return
        first = model.body_jntadr[body]
        joints = [
            joint
            for joint in range(first, first + model.body_jntnum[body])
            if model.jnt_type[joint] != _Joint.mjJNT_FREE
        ]
        parent = self._body_name(model.body_parentid[body])
        pose = _pose(model.body_pos[body], model.body_quat[body])
        for joint in joints:
            direct = joint == joints[-1] and not model.jnt_pos[joint].any()
            child = name if direct else f"{self._joint_name(joint)}_axle"
            if not direct:
                tree.set_ball_inertia(ET.SubElement(self.robot, "link", name=child), 1e-3)
            self._add_joint(joint, parent, child, pose @ _pose(model.jnt_pos[joint]))
            parent, pose = child, _pose(-model.jnt_pos[joint])
        if parent != name:
            self._connect(f"{name}_fixed_joint", "fixed", parent, name, pose)

    def _add_joint(self, joint: int, parent: str, child: str, pose: np.ndarray) -> None:
        model, name = self._model, self._joint_name(joint)
        if model.jnt_type[joint] == _Joint.mjJNT_BALL:
            raise InputError(self._path, f"joint {name}", "is a ball; a joint must turn or slide")
        slides, axis = model.jnt_type[joint] == _Joint.mjJNT_SLIDE, model.jnt_axis[joint]
        kind = "prismatic" if slides else "revolute" if model.jnt_limited[joint] else "continuous"
        tie = self._ties.get(joint)
        if tie and not tie.multiplier:
            self._connect(name, "fixed", parent, child, pose)
            return
        back, turn = -model.qpos0[model.jnt_qposadr[joint]], np.zeros(4)
        mujoco.mju_axisAngle2Quat(turn, axis, 0.0 if slides else back)
        element = self._connect(name, kind, parent, child, pose @ _pose(slides * back * axis, turn))
        ET.SubElement(element, "axis", xyz=tree.words(axis))
        effort, velocity = _UNSTATED[kind]
        limits = {"effort": self._efforts.get(joint, effort), "velocity": velocity}
        if model.jnt_limited[joint]:
            limits |= zip(("lower", "upper"), model.jnt_range[joint], strict=True)
        ET.SubElement(element, "limit", {key: repr(float(at)) for key, at in limits.items()})
        damping = model.dof_damping[model.jnt_dofadr[joint]]
        ET.SubElement(element, "dynamics", damping=repr(float(damping)))
        if tie:
            self._add_mimic(element, tie)

    def _add_mimic(self, joint: ET.Element, tie: Tie) -> None:
        numbers = {"multiplier": repr(tie.multiplier), "offset": repr(tie.offset)}
        ET.SubElement(joint, "mimic", numbers, joint=self._joint_name(tie.leader))

    def _connect(
        self, name: str, kind: str, parent: str, child: str, pose: np.ndarray
    ) -> ET.Element:
        joint = ET.SubElement(self.robot, "joint", name=name, type=kind)
        ET.SubElement(joint, "parent", link=parent)
        ET.SubElement(joint, "child", link=child)
        _add_origin(joint, pose)
        return joint

    def _add_link(self, body: int) -> None:
        model = self._model
        link = ET.SubElement(self.robot, "link", name=self._body_name(body))
        if model.body_mass[body] > 0:
            inertial = ET.SubElement(link, "inertial")
            _add_origin(inertial, _pose(model.body_ipos[body], model.body_iquat[body]))
            ET.SubElement(inertial, "mass", value=repr(float(model.body_mass[body])))
            moments = map(repr, model.body_inertia[body].tolist())
            inertia = dict(zip(("ixx", "iyy", "izz"), moments, strict=True))
            ET.SubElement(inertial, "inertia", inertia, ixy="0", ixz="0", iyz="0")
        geoms = np.flatnonzero(model.geom_bodyid == body) if body else np.zeros(0, int)
        paired = np.isin(geoms, (model.pair_geom1, model.pair_geom2))
        solid = ((model.geom_contype[geoms] | model.geom_conaffinity[geoms]) > 0) | paired
        for tag, chosen in (("visual", ~solid | solid.all()), ("collision", solid)):
            for geom in geoms[chosen]:
                for pose, kind, sizes in self._shapes(geom):
                    shape = ET.SubElement(link, tag)
                    _add_origin(shape, pose)
                    ET.SubElement(ET.SubElement(shape, "geometry"), kind, sizes)

    def _shapes(self, geom: int) -> list[tuple[np.ndarray, str, dict[str, str]]]:
        """A geom in URDF's shapes. What it has no shape for becomes its bounding box."""
        model = self._model
        pose, kind = _pose(model.geom_pos[geom], model.geom_quat[geom]), model.geom_type[geom]
        radius_m, half_m, _ = model.geom_size[geom].tolist()
        ball = {"radius": repr(radius_m)}
        if kind == _Geom.mjGEOM_SPHERE:
            return [(pose, "sphere", ball)]
        if kind in (_Geom.mjGEOM_CYLINDER, _Geom.mjGEOM_CAPSULE):
            ends = (-half_m, half_m) if kind == _Geom.mjGEOM_CAPSULE else ()
            caps = [(pose @ _pose(np.array([0, 0, end])), "sphere", ball) for end in ends]
            return [(pose, "cylinder", ball | {"length": repr(2 * half_m)}), *caps]
        if kind == _Geom.mjGEOM_MESH:
            index = model.geom_dataid[geom]
            mesh = self._spec.meshes[index]
            if mesh.file.lower().endswith(_URDF_MESHES):
                # MuJoCo moves a mesh to its centre and its principal axes, and the geom with it.
                moved = _pose(model.mesh_pos[index], model.mesh_quat[index])
                in_file = np.linalg.inv(_pose(mesh.refpos, mesh.refquat))
                name = Path(mesh.file).name if self._spec.strippath else mesh.file
                file = Path(self._spec.modelfiledir, self._spec.meshdir, name).absolute()
                named = {"filename": str(file), "scale": tree.words(mesh.scale)}
                return [(pose @ np.linalg.inv(moved) @ in_file, "mesh", named)]
        centre, half = model.geom_aabb[geom].reshape(2, 3)
        return [(pose @ _pose(centre), "box", {"size": tree.words(2 * half)})]

    def _body_name(self, body: int) -> str:
        return str(self._model.body(body).name or f"body_{body}")

    def _joint_name(self, joint: int) -> str:
        return str(self._model.joint(joint).name or f"joint_{joint}")


def _pose(position: np.ndarray, quaternion: np.ndarray | None = None) -> np.ndarray:
    pose, turn = np.eye(4), np.eye(3).ravel()
    if quaternion is not None:
        mujoco.mju_quat2Mat(turn, quaternion / np.linalg.norm(quaternion))
    pose[:3, :3] = turn.reshape(3, 3)
    pose[:3, 3] = position
    return pose


def _add_origin(element: ET.Element, pose: np.ndarray) -> None:
    angles = roll_pitch_yaw(pose[:3, :3])
    ET.SubElement(element, "origin", xyz=tree.words(pose[:3, 3]), rpy=tree.words(angles))
