"""Grippers without fingers against closed forms, each measured by loading a simulated part."""

import math
from functools import cache

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.mechanics.suction.release import CupRelease, HeldCup
from slip_control.mechanics.suction.stiffness import CupStiffness
from slip_control.robot.robot import load_robot
from slip_control.sim import scene
from slip_control.sim.adhesion import Bench, add_gripper, simulated_gripper
from slip_control.sim.adhesion.footprint import footprint
from slip_control.sim.adhesion.gaps import surface_gaps
from slip_control.sim.container import ObjectSettings
from slip_control.sim.settings import HandSettings
from slip_control.sim.shape import Mesh, primitive

KINDS = ("suction", "magnetic", "electroadhesive")
CUP_N = 60e3 * math.pi * 0.015**2
PAD_N = 8.854e-12 / 2 * (3000 / (60e-6 + 3e-6 + 100e-6 / 3.4)) ** 2 * math.pi * 0.025**2
FORCES_N = {"suction": CUP_N, "magnetic": 40.0, "electroadhesive": PAD_N}
FRICTIONS = {"suction": 0.8 * 0.8, "magnetic": 0.8 * 0.35, "electroadhesive": 0.8 * 2.5}
PEEL_ARMS_M = {"suction": 0.015, "magnetic": 0.015, "electroadhesive": 0.3 * 0.025}
PULL = np.array([0, 0, 1.0, 0, 0, 0])


def hand(kind, **design):
    return load_robot(kind, "floating", **design).hand


def plate(**changes):
    steel = {"shape": "box", "diameter_m": 0.08, "height_m": 0.01, "material": "steel"}
    return ObjectSettings(**steel | changes)


@cache
def bench_of(kind, mass_kg=0.05):
    return Bench(hand(kind), [plate(mass_kg=mass_kg)])


def loaded(bench, wrench, at_m=(0, 0, 0), level=1.0, duration_s=0.6):
    bench.model.opt.gravity = 0
    bench.grip(level)
    assert bench.gripper.held == (bench.bodies[0],)
    bench.load(wrench, duration_s, at_m)
    return bench.gripper


def assert_comes_off_at(bench, wrench, way, **how):
    assert loaded(bench, 0.98 * wrench, **how).held
    assert bench.gripper.load_share == pytest.approx(0.98, abs=0.01)
    assert bench.gripper.lost_by is None
    assert not loaded(bench, 1.02 * wrench, **how).held
    assert bench.gripper.lost_by == way


def place(bench):
    return bench.data.qpos[-7:].copy()


def hang(bench, mass_kg, towards=(0, 0, 1)):
    bench.model.opt.gravity = 0
    bench.grip()
    for share in np.sin(np.linspace(0, np.pi / 2, 100)) ** 2:
        bench.model.opt.gravity = 9.81 * share * np.array(towards)
        bench.run(0.01)
    bench.run(1 + mass_kg)


@pytest.mark.parametrize("kind", KINDS)
def test_it_holds_up_to_its_force_and_is_pulled_off_above(kind):
    assert_comes_off_at(bench_of(kind), FORCES_N[kind] * PULL, "pull-off")
    bench_of(kind).run(0.1)
    assert place(bench_of(kind))[2] > 0.1
    assert not bench_of(kind).gripper.read().attached


def test_suction_is_pressure_times_area_for_any_cup_and_level():
    bench = Bench(hand("suction", face_diameter_m=0.05, vacuum_pa=30e3), [plate()], step_s=0.001)
    assert_comes_off_at(bench, 0.5 * 30e3 * math.pi * 0.025**2 * PULL, "pull-off", level=0.5)


