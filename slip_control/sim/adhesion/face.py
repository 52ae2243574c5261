"""Adds the sprung face of a gripper without fingers to a scene that is not compiled yet.

The face hangs on six joints at its centre of compliance, where its stiffness matrix is diagonal.
It carries one mount for each part that it can hold. A mount slides and turns in the face's plane
against dry friction, and a part is welded to it for as long as the hold can bear the load.
"""

from itertools import product

import mujoco
import numpy as np

from slip_control.errors import InputError
from slip_control.mechanics.suction.stiffness import CupStiffness
from slip_control.robot.adhesion_spec import AdhesionSpec, Suction
from slip_control.robot.robot import Robot
from slip_control.sim.shape import primitive
from slip_control.sim.vendor_spec import add_mesh_geom

FACE = "gripper_face"
"""The name of the geom with which the face collides, and the start of its joints' names."""
LONGEST_STEP_S = 0.002
RIGID = [0.9999, 0.9999, 0.001, 0.5, 2]
_STIFF = [2 * LONGEST_STEP_S, 1]
_FIRM = [0.99, 0.99, 0.001, 0.5, 2]
_THICKNESS_M = 0.006
_MOST_TILT_RAD = 0.7
_FRICTION = 0.5
"""Of the face against what it does not hold."""
_MOUNT_KG = 0.01
_SOLID_GROUP = 3
_SLIDE, _HINGE = mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_HINGE
_AXES = dict(zip("xyz", np.eye(3), strict=True))


def adhesion_of(robot: Robot) -> AdhesionSpec:
    if robot.hand.adhesion is None:
        raise InputError(robot.hand.name, "adhesion", "is missing: this hand has fingers")
    return robot.hand.adhesion


def mount_names(adhesion: AdhesionSpec) -> list[str]:
    """A cup seals on one part. A magnet or a pad may take a second along."""
    return [f"gripper_mount_{index}" for index in range(1 if isinstance(adhesion, Suction) else 2)]


def steadying_inertia(stiffness: float, damping: float) -> float:
    """The inertia with which a spring and its damper are stable at the longest step."""
    return max(damping * LONGEST_STEP_S, stiffness * LONGEST_STEP_S**2)


def add_gripper(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Call it once the robot's own geoms are set up. Its joints follow the robot's in `qpos`.

    The face has contype = conaffinity = 1, and takes only parts that it collides with by those. An
    explicit pair would go on pushing a part that is held.
    """
    adhesion = adhesion_of(robot)
    face = spec.body(adhesion.link)
    face.gravcomp = 1
    _add_spring(face, adhesion)
    _add_disc(spec, face, adhesion)
    for name in mount_names(adhesion):
        _add_mount(spec, face, name, adhesion)


def _add_spring(face: mujoco.MjsBody, adhesion: AdhesionSpec) -> None:
    spring = CupStiffness(**adhesion.stiffness.model_dump())
    stiffnesses = [spring.lateral_n_m, spring.lateral_n_m, spring.axial_n_m]
    stiffnesses += [spring.free_bending_nm_rad, spring.free_bending_nm_rad, spring.torsion_nm_rad]
    ranges = {(_SLIDE, "z"): (-adhesion.stroke_m, 1.0)}
    ranges |= {(_HINGE, axis): (-_MOST_TILT_RAD, _MOST_TILT_RAD) for axis in "xy"}
    degrees = np.degrees(1.0) if face.compiler.degree else 1.0
    for (kind, axis), stiffness in zip(product((_SLIDE, _HINGE), "xyz"), stiffnesses, strict=True):
        damping = stiffness * adhesion.damping_n_s_m / spring.axial_n_m
        joint = face.add_joint(
            name=f"{FACE}_{'r' * (kind == _HINGE)}{axis}",
            type=kind,
            axis=_AXES[axis],
            pos=[0, 0, -spring.centre_m],
            armature=steadying_inertia(stiffness, damping),
            solref_limit=_STIFF,
            solimp_limit=_FIRM,
        )
        joint.stiffness[0] = stiffness
        joint.damping[0] = damping
        if (kind, axis) in ranges:
            joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
            joint.range = np.multiply(ranges[kind, axis], degrees if kind == _HINGE else 1.0)


def _add_disc(spec: mujoco.MjSpec, face: mujoco.MjsBody, adhesion: AdhesionSpec) -> None:
    """It stands in for the link's own shapes. MuJoCo finds several contacts for a mesh."""
    for geom in face.geoms:
        geom.contype = geom.conaffinity = 0
    disc = primitive("cylinder", np.array([adhesion.diameter_m] * 2 + [_THICKNESS_M]), sides=16)
    add_mesh_geom(
        spec,
        face,
        FACE,
        disc.surface,
        name=FACE,
        pos=[0, 0, -_THICKNESS_M / 2],
        contype=1,
        conaffinity=1,
        group=_SOLID_GROUP,
        priority=2,
        friction=[_FRICTION, 0, 0],
        solref=_STIFF,
        solimp=_FIRM,
    )


def _add_mount(
    spec: mujoco.MjSpec, face: mujoco.MjsBody, name: str, adhesion: AdhesionSpec
) -> None:
    mount = face.add_body(name=name, explicitinertial=True, mass=1e-6, inertia=[1e-12] * 3)
    mount.ipos = [0, 0, 0]
    mount.gravcomp = 1
    for kind, axis in ((_SLIDE, "x"), (_SLIDE, "y"), (_HINGE, "z")):
        inertia = _MOUNT_KG * (adhesion.radius_m**2 if kind == _HINGE else 1.0)
        joint = mount.add_joint(
            name=f"{name}_{axis}",
            type=kind,
            axis=_AXES[axis],
            armature=inertia,
            solref_friction=_STIFF,
            solimp_friction=RIGID,
        )
        joint.damping[0] = inertia
    # Both are pointed at a part when it is taken.
    spec.add_exclude(name=name, bodyname1=face.name, bodyname2=name)
    spec.add_equality(
        name=name,
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1="world",
        name2=name,
        active=False,
        solref=_STIFF,
        solimp=RIGID,
    )
