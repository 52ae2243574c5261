import mujoco
import numpy as np
import pytest

from slip_control.robot.kinematics import chain, pad_centres
from slip_control.robot.shadow.description import BIOTAC_LINKS, PALM_LINK, joint_limits
from slip_control.robot.shadow.joints import JOINT_INDEX, JOINTS
from slip_control.sim.scene import robot_spec

# a, d and alpha of the UR10 (CB3), as Universal Robots publishes them.
DH = [
    (0, 0.1273, np.pi / 2),
    (-0.612, 0, 0),
    (-0.5723, 0, 0),
    (0, 0.163941, np.pi / 2),
    (0, 0.1157, -np.pi / 2),
    (0, 0.0922, 0),
]


def dh_pose(angles):
    pose = np.eye(4)
    for theta, (a, d, alpha) in zip(angles, DH, strict=True):
        ct, st, ca, sa = np.cos(theta), np.sin(theta), np.cos(alpha), np.sin(alpha)
        pose = pose @ [
            [ct, -st * ca, st * sa, a * ct],
            [st, ct * ca, -ct * sa, a * st],
            [0, sa, ca, d],
            [0, 0, 0, 1],
        ]
    return pose


def pose_in(data, frame, body):
    turn, other = data.body(frame).xmat.reshape(3, 3).T, data.body(body)
    shift = turn @ (other.xpos - data.body(frame).xpos)
    return np.block([[turn @ other.xmat.reshape(3, 3), shift[:, None]], [0, 0, 0, 1]])


@pytest.fixture(scope="module")
def posed():
    model, limits, poses = robot_spec().compile(), joint_limits(), []
    for joints in np.random.default_rng(0).uniform(limits.lower, limits.upper, (20, len(JOINTS))):
        data = mujoco.MjData(model)
        data.qpos[:] = joints
        mujoco.mj_kinematics(model, data)
        poses.append((joints, data))
    return poses


def test_the_arm_follows_the_published_dh_parameters(posed):
    for joints, data in posed:
        expected = dh_pose(joints[:6])
        np.testing.assert_allclose(pose_in(data, "base", "tool0"), expected, atol=1e-7)
        np.testing.assert_allclose(
            chain("base_link_inertia", "tool0").pose(joints), expected, atol=1e-7
        )


def test_the_pads_are_where_mujoco_puts_them(posed):
    for joints, data in posed:
        expected = [pose_in(data, PALM_LINK, link)[:3, 3] for link in BIOTAC_LINKS]
        np.testing.assert_allclose(pad_centres(joints), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("joint", "degrees", "effort_nm", "speed_rad_s"),
    [
        ("rh_FFJ4", (-20, 20), 2, 2),
        ("rh_MFJ3", (-15, 90), 2, 2),
        ("rh_RFJ2", (0, 90), 2, 2),
        ("rh_LFJ1", (0, 90), 2, 2),
        ("rh_LFJ5", (0, 45), 2, 2),
        ("rh_THJ5", (-60, 60), 5, 4),
        ("rh_THJ4", (0, 70), 3, 4),
        ("rh_THJ3", (-12, 12), 2, 4),
        ("rh_THJ2", (-40, 40), 2, 2),
        ("rh_THJ1", (-15, 90), 1, 4),
        ("rh_WRJ2", (-30, 10), 10, 2),
        ("rh_WRJ1", (-40, 28), 30, 2),
    ],
)
def test_the_hand_has_its_makers_limits(joint, degrees, effort_nm, speed_rad_s):
    limits, index = joint_limits(), JOINT_INDEX[joint]
    assert np.degrees([limits.lower[index], limits.upper[index]]) == pytest.approx(degrees)
    assert (limits.effort[index], limits.velocity[index]) == (effort_nm, speed_rad_s)