@pytest.mark.parametrize(
    ("parts", "offsets_m", "cause"),
    [
        ([plate()], (0.026, 0), "hangs over an edge"),
        ([plate(shape="sphere", diameter_m=0.04, height_m=0.04)], (0, 0), "too curved"),
        ([plate(), plate()], [(0.035, 0), (-0.0455, 0)], "no seal"),
    ],
)
def test_a_broken_seal_holds_nothing(parts, offsets_m, cause):
    bench = Bench(hand("suction"), parts, offsets_m)
    bench.grip()
    gripper = bench.gripper
    assert (gripper.held, gripper.hold_force_n) == ((), 0)
    assert gripper.read().level < 0.03
    assert cause in gripper.why_not(bench.bodies[0])
    bench.data.xfrc_applied[bench.bodies[0], 2] = 0.05
    before_m_s = bench.data.body(bench.bodies[0]).cvel[5]
    bench.run(0.1)
    assert bench.data.body(bench.bodies[0]).cvel[5] - before_m_s == pytest.approx(0.1, rel=0.05)


def tiles(*boxes):
    """Boxes, each as x from, x to, y from, y to and its gap from the face, as one mesh."""
    vertices, faces = [], []
    for x0, x1, y0, y1, gap in boxes:
        box = primitive("box", np.array([x1 - x0, y1 - y0, 10.0])).surface
        faces.append(box.faces + 8 * len(faces))
        vertices.append(1e-3 * (box.vertices + np.array([(x0 + x1) / 2, (y0 + y1) / 2, gap + 5])))
    return Mesh(np.vstack(vertices), np.vstack(faces))


FRAME = ((-30, -3, -30, 30, 0), (3, 30, -30, 30, 0), (-3, 3, 3, 30, 0), (-3, 3, -30, -3, 0))


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        (((-30, 0, -30, 30, 0), (0, 30, -30, 30, 0)), None),
        (((-30, 1, -30, 30, 0), (1, 30, -30, 30, 1)), "step"),
        (FRAME, "hole"),
        ((*FRAME, (-3, 3, -3, 3, 8)), None),
    ],
    ids=["seam", "step", "hole", "pocket"],
)
def test_the_seal_is_judged_on_the_surface(boxes, cause):
    cup = hand("suction").adhesion
    gaps = surface_gaps(tiles(*boxes), np.eye(3), np.zeros(3), cup.points())
    found = footprint(cup, cup.points(), *gaps)
    assert cause in found if cause else found.share == 1
    assert cup.contact_share(np.stack([gaps[0]] * 2)).tolist() == [float(cause is None)] * 2


def test_the_vacuum_builds_with_its_time_constant_and_leaks_through_a_porous_part():
    bench = Bench(hand("suction"), [plate(material="cardboard")])
    kept = 1 / (1 + 4e-6 * CUP_N / 5e-4)
    bench.gripper.drive(1)
    bench.gripper.step()
    bench.run(0.04)
    assert bench.gripper.hold_force_n == pytest.approx(kept * CUP_N * (1 - 1 / math.e))
    assert_comes_off_at(bench, kept * CUP_N * PULL, "pull-off")
    foam = Bench(hand("suction"), [plate(permeance_um_pa_s=300)])
    foam.grip()
    assert not foam.gripper.read().attached


def test_a_magnet_with_19_of_25_points_touching_gives_30_4_of_40_n():
    bench = Bench(hand("magnetic"), [plate()], (0.005 - 0.04, 0))
    points = hand("magnetic").adhesion.points()
    touching = points[points[:, 0] < 0.005]
    assert (len(touching), len(points)) == (19, 25)
    centre_m = (*touching.mean(axis=0), 0)
    assert_comes_off_at(bench, 30.4 * PULL, "pull-off", at_m=centre_m, duration_s=1.5)
    assert loaded(bench, 0 * PULL).hold_force_n == pytest.approx(30.4)


def test_a_magnet_shares_its_points_between_two_parts():
    bench = Bench(hand("magnetic"), [plate(), plate()], [(0.0048 - 0.04, 0), (0.0452, 0)])
    bench.grip()
    assert sorted(bench.gripper.held) == bench.bodies
    assert bench.gripper.hold_force_n == pytest.approx(40, rel=1e-3)


