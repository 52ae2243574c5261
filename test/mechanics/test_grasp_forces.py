import mujoco
import numpy as np
import pytest
from scipy.optimize import linprog

from slip_control.mechanics.grasp import (
    Contacts,
    ForceLimits,
    HandLimits,
    gentlest_forces,
    largest_load,
    shadow_hand,
    weight,
)
from slip_control.mechanics.grasp.hand import J1_PRELOAD_NM, contact_jacobians
from slip_control.robot.hand_spec import load_hand
from slip_control.robot.kinematics import chain
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.description import BIOTAC_LINKS
from slip_control.robot.shadow.joints import J2
from slip_control.sim import scene

PINCH = Contacts([[0.03, 0, 0], [-0.03, 0, 0]], [[-1, 0, 0], [1, 0, 0]], 0.5, torsion_m=0.002)
DOWN = [0, 0, -1]


@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 8])
def test_a_pinch_needs_the_weight_over_twice_the_friction_in_any_direction(angle):
    found = gentlest_forces(PINCH, weight(0.2, [0, np.sin(angle), -np.cos(angle)]))
    assert found.normal_n == pytest.approx([0.2 * 9.81] * 2, rel=1e-5)


def test_twist_and_weight_share_a_soft_finger():
    found = gentlest_forces(PINCH, [0, 0, -3, 0.016, 0, 0])
    assert found.normal_n == pytest.approx([5, 5], rel=1e-5)  # The hypotenuse of 3 and 4.
    assert found.torsion_nm == pytest.approx([0.008, -0.008], rel=1e-4)


def test_the_crush_force_bounds_the_load():
    limits = ForceLimits(max_normal_n=[6, 40])
    most = largest_load(PINCH, DOWN, limits)
    assert (most.load, most.limited_by) == (pytest.approx(6), ("contact 0",))
    assert largest_load(PINCH, DOWN, limits, besides=[0, 0, -2]).load == pytest.approx(4)
    assert largest_load(PINCH, DOWN, ForceLimits(total_normal_n=3)).load == pytest.approx(1.5)
    assert not gentlest_forces(PINCH, [0, 0, -6.1], limits).feasible
    assert largest_load(PINCH, DOWN).load == np.inf


def test_a_joint_bounds_the_load():
    jacobians = np.zeros((2, 6, 1))
    jacobians[0, 0] = -0.05
    most = largest_load(PINCH, DOWN, ForceLimits(hand=HandLimits.uncoupled(jacobians, [0.4])))
    assert (most.load, most.limited_by) == (pytest.approx(8), ("joint 0",))
    assert most.joint_torques_nm == pytest.approx([0.4])


@pytest.mark.parametrize("count", [0, 1, 2])
def test_what_cannot_be_held_is_said(count):
    smooth = Contacts(PINCH.positions[:count], PINCH.normals[:count], 0)
    assert largest_load(smooth, DOWN, ForceLimits(10)).load == 0
    assert not gentlest_forces(smooth, DOWN).feasible


@pytest.mark.parametrize("seed", range(5))
def test_fine_pyramids_give_the_same_least_sum(seed):
    rng = np.random.default_rng(seed)
    corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) + rng.normal(
        0, 0.2, (4, 3)
    )
    contacts, load = Contacts(0.02 * corners, -corners, 0.6), rng.normal(0, np.repeat([2, 0.03], 3))
    edges = contacts.edge_wrenches(128)
    found = gentlest_forces(contacts, load, objective="sum")
    least = linprog(np.ones(len(edges)), A_eq=edges.T, b_eq=-load).fun
    assert found.normal_n.sum() == pytest.approx(least, rel=2e-3)
    torque = np.cross(contacts.positions, found.forces_n).sum(axis=0)
    assert [*found.forces_n.sum(axis=0), *torque] == pytest.approx(-load, abs=1e-6)
    assert gentlest_forces(contacts, load).normal_n.max() <= found.normal_n.max() + 1e-3


def test_the_jacobians_are_mujocos():
    model = scene.robot_spec().compile()
    data, expected = mujoco.MjData(model), np.zeros((5, 6, 30))
    data.qpos[:] = joints = np.random.default_rng(0).uniform(-1, 1, 30)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    points = np.array([data.body(link).xpos + 0.01 for link in BIOTAC_LINKS])
    for rows, point, link in zip(expected, points, BIOTAC_LINKS, strict=True):
        mujoco.mj_jac(model, data, rows[:3], rows[3:], point, model.body(link).id)
    palm = data.body("rh_palm")
    axes = palm.xmat.reshape(3, 3)
    found = contact_jacobians(joints, (points - palm.xpos) @ axes, BIOTAC_LINKS)
    assert np.kron(np.eye(2), axes) @ found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("coupling", "j2_rad", "most_n", "limit"),
    [
        ("j2_first", 0.5, 0.15 / 0.025, "rh_FFJ1 coupling"),
        ("even", 0.0, 2 / 0.09, "rh_FFJ3"),
    ],
)
def test_how_hard_one_finger_can_press(coupling, j2_rad, most_n, limit):
    """The pad is 20 mm from J1, which is 25 mm from J2, which is 45 mm from J3."""
    joints = GraspSettings().home()
    joints[J2[0]] = j2_rad
    pose = chain("rh_palm", BIOTAC_LINKS[0]).pose(joints)
    pad = Contacts(pose[:3, 3], -pose[:3, 1], 0, centre=pose[:3, 3])
    hand = shadow_hand(joints, pad, BIOTAC_LINKS[:1], coupling=coupling)
    most = largest_load(pad, pose[:3, 1], ForceLimits(hand=hand))
    assert (most.load, most.limited_by) == (pytest.approx(most_n, rel=1e-4), (limit,))
    assert load_hand().simulation.return_torque_nm == J1_PRELOAD_NM
