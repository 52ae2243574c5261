"""Builds the MuJoCo model: the robot's URDF, the lab and the container."""

import mujoco
import numpy as np

from slip_control.robot import lab as layout
from slip_control.robot.description import robot_urdf
from slip_control.robot.lab import LabSettings
from slip_control.sim import container, looks
from slip_control.sim.container import ObjectSettings
from slip_control.sim.restitution import set_restitution
from slip_control.sim.servos import HandSettings, add_motors
from slip_control.tactile.frame import FINGERS

STEP_S = 0.001
SKIN_STIFFNESS_N_M = 2500.0
"""A 10 mm pad of Shore A 26 silicone under 1 to 2 N."""
CONTACT_DAMPING_N_S_M = 3.0
STAND_FRICTION = 0.3
_IMPEDANCE = 0.5
_Geom = mujoco.mjtGeom


def robot_spec(*, visuals: bool = False) -> mujoco.MjSpec:
    """The URDF, imported with every link kept as a body."""
    keep = f'<compiler fusestatic="false" discardvisual="{str(not visuals).lower()}"/>'
    return mujoco.MjSpec.from_string(
        robot_urdf().replace("</robot>", f"<mujoco>{keep}</mujoco></robot>")
    )


def build_model(
    held: ObjectSettings, hand: HandSettings, lab: LabSettings, *, visuals: bool = False
) -> mujoco.MjModel:
    """The whole scene. Visuals cost time and change no result."""
    spec = robot_spec(visuals=visuals)
    spec.option.timestep = STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # Without these three a held object creeps, or slips at the wrong load.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 1e5
    spec.option.tolerance = 1e-12
    add_motors(spec, hand)
    for geom in spec.geoms:
        if geom.contype:
            geom.group = 3
            if geom.parent.name.endswith(("palm", "middle", "distal")):
                geom.name = f"{geom.parent.name}_solid"
        geom.contype = geom.conaffinity = 0
    _add_furniture(spec, lab)
    _add_container(spec, held, lab)
    _add_contact_pairs(spec, held)
    if visuals:
        looks.dress(spec, held, lab)
    model = spec.compile()
    _set_pad_stiffness(model, held)
    return model


def _add_furniture(spec: mujoco.MjSpec, lab: LabSettings) -> None:
    box = {"type": _Geom.mjGEOM_BOX, "contype": 0, "conaffinity": 0}
    spec.worldbody.add_geom(
        name="table", pos=layout.TABLE_CENTRE_M, size=np.divide(layout.TABLE_SIZE_M, 2), **box
    )
    spec.worldbody.add_geom(
        name="stand",
        pos=[lab.stand_x_m, lab.stand_y_m, lab.stand_height_m / 2],
        size=[layout.STAND_WIDTH_M / 2, layout.STAND_WIDTH_M / 2, lab.stand_height_m / 2],
        **box,
    )


def _add_container(spec: mujoco.MjSpec, held: ObjectSettings, lab: LabSettings) -> None:
    mass, centre, inertia = container.mass_properties(held, 0)
    body = spec.worldbody.add_body(
        name=container.BODY,
        pos=lab.object_centre(held.height_m),
        mass=mass,
        ipos=[0, 0, centre],
        inertia=inertia,
        explicitinertial=True,
    )
    body.add_freejoint(name=container.BODY)
    body.add_geom(
        name="wall",
        type=_Geom.mjGEOM_CYLINDER,
        size=[held.diameter_m / 2, held.height_m / 2, 0],
        contype=0,
        conaffinity=0,
        group=3,
    )


def _add_contact_pairs(spec: mujoco.MjSpec, held: ObjectSettings) -> None:
    for finger in FINGERS:
        spec.add_pair(
            name=finger,
            geomname1=f"rh_{finger}distal_solid",
            geomname2="wall",
            condim=3,
            friction=[held.friction, held.friction, 0, 0, 0],
            solimp=[_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2],
        )
    for support in ("stand", "table"):
        friction = [STAND_FRICTION, STAND_FRICTION, 0, 0, 0]
        pair = spec.add_pair(geomname1=support, geomname2="wall", condim=3, friction=friction)
        set_restitution(pair, held.restitution, STEP_S)
    # The rest of the hand stops the object from passing through it, but carries no weight.
    for part in ("palm", *(f"{finger}middle" for finger in FINGERS)):
        spec.add_pair(geomname1=f"rh_{part}_solid", geomname2="wall", condim=1)


def _set_pad_stiffness(model: mujoco.MjModel, held: ObjectSettings) -> None:
    """MuJoCo's stiffness is per unit mass; undo that, so that a light cup is no softer."""
    stiffness = 1 / (1 / SKIN_STIFFNESS_N_M + 1 / held.wall_stiffness_n_m)
    for finger in FINGERS:
        pair = model.pair(finger).id
        bodies = model.geom_bodyid[[model.pair_geom1[pair], model.pair_geom2[pair]]]
        softness = model.body_invweight0[bodies, 0].sum() * (1 - _IMPEDANCE)
        model.pair_solref[pair] = -stiffness * softness, -CONTACT_DAMPING_N_S_M * softness