def test_a_magnet_does_nothing_to_aluminium():
    bench = Bench(hand("magnetic"), [plate(material="aluminium")])
    bench.grip()
    assert (bench.gripper.held, bench.gripper.hold_force_n) == ((), 0)
    assert not bench.gripper.read().attached
    assert "not ferrous" in bench.gripper.why_not(bench.bodies[0])


@pytest.mark.parametrize(("degrees", "seated"), [(10, True), (25, False)])
def test_a_magnet_draws_a_slanted_part_flat(degrees, seated):
    bench = Bench(hand("magnetic"), [plate()])
    angle = math.radians(degrees)
    turn = Rotation.from_rotvec(angle * np.array([0.6, 0.8, 0]))
    top_m = np.array([0, 0, 0.015 * math.tan(angle) - 4e-4])
    bench.data.qpos[-7:-4] = top_m + turn.apply([0, 0, 0.005])
    bench.data.qpos[-4:] = np.roll((turn * Rotation.from_rotvec([np.pi, 0, 0])).as_quat(), 1)
    bench.gripper.drive(1)
    bench.run(0.4)
    face, part = bench.data.body("tool_face"), bench.data.body(bench.bodies[0])
    if seated:
        assert bench.gripper.hold_force_n == pytest.approx(40, rel=1e-3)
        assert face.xmat[2::3] @ part.xmat[2::3] == pytest.approx(-1, abs=1e-5)
        assert face.xmat[2::3] @ (part.xpos - face.xpos) == pytest.approx(0.005, abs=1e-4)
    else:
        assert bench.gripper.hold_force_n < 10


def test_the_pad_follows_the_square_of_the_voltage_the_gap_and_the_permittivity():
    bench = Bench(
        hand("electroadhesive", voltage_v=4000), [plate(material="glass", roughness_m=4e-5)]
    )
    field_v_m = 3.4 * 0.5 * 4000 / (100e-6 + 3.4 * (60e-6 + 40e-6))
    force_n = 8.854e-12 / 2 * field_v_m**2 * (7 - 1) / (7 + 1) * math.pi * 0.025**2
    assert_comes_off_at(bench, force_n * PULL, "pull-off", level=0.5)


