"""The SRDF and the planning scene, checked with MuJoCo's distances between the URDF's shapes."""

import xml.etree.ElementTree as ET
from itertools import combinations

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from slip_control.robot.arm_spec import load_arm
from slip_control.robot.kinematics import chain
from slip_control.robot.shadow.description import PALM_LINK, joint_limits, robot_urdf
from slip_control.robot.shadow.joints import ARM, ARM_JOINTS, J2, JOINT_INDEX
from slip_control.ros.moveit import scene as moveit_scene
from slip_control.ros.moveit.parameters import GROUP, robot_srdf
from slip_control.sim.arm_planner import straight_move
from slip_control.sim.scene import build_model, robot_spec
from slip_control.trials.scenario import load_scenario, shipped_scenarios
from slip_control.trials.task import APPROACH_CLEARANCE_M, SHAKE_M, TaskError

URDF, SRDF = ET.fromstring(robot_urdf()), ET.fromstring(robot_srdf())
SOLID_LINKS = [link.get("name") for link in URDF.findall("link[collision]")]
PARENT = {
    joint.find("child").get("link"): joint.find("parent").get("link")
    for joint in URDF.findall("joint")
}
DISABLED = {
    frozenset((pair.get("link1"), pair.get("link2"))) for pair in SRDF.findall("disable_collisions")
}


class Checker:
    """Checks the pairs that MoveIt checks."""

    def __init__(self, scenario, *, held, may_touch=True):
        spec = robot_spec()
        solids = [(spec.worldbody, solid) for solid in moveit_scene.furniture(scenario)]
        if held:
            solids.append((spec.body(PALM_LINK), moveit_scene.held_container(scenario)))
        else:
            solids.append((spec.worldbody, moveit_scene.standing_container(scenario)))
        for body, solid in solids:
            size = solid.size
            body.add_geom(
                name=solid.name,
                type=mujoco.mjtGeom.mjGEOM_BOX if solid.is_box else mujoco.mjtGeom.mjGEOM_CYLINDER,
                size=np.divide(size, 2) if solid.is_box else [size[1], size[0] / 2, 0],
                pos=solid.pose[:3, 3],
                quat=np.roll(Rotation.from_matrix(solid.pose[:3, :3]).as_quat(), 1),
            )
        self.model = model = spec.compile()
        self.data = mujoco.MjData(model)
        self.names = names = [
            model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
            for geom in range(model.ngeom)
        ]
        allowed = set(DISABLED)
        if may_touch:
            allowed |= {
                frozenset((link, moveit_scene.CONTAINER)) for link in moveit_scene.TOUCH_LINKS
            }
        moves = model.body_weldid[model.geom_bodyid] > 0
        self.pairs = [
            (a, b)
            for a, b in combinations(range(model.ngeom), 2)
            if (moves[a] or moves[b])
            and names[a] != names[b]
            and {names[a], names[b]} not in allowed
        ]

    def collisions(self, joints):
        self.data.qpos[:] = joints
        mujoco.mj_kinematics(self.model, self.data)
        return {
            (self.names[a], self.names[b])
            for a, b in self.pairs
            if mujoco.mj_geomDistance(self.model, self.data, a, b, 0.01, None) < 0.002
        }

    def follow(self, scenario, joints, up_m, left_m=0.0):
        """The joints at the end of a straight move, and everything that it comes too near."""
        centre = scenario.lab.object_centre(scenario.object.height_m) + np.array([0, left_m, up_m])
        joints, found = joints.copy(), set()
        for waypoint in straight_move(joints, scenario.grasp.palm_pose(centre), 1.0).waypoints:
            joints[ARM] = waypoint
            found |= self.collisions(joints)
        return joints, found


def test_the_srdf_names_the_robot_and_its_links():
    assert SRDF.get("name") == URDF.get("name")
    assert set().union(*DISABLED) <= set(SOLID_LINKS)
    assert set(moveit_scene.TOUCH_LINKS) <= set(SOLID_LINKS)


def test_the_group_is_the_six_arm_joints_and_home_is_ours():
    ends = SRDF.find(f"group[@name='{GROUP}']/chain")
    link, joints = ends.get("tip_link"), []
    while link != ends.get("base_link"):
        joint = URDF.find(f"joint/child[@link='{link}']/..")
        joints += [joint.get("name")] if joint.get("type") != "fixed" else []
        link = PARENT[link]
    assert tuple(reversed(joints)) == ARM_JOINTS
    home = {each.get("name"): float(each.get("value")) for each in SRDF.find("group_state")}
    assert home == dict(zip(ARM_JOINTS, load_arm().home, strict=True))


