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
from slip_control.studies.requirements.bench import Bench, RecordedTrial, Snapshot
from slip_control.studies.requirements.demonstrations import Outcome
from slip_control.tactile.biotac.frame import FINGERS, FRAME_PERIOD_S, SP_ELECTRODES


def equipment(bench: Bench) -> Outcome:
    """The model has 6 + 24 joints, and all five sensors feel the grasp."""
    run = bench.low_friction
    model = run.trial.sim.model
    names = {model.joint(index).name for index in range(model.njnt)}
    arm = len(names & set(ARM_JOINTS))
    hand = len(names & set(HAND_JOINTS))
    free, holding = (
        np.array([snapshot.frame.pdc for snapshot in run.during(stage)], dtype=float)
        for stage in ("reach", "lifted")
    )
    rise = holding.mean(axis=0) - free.mean(axis=0)
    felt = int(np.sum(rise > 3 * free.std(axis=0)))
    electrodes = run.snapshots[-1].frame.electrodes.shape[1]
    return Outcome(
        passed=(arm, hand, felt, electrodes) == (6, 24, len(FINGERS), SP_ELECTRODES),
        evidence=f"{arm} arm joints and {hand} hand joints; {felt} fingertips of {electrodes} "
        f"electrodes felt the grasp, their Pdc rising by {rise.min():.0f} to {rise.max():.0f} "
        "counts.",
    )


def cup(bench: Bench) -> Outcome:
    """The cup rises with the hand, and weighs what it should."""
    run = bench.low_friction
    held = run.trial.scenario.object
    lift_m = run.trial.scenario.lab.lift_m
    rise_m = _shift_m(run, truth.OBJECT_POSE)[2]
    mass_kg = np.mean([snapshot.support_n[2] for snapshot in run.during("lifted")[-20:]]) / GRAVITY
    return Outcome(
        passed=abs(rise_m - lift_m) < 0.01 and abs(mass_kg / held.mass_kg - 1) < 0.02,
        evidence=f"The hand lifted a {1e3 * held.mass_kg:.0f} g cup by {1e3 * rise_m:.0f} mm, and "
        f"carried the weight of {1e3 * mass_kg:.1f} g.",
    )


def laboratory(bench: Bench) -> Outcome:
    """The cup stands on the stand, and the stand on the table."""
    run = bench.low_friction
    table, stand = (run.trial.sim.model.geom(name) for name in ("table", "stand"))
    on_table = np.all(np.abs(stand.pos - table.pos)[:2] + stand.size[:2] < table.size[:2])
    top_m = stand.pos[2] + stand.size[2]
    centre_m = run.during("reach")[-1].truth[truth.OBJECT_POSE][2]
    gap_m = centre_m - run.trial.scenario.object.height_m / 2 - top_m
    return Outcome(
        passed=on_table and abs(gap_m) < 1e-3,
        evidence=f"The cup waited within {1e3 * abs(gap_m):.1f} mm of the top of a {top_m:.2f} m "
        f"stand, {'on' if on_table else 'off'} a {2 * table.size[0]:.1f} m table.",
    )


def urdf(_: Bench) -> Outcome:
    """Every joint of the URDF arrives in MuJoCo with its limits."""
    model = robot_spec().compile()
    root = ET.fromstring(robot_urdf())
    stated = {
        joint.attrib["name"]: [float(limit.attrib[end]) for end in ("lower", "upper")]
        for joint in root.findall("joint[@type='revolute']")
        for limit in joint.findall("limit")
    }
    same = sum(np.allclose(model.joint(name).range, span) for name, span in stated.items())
    return Outcome(
        passed=same == len(stated) == model.njnt,
        evidence=f"{same} of the URDF's {len(stated)} joints came into MuJoCo with their limits.",
    )


def kinematics(bench: Bench) -> Outcome:
    """MuJoCo's fingertips match a separate calculation."""
    model = robot_spec().compile()
    data = mujoco.MjData(model)
    errors_m = []
    lower, upper = model.jnt_range.T
    poses = np.random.default_rng(bench.seed).uniform(lower, upper, (20, len(JOINTS)))
    for joints in poses:
        data.qpos[:] = joints
        mujoco.mj_kinematics(model, data)
        for link in BIOTAC_LINKS:
            ours = chain("world", link).pose(joints)[:3, 3]
            errors_m.append(np.linalg.norm(ours - data.body(link).xpos))
    return Outcome(
        passed=max(errors_m) < 1e-6,
        evidence=f"In {len(poses)} random poses, MuJoCo and a separate calculation from the URDF "
        f"put every fingertip within {max(errors_m):.0e} m of each other.",
    )


def dynamics(bench: Bench) -> Outcome:
    """A cup falls at g."""
    sim = _dropped(bench, height_m=1.0, frames=10)
    fall_m_s2 = -sim.data.joint(BODY).qvel[2] / sim.time_s
    return Outcome(
        passed=abs(fall_m_s2 / GRAVITY - 1) < 0.005,
        evidence=f"A cup in free fall gained {fall_m_s2:.3f} m/s².",
    )