def test_the_pad_keeps_its_charge_unless_it_is_released():
    bench = bench_of("electroadhesive")
    gripper = loaded(bench, 0.5 * PULL)
    gripper.drive(0)
    bench.run(1.5)
    assert gripper.hold_force_n == pytest.approx(PAD_N / math.e, rel=0.01)
    gripper.release()
    bench.run(0.12)
    assert (gripper.held, gripper.lost_by) == ((), None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("angle", [0.0, 0.9])
def test_it_slides_at_friction_times_force_in_any_direction(kind, angle):
    bench = bench_of(kind)
    shear = FRICTIONS[kind] * FORCES_N[kind] * np.array([np.cos(angle), np.sin(angle), 0, 0, 0, 0])
    assert loaded(bench, 0.98 * shear).slide_m < 1e-5
    assert bench.gripper.held
    assert loaded(bench, 1.02 * shear).slide_m > 0.01
    assert bench.gripper.lost_by == "shear"


def test_a_pull_takes_friction_away_and_a_twist_uses_it():
    bench, most_n = bench_of("suction"), FRICTIONS["suction"] * CUP_N / 2
    for shear in (np.array([most_n, 0, 0, 0, 0, 0]), np.array([0, 0, 0, 0, 0, 0.015 * most_n])):
        assert loaded(bench, CUP_N / 2 * PULL + 0.95 * shear).slide_m < 1e-5
        assert loaded(bench, CUP_N / 2 * PULL + 1.05 * shear).slide_m > 0.005


@pytest.mark.parametrize("kind", KINDS)
def test_it_peels_at_the_moment_that_tips_it_over_its_rim(kind):
    force_n = FORCES_N[kind]
    moment_nm = PEEL_ARMS_M[kind] * 0.55 * force_n
    wrench = np.array(
        [0, 0, 0.45 * force_n, moment_nm * math.sqrt(0.5), moment_nm * math.sqrt(0.5), 0]
    )
    assert_comes_off_at(bench_of(kind, 0.01), wrench, "peel")


@pytest.mark.parametrize("angle", [0.0, 2.0])
def test_the_cup_has_the_models_stiffness_however_it_is_turned_about_its_axis(angle):
    bench = bench_of("suction", 0.01)
    turn = np.kron(np.eye(2), Rotation.from_rotvec([0, 0, angle]).as_matrix())
    sizes = np.repeat([0.05, 0.001], 3)
    loaded(bench, np.zeros(6), duration_s=0.1)
    rest = place(bench)
    rest_turn = Rotation.from_quat(np.roll(rest[3:], -1))
    deflections = []
    for wrench in np.diag(sizes):
        loaded(bench, turn @ wrench, duration_s=0.4)
        turned = Rotation.from_quat(np.roll(place(bench)[3:], -1)) * rest_turn.inv()
        moved_m = place(bench)[:3] - turned.apply(rest[:3])
        deflections.append(turn.T @ np.concatenate([moved_m, turned.as_rotvec()]))
    measured = np.diag(sizes) @ np.linalg.inv(np.transpose(deflections))
    model = CupStiffness(**hand("suction").adhesion.stiffness.model_dump()).matrix()
    scale = np.sqrt(np.outer(np.diag(model), np.diag(model)))
    assert np.abs((measured - model) / scale).max() < 0.01


def test_a_part_hangs_from_a_tilted_cup_as_the_model_says_whichever_way_it_is_tilted():
    bench = Bench(hand("suction"), [plate(shape="cylinder", mass_kg=0.5, height_m=0.14)])
    spring = CupStiffness(**hand("suction").adhesion.stiffness.model_dump())
    down = np.array([0.8, 0, 0.6])
    poses = []
    for turn in Rotation.from_rotvec([[0, 0, 0], [0, 0, 0.8]]):
        hang(bench, 2, turn.apply(down))
        tilt = Rotation.from_quat(np.roll(place(bench)[3:], -1)) * Rotation.from_rotvec(
            [np.pi, 0, 0]
        )
        lip_m = place(bench)[:3] - tilt.apply([0, 0, 0.07])
        poses.append(turn.inv().apply([lip_m, tilt.as_rotvec()]))
    assert poses[1] == pytest.approx(poses[0], abs=1e-3)
    lip_m, tilt_rad = spring.rest_pose(0.5 * 9.81 * down, [0, 0, 0.07])
    assert tilt_rad[1] > 0.3
    assert poses[0][0] == pytest.approx(lip_m, abs=1e-3)
    assert poses[0][1] == pytest.approx(tilt_rad, abs=0.015)


@pytest.mark.parametrize(("mass_kg", "within_m"), [(0.01, 4e-3), (0.1, 5e-4), (2.0, 5e-4)])
def test_a_blown_off_part_falls_as_the_release_model_says(mass_kg, within_m):
    bench, cup = bench_of("suction", mass_kg), hand("suction").adhesion
    hang(bench, mass_kg)
    assert bench.gripper.read().force_n[2] == pytest.approx(9.81 * mass_kg, abs=0.4)
    start_m = place(bench)[2]
    assert start_m - 0.005 == pytest.approx(9.81 * mass_kg / 2000, abs=2e-4)
    bench.gripper.release()
    falls_m = []
    for _ in range(15):
        bench.run(0.01)
        falls_m.append(place(bench)[2] - start_m)
    held = HeldCup(cup.area_m2, cup.vacuum_pa, 2000, cup.damping_n_s_m)
    law = CupRelease(**cup.release.model_dump())
    assert np.abs(falls_m - law.fall_m(0.01 * np.arange(1, 16), mass_kg, held)).max() < within_m
    assert (bench.gripper.held, bench.gripper.lost_by) == ((), None)
    bench.run(0.1)
    assert bench.model.joint("gripper_face_z").stiffness[0] == 2000
    assert not bench.data.qfrc_applied.any()


def test_the_wrist_feels_the_weight_and_its_moment_on_a_tilted_tool():
    bench = Bench(hand("suction"), [plate(mass_kg=0.5, height_m=0.06)])
    hang(bench, 0.5, towards=(0.6, 0, 0.8))
    readings = [bench.gripper.read() for _ in range(200)]
    weight_n = 0.5 * bench.model.opt.gravity
    moment_nm = np.cross(bench.data.xipos[bench.bodies[0]], weight_n)
    assert np.mean([one.force_n for one in readings], axis=0) == pytest.approx(weight_n, abs=0.05)
    assert np.mean([one.torque_nm for one in readings], axis=0) == pytest.approx(
        moment_nm, abs=3e-3
    )
    assert np.std([one.force_n[0] for one in readings]) == pytest.approx(0.1, rel=0.25)


@pytest.mark.parametrize("level", [0.0, 1.0])
def test_the_load_on_a_part_is_the_press_and_a_fingertips_share_of_the_attraction(level):
    bench = Bench(hand("suction"), [plate()])
    bench.model.opt.gravity = (0, 0, -3)
    bench.grip(level)
    for share in np.linspace(0.02, 1, 50):
        bench.model.opt.gravity = (0, 0, -8 / 0.05 * share)
        bench.run(0.01)
    bench.run(0.2)
    gripper = bench.gripper
    assert gripper.press_n == pytest.approx(8, rel=0.01)
    assert gripper.read().force_n[2] == pytest.approx(-8, abs=0.4)
    assert gripper.peak_load_n[bench.bodies[0]] == pytest.approx(8 + level * CUP_N / 4, rel=0.05)


@pytest.mark.parametrize("mass_kg", [0.01, 2.0])
def test_an_arm_picks_a_sleeping_part_and_leaves_its_neighbour_asleep(mass_kg):
    robot = load_robot("suction", "floating")
    spec = scene.robot_spec(None, robot)
    scene.drive_robot(spec, HandSettings(), robot)
    spec.option.timestep = 0.002
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1], solref=[0.005, 1])
    for name, x in (("part", 0.0), ("neighbour", 0.2)):
        body = spec.worldbody.add_body(name=name, pos=[x, 0, 0.005])
        body.add_freejoint()
        box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": [0.04, 0.04, 0.005], "mass": mass_kg}
        body.add_geom(name=name, solref=[0.005, 1], **box)
    add_gripper(spec, robot)
    model = spec.compile()
    data = mujoco.MjData(model)
    part, neighbour = model.body("part").id, model.body("neighbour").id
    objects = dict.fromkeys((part, neighbour), plate(mass_kg=mass_kg))
    gripper = simulated_gripper(model, data, robot, objects, np.random.default_rng(0))

    def move(from_m, to_m):
        for share in np.sin(np.linspace(0, np.pi / 2, 60)) ** 2:
            data.ctrl[2] = 0.26 + from_m + share * (to_m - from_m)
            gripper.step(5)

    data.qpos[:6] = data.act[:] = data.ctrl[:] = 0, 0, 0.27, 0, np.pi / 2 - 0.07, 0
    data.qpos[0] = data.act[0] = data.ctrl[0] = -0.25 * 0.07
    move(0.01, 0.01)
    assert not data.body_awake[part]
    gripper.drive(1)
    move(0.01, -0.003)
    move(-0.003, 0.1)
    assert gripper.held == (part,)
    assert data.xpos[part, 2] > 0.07
    assert not data.body_awake[neighbour]
    move(0.1, 0.015)
    gripper.release()
    move(0.015, 0.015)
    assert data.xpos[part, 2] == pytest.approx(0.005, abs=1e-3)
    move(0.015, -0.003)
    assert gripper.press_n > 3
    assert not data.warning.number.any()
