"""Demonstrations that the simulator does what it is required to, each against an outside answer."""

import xml.etree.ElementTree as ET

import mujoco
import numpy as np

from slip_control.robot.kinematics import chain
from slip_control.robot.shadow.description import BIOTAC_LINKS, robot_urdf
from slip_control.robot.shadow.joints import ARM_JOINTS, HAND_JOINTS, J2, JOINTS, closure
from slip_control.sim import truth
from slip_control.sim.container import BODY
from slip_control.sim.pour import GRAVITY
from slip_control.sim.scene import robot_spec
from slip_control.sim.simulator import SimSettings, Simulator
from slip_control.studies.requirements.bench import Bench, Moment, Watched
from slip_control.studies.requirements.demonstrations import Outcome
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, SP_ELECTRODES


def equipment(bench: Bench) -> Outcome:
    run = bench.slippery
    model = run.trial.sim.model
    names = {model.joint(index).name for index in range(model.njnt)}
    arm, hand = len(names & set(ARM_JOINTS)), len(names & set(HAND_JOINTS))
    free, holding = (
        np.array([moment.frame.pdc for moment in run.during(stage)], dtype=float)
        for stage in ("reach", "lifted")
    )
    rise = holding.mean(axis=0) - free.mean(axis=0)
    felt = int(np.sum(rise > 3 * free.std(axis=0)))
    electrodes = run.moments[-1].frame.electrodes.shape[1]
    return Outcome(
        (arm, hand, felt, electrodes) == (6, 24, len(FINGERS), SP_ELECTRODES),
        f"{arm} arm joints and {hand} hand joints; {felt} fingertips of {electrodes} electrodes "
        f"felt the grasp, their Pdc rising by {rise.min():.0f} to {rise.max():.0f} counts.",
    )


def cup(bench: Bench) -> Outcome:
    run = bench.slippery
    held, lift_m = run.trial.scenario.object, run.trial.scenario.lab.lift_m
    rise_m = _shift_m(run, truth.OBJECT_POSE)[2]
    mass_kg = np.mean([moment.support_n[2] for moment in run.during("lifted")[-20:]]) / GRAVITY
    return Outcome(
        abs(rise_m - lift_m) < 0.01 and abs(mass_kg / held.mass_kg - 1) < 0.02,
        f"The hand lifted a {1e3 * held.mass_kg:.0f} g cup by {1e3 * rise_m:.0f} mm, and carried "
        f"the weight of {1e3 * mass_kg:.1f} g.",
    )


def laboratory(bench: Bench) -> Outcome:
    run = bench.slippery
    table, stand = (run.trial.sim.model.geom(name) for name in ("table", "stand"))
    on_table = np.all(np.abs(stand.pos - table.pos)[:2] + stand.size[:2] < table.size[:2])
    top_m = stand.pos[2] + stand.size[2]
    centre_m = run.during("reach")[-1].truth[truth.OBJECT_POSE][2]
    gap_m = centre_m - run.trial.scenario.object.height_m / 2 - top_m
    return Outcome(
        on_table and abs(gap_m) < 1e-3,
        f"The cup waited within {1e3 * abs(gap_m):.1f} mm of the top of a {top_m:.2f} m stand, "
        f"{'on' if on_table else 'off'} a {2 * table.size[0]:.1f} m table.",
    )


def urdf(_: Bench) -> Outcome:
    model, root = robot_spec().compile(), ET.fromstring(robot_urdf())
    stated = {
        joint.attrib["name"]: [float(limit.attrib[end]) for end in ("lower", "upper")]
        for joint in root.findall("joint[@type='revolute']")
        for limit in joint.findall("limit")
    }
    same = sum(np.allclose(model.joint(name).range, span) for name, span in stated.items())
    return Outcome(
        same == len(stated) == model.njnt,
        f"{same} of the URDF's {len(stated)} joints came into MuJoCo with their limits.",
    )


def kinematics(bench: Bench) -> Outcome:
    model = robot_spec().compile()
    data, errors_m = mujoco.MjData(model), []
    lower, upper = model.jnt_range.T
    poses = np.random.default_rng(bench.seed).uniform(lower, upper, (20, len(JOINTS)))
    for joints in poses:
        data.qpos[:] = joints
        mujoco.mj_kinematics(model, data)
        for link in BIOTAC_LINKS:
            ours = chain("world", link).pose(joints)[:3, 3]
            errors_m.append(np.linalg.norm(ours - data.body(link).xpos))
    return Outcome(
        max(errors_m) < 1e-6,
        f"In {len(poses)} random poses, MuJoCo and a separate calculation from the URDF put every "
        f"fingertip within {max(errors_m):.0e} m of each other.",
    )