def engine(bench: Bench) -> Outcome:
    """A dropped cup lands, and rests on a force equal to its weight."""
    body = _dropped(bench, height_m=0.02, frames=60).data.joint(BODY)
    weight_n = SimSettings().object.mass_kg * GRAVITY
    support_n = body.qfrc_constraint[2]
    return Outcome(
        passed=abs(body.qvel[2]) < 1e-3 and abs(support_n / weight_n - 1) < 0.01,
        evidence=f"In MuJoCo {mujoco.__version__}, a cup dropped from 20 mm landed on the stand, "
        f"which then bore {support_n:.3f} N of its {weight_n:.3f} N.",
    )


def arm_motion(bench: Bench) -> Outcome:
    """The lift ends within 2 mm of its goal."""
    lift_m = bench.low_friction.trial.scenario.lab.lift_m
    error_m = np.linalg.norm(_shift_m(bench.low_friction, truth.PALM_POSE) - [0, 0, lift_m])
    return Outcome(
        passed=error_m < 2e-3,
        evidence=f"Sent {1e3 * lift_m:.0f} mm straight up, the palm missed by {1e3 * error_m:.1f} "
        "mm.",
    )


def hand_motion(bench: Bench) -> Outcome:
    """The digits close within 5 % of the speed asked."""
    settings = SimSettings()
    asked_rad_s = 0.5
    closed = []
    sim = Simulator(settings, bench.seed)
    targets = settings.grasp.home()
    for _ in range(50):
        targets[J2] += asked_rad_s * FRAME_PERIOD_S
        sim.command(targets)
        sim.step()
        closed.append(closure(sim.data.qpos[: len(JOINTS)]))
    speeds = (closed[-1] - closed[-21]) / (20 * FRAME_PERIOD_S)
    return Outcome(
        passed=np.allclose(speeds, asked_rad_s, rtol=0.05),
        evidence=f"Asked for {asked_rad_s} rad/s, the five digits closed at {speeds.min():.3f} to "
        f"{speeds.max():.3f} rad/s.",
    )


def weight_force(bench: Bench) -> Outcome:
    """The contact forces balance an added pull within 3 %."""
    run = bench.high_friction
    snapshot = _half_loaded(run)
    asked_n = snapshot.truth[truth.ADDED] * GRAVITY
    extra_n = snapshot.support_n - [0, 0, run.trial.scenario.object.mass_kg * GRAVITY]
    return Outcome(
        passed=asked_n > 0.5 and np.linalg.norm(extra_n - [0, 0, asked_n]) < 0.03 * asked_n,
        evidence=f"With a pull of {asked_n:.2f} N, the fingertips bore {extra_n[2]:.2f} N more "
        f"than the cup's weight, and {np.hypot(*extra_n[:2]):.2f} N sideways.",
    )


def friction(bench: Bench) -> Outcome:
    """At two frictions, the cup slides within 10 % of Coulomb's limit."""
    stated = []
    found = []
    for run in (bench.low_friction, bench.high_friction):
        rows = np.array([snapshot.truth for snapshot in run.during("pour")])
        sliding = rows[(rows[:, truth.SPEED] > 2e-3).all(axis=1)][:3]
        stated.append(run.trial.scenario.object.friction)
        found.append(np.mean(sliding[:, truth.LOAD] / sliding[:, truth.NORMAL].sum(axis=1)))
    return Outcome(
        passed=np.allclose(found, stated, rtol=0.1),
        evidence=f"With friction of {stated[0]} and {stated[1]}, the cup slid when its load was "
        f"{found[0]:.2f} and {found[1]:.2f} times the summed normal force.",
    )


def friction_force(bench: Bench) -> Outcome:
    """Friction carries the load within 10 %."""
    snapshot = _half_loaded(bench.high_friction)
    load_n = snapshot.truth[truth.LOAD]
    return Outcome(
        passed=abs(snapshot.friction_n / load_n - 1) < 0.1,
        evidence=f"Under a load of {load_n:.2f} N, the fingertips' friction forces added up to "
        f"{snapshot.friction_n:.2f} N upwards.",
    )


def _shift_m(run: RecordedTrial, pose: slice) -> np.ndarray:
    """How far the lift moved that body, shape (3,)."""
    return (run.during("lifted")[-1].truth[pose] - run.during("lift")[0].truth[pose])[:3]


def _half_loaded(run: RecordedTrial) -> Snapshot:
    """Half way from the start of the pull to the fall."""
    pulled = run.during("pour")
    return pulled[len(pulled) // 2]


def _dropped(bench: Bench, height_m: float, frames: int) -> Simulator:
    sim = Simulator(SimSettings(), bench.seed)
    sim.data.joint(BODY).qpos[2] += height_m
    for _ in range(frames):
        sim.step()
    return sim
