"""What a cell sees of a scene, and the grasps that it offers."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.grasping.spheres import hand_geoms
from slip_control.handling.picking import Cell
from slip_control.handling.picking.antipodal import close_on, pinches_of
from slip_control.handling.picking.candidates import _through_the_ranking
from slip_control.handling.picking.height_map import CELL_M, HeightMap
from slip_control.handling.picking.surface import surface_of
from slip_control.handling.picking.view import look
from slip_control.handling.scenes import load_cell_scenario, load_parts, scene_camera
from slip_control.sim.shape import primitive


def cell_of(texts, *settings, seed=0, places=None):
    scenario = load_cell_scenario(settings)
    poses = None if places is None else np.array([[*place, 1, 0, 0, 0] for place in places], float)
    return Cell(scenario, load_parts(texts, scenario), seed, poses=poses)


def test_spheres_clear_the_map_just_when_no_cell_is_in_or_over_them():
    rng = np.random.default_rng(0)
    heights = HeightMap(rng.uniform(0, 0.05, (41, 31)) * (rng.random((41, 31)) < 0.02))
    turns = Rotation.from_quat(rng.normal(size=(300, 4))).as_matrix()
    places = rng.uniform((-0.06, -0.05, 0), (0.06, 0.05, 0.07), (300, 3))
    spheres = np.array([[[0.01, 0, 0, 0.004], [0, -0.01, 0.005, 0.009]]])
    cells = (np.indices((41, 31)).reshape(2, -1).T - (20, 15)) * CELL_M
    expected = []
    for turn, place in zip(turns, places, strict=True):
        centres, radii = spheres[0, :, :3] @ turn.T + place, spheres[0, :, 3:]
        inside = radii**2 - ((cells - centres[:, None, :2]) ** 2).sum(axis=2)
        underside = centres[:, 2:] - np.sqrt(np.maximum(inside, 0))
        dips = (inside > 0) & (underside < heights.heights_m.ravel())
        expected.append(not dips.any() and (centres[:, 2:] >= radii).all())
    assert 50 < sum(expected) < 250
    assert heights.clears(turns, places, spheres, np.zeros(300)).tolist() == expected


def test_a_box_is_pinched_across_its_faces_and_best_at_its_middle():
    size_m = np.array([0.03, 0.05, 0.08])
    pinches = pinches_of(primitive("box", size_m))
    assert np.abs(pinches.axes).max(axis=1) == pytest.approx(1)
    assert pinches.widths_m == pytest.approx(np.abs(pinches.axes) @ size_m)
    assert set(np.abs(pinches.axes).argmax(axis=1)) == {0, 1, 2}
    assert np.linalg.norm(pinches.centres[0]) < 0.003


def test_domes_meet_a_ball_where_geometry_says():
    points = surface_of(primitive("sphere", np.full(3, 0.06))).points
    domes = np.array([[[0, -0.06, 0, 0.01], [0.024, 0.06, 0, 0.01], [0.05, 0.06, 0, 0.01]]])
    met = close_on(points, np.eye(3)[None], np.zeros((1, 3)), domes, np.array([-1, 1, 1]))[0]
    assert met[:, 3] == pytest.approx([0.02, 0.06 - 0.032, np.inf], abs=5e-4)
    assert met[:2, :3] == pytest.approx(np.array([[0, -1, 0], [0.6, 0.8, 0]]), abs=0.2)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 8, 13, 40])
def test_a_parts_grasps_come_best_first_and_then_from_all_over_its_ranking(count):
    order = _through_the_ranking(list(range(count)))
    assert sorted(order) == list(range(count))
    assert order[:2] == [0, count // 2][:count]


def test_a_look_tells_what_is_covered_and_errs_as_much_as_it_is_set_to():
    scenario = load_cell_scenario(["pick.pose_error_m=0.002", "camera.height_m=2"])
    parts = load_parts(["box:120,80,20mm", "box:60,100,10mm", "box:20,20,10mm"], scenario)
    poses = dict(enumerate(np.array([[0, 0, 0.02], [0.03, 0, 0.035], [-0.03, 0, 0.005]])))
    poses = {index: np.array([*place, 1, 0, 0, 0]) for index, place in poses.items()}
    camera, rng = scene_camera(scenario.camera, scenario.scene), np.random.default_rng(0)
    views = [look(parts, poses, scenario.scene, camera, scenario.pick, rng) for _ in range(25)]
    under, over = views[0].parts  # The third is hidden.
    assert (under.covered, under.visible) == pytest.approx((0.5, 0.5), abs=0.13)
    assert (over.covered, over.visible) == (0, 1)
    probes = np.array([[-0.03, 0], [0.03, 0], [0.1, 0.1], [0.204, 0]])
    assert views[0].heights.at(probes) == pytest.approx([0.03, 0.04, 0, 0.12])
    errors_m = [one.centre_m - poses[one.index][:3] for view in views for one in view.parts]
    assert np.std(errors_m) == pytest.approx(0.002, rel=0.3)


@pytest.mark.parametrize("hand", ["parallel_jaw", "suction"])
def test_mujoco_finds_the_tool_where_it_is_offered_and_clear_of_everything(hand):
    exact = "pick.pose_error_m=0", "pick.pose_error_deg=0", "scene.size_m=[0.25, 0.2, 0.12]"
    cell = cell_of(["generated:0-5"], f"robot.hand={hand}", *exact)
    world, offer = cell.world, cell.offer()
    model, data, robot = world.model, world.data, world.robot
    assert len({candidate.part for candidate in offer.candidates}) > 1
    assert offer.table().shape == (len(offer.candidates), len(cell.features))
    face = model.body(robot.hand.adhesion.link).id if robot.hand.adhesion else -1
    tool = [geom for geom in hand_geoms(model, robot) if model.geom_bodyid[geom] != face]
    bodies = [*world.bodies.ids, model.body("container").id]
    others = np.flatnonzero(np.isin(model.geom_bodyid, bodies))
    for candidate in offer.candidates:
        data.qpos[: len(robot.joints)] = robot.pose(candidate.posture)
        data.qpos[robot.arm_joints] = candidate.joints
        mujoco.mj_kinematics(model, data)
        palm = data.body(robot.hand.palm)
        place_m = palm.xpos - cell.scenario.pick.container_m
        assert place_m == pytest.approx(candidate.palm[:3, 3], abs=1e-4)
        assert palm.xmat.reshape(3, 3) == pytest.approx(candidate.palm[:3, :3], abs=1e-3)
        gaps_m = [
            mujoco.mj_geomDistance(model, data, a, b, 0.002, None) for a in tool for b in others
        ]
        assert min(gaps_m) > -0.001


@pytest.mark.parametrize(
    ("part", "hand", "cause"),
    [
        ("box:130,130,130mm", "parallel_jaw", "nowhere under 130 mm wide"),
        ("box:50,50,50mm=5", "parallel_jaw", "bears its 5000 g within 15 N"),
        ("box:150,150,10mm", "parallel_jaw", "as it lies"),
        ("box:20,20,20mm", "suction", "too small"),
        ("box:60,60,60mm=5", "suction", "too heavy"),
        ("box:60,60,20mm", "magnetic", "ferrous"),
    ],
)
def test_a_part_that_the_gripper_cannot_take_is_left_with_the_cause(part, hand, cause):
    height_m = float(part.partition("mm")[0].rpartition(",")[2]) / 1000
    cell = cell_of([part], f"robot.hand={hand}", places=[(0, 0, height_m / 2)])
    assert not cell.offer().candidates
    assert cause in cell.why_left()[0]


def test_a_part_in_a_corner_is_out_of_the_jaws_reach():
    cell = cell_of(["box:40,40,30mm"], places=[(0.179, 0.129, 0.015)])
    assert "collide" in cell.why_left()[0]


def test_the_waiting_hand_leaves_a_tall_part_standing():
    cell = cell_of(["box:60,60,290mm"], "robot.hand=suction", places=[(0.03, 0, 0.145)])
    assert cell.world.centres_m()[0] == pytest.approx([0.03, 0, 0.145], abs=1e-3)


def test_a_container_out_of_the_arms_reach_is_refused():
    with pytest.raises(InputError, match=r"pick\.container_m.*cannot point its tool down"):
        cell_of(["box:40,40,30mm"], "pick.container_m=[1.9, 0, 0]")