def test_only_neighbours_and_pairs_within_the_hand_go_unchecked():
    expected = {
        frozenset(pair)
        for pair in combinations(SOLID_LINKS, 2)
        if all(name.startswith("rh_") for name in pair)
    }
    for link in SOLID_LINKS:
        above = PARENT[link]
        while above in PARENT and above not in SOLID_LINKS:
            above = PARENT[above]
        if above in SOLID_LINKS:
            expected.add(frozenset((link, above)))
    assert expected == DISABLED


@pytest.mark.parametrize("name", shipped_scenarios())
def test_every_move_of_the_task_clears_everything_by_2_mm(name):
    scenario = load_scenario(name)
    above_m, lift_m = scenario.object.height_m / 2 + APPROACH_CLEARANCE_M, scenario.lab.lift_m
    free = Checker(scenario, held=False, may_touch=False)
    joints = scenario.grasp.home()
    for up_m in (above_m, 0.0):
        joints, found = free.follow(scenario, joints, up_m)
        assert found == set()
    joints[J2] += 0.2
    holding = Checker(scenario, held=True)
    for place in ((lift_m + SHAKE_M, 0), (lift_m, 0), (lift_m, SHAKE_M), (lift_m, 0), (0, 0)):
        joints, found = holding.follow(scenario, joints, *place)
        assert found == set()


def test_lifting_too_far_or_setting_down_too_low_collides():
    scenario = load_scenario()
    checker = Checker(scenario, held=True)
    lifted, _ = checker.follow(scenario, scenario.grasp.home(), scenario.lab.lift_m)
    assert ("funnel", "container") in checker.follow(scenario, lifted, 0.35)[1]
    assert ("stand", "container") in checker.follow(scenario, lifted, -0.02)[1]


def test_the_held_container_is_the_standing_one_less_its_foot():
    scenario = load_scenario("bottle")
    standing = moveit_scene.standing_container(scenario)
    palm = scenario.grasp.palm_pose(standing.pose[:3, 3])
    joints = scenario.grasp.home()
    joints[ARM] = straight_move(joints, palm, 1.0).waypoints[-1]
    held = moveit_scene.held_container(scenario).moved(chain("world", PALM_LINK).pose(joints))
    rims = [each.pose @ [0, 0, each.size[0] / 2, 1] for each in (held, standing)]
    np.testing.assert_allclose(*rims, atol=1e-5)
    np.testing.assert_allclose(held.pose[:3, :3], np.eye(3), atol=1e-5)


def test_the_furniture_stands_where_the_simulator_draws_it():
    scenario = load_scenario("bottle", ["lab.stand_y_m=0.2"])
    model = build_model(scenario.object, scenario.hand, scenario.lab, visuals=True)
    drawn = model.geom_pos[model.geom_bodyid == 0]
    for solid in moveit_scene.furniture(scenario):
        slack_m = {"funnel": 0.03, "bracket": 0.011}.get(solid.name, 1e-9)  # Boxed in loosely.
        assert np.linalg.norm(drawn - solid.pose[:3, 3], axis=1).min() < slack_m, solid.name


def test_a_finger_past_its_limit_or_unknown_is_brought_within_limits():
    scenario, limits = load_scenario(), joint_limits()
    joints = scenario.grasp.home()
    low, high, unknown = (JOINT_INDEX[name] for name in ("rh_FFJ1", "rh_THJ4", "rh_MFJ2"))
    joints[[low, high, unknown]] = limits.lower[low] - 0.02, limits.upper[high] + 0.02, np.nan
    fit = moveit_scene.plannable(joints, scenario)
    assert ((limits.lower <= fit) & (fit <= limits.upper)).all()
    assert (fit[ARM] == joints[ARM]).all()
    assert np.isnan(joints[unknown])


def test_an_unknown_arm_is_not_guessed():
    joints = load_scenario().grasp.home()
    joints[2] = np.nan
    with pytest.raises(TaskError, match="unknown"):
        moveit_scene.plannable(joints, load_scenario())