def dynamics(bench: Bench) -> Outcome:
    sim = _dropped(bench, height_m=1.0, frames=10)
    fall_m_s2 = -sim.data.joint(BODY).qvel[2] / sim.time_s
    return Outcome(
        abs(fall_m_s2 / GRAVITY - 1) < 0.005, f"A cup in free fall gained {fall_m_s2:.3f} m/s²."
    )


def engine(bench: Bench) -> Outcome:
    body = _dropped(bench, height_m=0.02, frames=60).data.joint(BODY)
    weight_n, borne_n = SimSettings().object.mass_kg * GRAVITY, body.qfrc_constraint[2]
    return Outcome(
        abs(body.qvel[2]) < 1e-3 and abs(borne_n / weight_n - 1) < 0.01,
        f"In MuJoCo {mujoco.__version__}, a cup dropped from 20 mm landed on the stand, which then "
        f"bore {borne_n:.3f} N of its {weight_n:.3f} N.",
    )


def arm_motion(bench: Bench) -> Outcome:
    lift_m = bench.slippery.trial.scenario.lab.lift_m
    error_m = np.linalg.norm(_shift_m(bench.slippery, truth.PALM_POSE) - [0, 0, lift_m])
    return Outcome(
        error_m < 2e-3,
        f"Sent {1e3 * lift_m:.0f} mm straight up, the palm missed by {1e3 * error_m:.1f} mm.",
    )


def hand_motion(bench: Bench) -> Outcome:
    settings, asked_rad_s, closed = SimSettings(), 0.5, []
    sim, targets = Simulator(settings, bench.seed), settings.grasp.home()
    for _ in range(50):
        targets[J2] += asked_rad_s * FRAME_PERIOD_S
        sim.command(targets)
        sim.step()
        closed.append(closure(sim.data.qpos[: len(JOINTS)]))
    speeds = (closed[-1] - closed[-21]) / (20 * FRAME_PERIOD_S)
    return Outcome(
        np.allclose(speeds, asked_rad_s, rtol=0.05),
        f"Asked for {asked_rad_s} rad/s, the five digits closed at {speeds.min():.3f} to "
        f"{speeds.max():.3f} rad/s.",
    )


def weight_force(bench: Bench) -> Outcome:
    run = bench.grippy
    moment = _well_loaded(run)
    asked_n = moment.truth[truth.ADDED] * GRAVITY
    extra_n = moment.support_n - [0, 0, run.trial.scenario.object.mass_kg * GRAVITY]
    return Outcome(
        asked_n > 0.5 and np.linalg.norm(extra_n - [0, 0, asked_n]) < 0.03 * asked_n,
        f"With a pull of {asked_n:.2f} N, the fingertips bore {extra_n[2]:.2f} N more than the "
        f"cup's weight, and {np.hypot(*extra_n[:2]):.2f} N sideways.",
    )


def friction(bench: Bench) -> Outcome:
    stated, found = [], []
    for run in (bench.slippery, bench.grippy):
        rows = np.array([moment.truth for moment in run.during("pour")])
        sliding = rows[(rows[:, truth.SPEED] > 2e-3).all(axis=1)][:3]
        stated.append(run.trial.scenario.object.friction)
        found.append(np.mean(sliding[:, truth.LOAD] / sliding[:, truth.NORMAL].sum(axis=1)))
    return Outcome(
        np.allclose(found, stated, rtol=0.1),
        f"With friction of {stated[0]} and {stated[1]}, the cup slid when its load was "
        f"{found[0]:.2f} and {found[1]:.2f} times the summed normal force.",
    )


def friction_force(bench: Bench) -> Outcome:
    moment = _well_loaded(bench.grippy)
    load_n = moment.truth[truth.LOAD]
    return Outcome(
        abs(moment.friction_n / load_n - 1) < 0.1,
        f"Under a load of {load_n:.2f} N, the fingertips' friction forces added up to "
        f"{moment.friction_n:.2f} N upwards.",
    )


def _shift_m(run: Watched, pose: slice) -> np.ndarray:
    """How far the lift moved that body, shape (3,)."""
    return (run.during("lifted")[-1].truth[pose] - run.during("lift")[0].truth[pose])[:3]


def _well_loaded(run: Watched) -> Moment:
    """Half way from the start of the pull to the fall."""
    pulled = run.during("pour")
    return pulled[len(pulled) // 2]


def _dropped(bench: Bench, height_m: float, frames: int) -> Simulator:
    sim = Simulator(SimSettings(), bench.seed)
    sim.data.joint(BODY).qpos[2] += height_m
    for _ in range(frames):
        sim.step()
    return sim
