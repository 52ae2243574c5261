"""The bench in MuJoCo: one body on a plate, with the solver and the contacts of the scene."""

import math

import mujoco
import numpy as np

from slip_control.handling.identification import rotations
from slip_control.handling.identification.rigid import Material
from slip_control.handling.identification.sample import Sample
from slip_control.handling.identification.track import Track
from slip_control.sim import scene
from slip_control.sim.contacts import STRIBECK_SPEED_M_S
from slip_control.sim.restitution import set_restitution

_STEPS_PER_TICK = 5
_IMPACT_STEP_S, _IMPACT_STEPS = 4e-5, 30
"""A hard object's impact of 1.2 ms, finely resolved. The scene's steps are too long for that."""
_IMPEDANCE = 0.5
_STOPPING_M_S2 = 2.0
_FASTEST_STICK_HZ = 400.0


def slide(
    sample: Sample, material: Material, state: np.ndarray, time_s: np.ndarray, gravity: np.ndarray
) -> Track:
    """As `rigid.roll_out`, for a body that stays on a plate which is faced with fingertip skin."""
    spec, pair = _spec(sample, material, scene.STEP_S)
    pair.solimp = [_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2]
    # A heavy body gets the pads' stiffness per kilogram of a 50 g one, so that it does not sink.
    softness = (1 - _IMPEDANCE) / 0.05
    pair.solref = -scene.SKIN_STIFFNESS_N_M * softness, -scene.CONTACT_DAMPING_N_S_M * softness
    model, data = _start(spec, state)
    ticks_s = np.arange(time_s[0], time_s[-1] + 0.01, _STEPS_PER_TICK * scene.STEP_S)
    gravities = np.column_stack([np.interp(ticks_s + 0.0025, time_s, part) for part in gravity.T])
    poses = np.empty((len(ticks_s), 7))
    friction = model.pair_friction[0, :2]
    stick = model.pair_solreffriction[0]
    pose = data.qpos
    velocity = data.qvel[:2]
    model_gravity = model.opt.gravity
    for tick, (x, y, z) in enumerate(gravities.tolist()):
        poses[tick] = pose
        model_gravity[:] = (x, y, z)
        along, across = velocity.tolist()
        speed = math.hypot(along, across) + 1e-9
        stuck = math.exp(-((speed / STRIBECK_SPEED_M_S) ** 2))
        friction[:] = coefficient = material.sliding + (material.static - material.sliding) * stuck
        # As at the pads, ask for little more braking than friction gives: more would lift the body.
        braking = max(1.2 * (-coefficient * z - (x * along + y * across) / speed), _STOPPING_M_S2)
        stick[1] = -min(braking / speed, _FASTEST_STICK_HZ) * _IMPEDANCE
        mujoco.mj_step(model, data, _STEPS_PER_TICK)
    return _resampled(ticks_s, poses, time_s)


def drop(
    sample: Sample, material: Material, state: np.ndarray, time_s: np.ndarray, gravity: np.ndarray
) -> Track:
    """As `rigid.roll_out`, by the scene's `object.restitution`. Only square impacts are right."""
    spec, pair = _spec(sample, material, _IMPACT_STEP_S)
    set_restitution(pair, material.restitution, _IMPACT_STEP_S, _IMPACT_STEPS)
    model, data = _start(spec, state)
    model.opt.gravity = gravity[0]
    poses = np.empty((len(time_s), 7))
    for row, until_s in enumerate(time_s - time_s[0]):
        if steps := round((until_s - data.time) / _IMPACT_STEP_S):
            mujoco.mj_step(model, data, steps)
        poses[row] = data.qpos
    return Track(time_s, poses[:, :3], poses[:, 3:])


def _spec(
    sample: Sample, material: Material, step_s: float
) -> tuple[mujoco.MjSpec, mujoco.MjsPair]:
    spec = mujoco.MjSpec()
    spec.option.timestep = step_s
    spec.option.impratio = 1e5
    spec.option.tolerance = 1e-12
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.memory = 1 << 18
    no_collision = {"contype": 0, "conaffinity": 0}
    spec.worldbody.add_geom(
        name="plate", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1], **no_collision
    )
    body = spec.worldbody.add_body(mass=sample.mass_kg, ipos=[0, 0, 0], explicitinertial=True)
    body.fullinertia = sample.mass_kg * sample.gyration[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    body.add_freejoint()
    body.add_geom(name="sample", **_shape(spec, sample), **no_collision)
    friction = [material.sliding, material.sliding, 0, 0, 0]
    return spec, spec.add_pair(geomname1="plate", geomname2="sample", condim=3, friction=friction)


def _shape(spec: mujoco.MjSpec, sample: Sample) -> dict:
    """A primitive where the points make one, as MuJoCo spreads a primitive's contacts better."""
    low, high = sample.points.min(axis=0), sample.points.max(axis=0)
    middle = (low + high) / 2
    half = (high - low) / 2
    reach = np.abs(sample.points - middle)
    kind = mujoco.mjtGeom
    if sample.radius_m:
        return {"type": kind.mjGEOM_SPHERE, "pos": middle, "size": [sample.radius_m, 0, 0]}
    if np.allclose(reach, half):
        return {"type": kind.mjGEOM_BOX, "pos": middle, "size": half}
    if np.allclose(reach[:, 2], half[2]) and np.allclose(np.hypot(*reach[:, :2].T), half[0]):
        return {"type": kind.mjGEOM_CYLINDER, "pos": middle, "size": [half[0], half[2], 0]}
    spec.add_mesh(name="hull", uservert=sample.points.ravel())
    return {"type": kind.mjGEOM_MESH, "meshname": "hull"}


def _start(spec: mujoco.MjSpec, state: np.ndarray) -> tuple[mujoco.MjModel, mujoco.MjData]:
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[:] = state[:7]
    data.qvel[:3] = state[7:10]
    data.qvel[3:] = rotations.rotate(rotations.inverse(state[3:7]), state[10:])
    return model, data


def _resampled(ticks_s: np.ndarray, poses: np.ndarray, time_s: np.ndarray) -> Track:
    at = np.column_stack([np.interp(time_s, ticks_s, part) for part in poses.T])
    return Track(time_s, at[:, :3], at[:, 3:] / np.linalg.norm(at[:, 3:], axis=1, keepdims=True))
