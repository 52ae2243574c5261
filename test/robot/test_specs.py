import mujoco
import numpy as np
import pytest

import slip_control as sc
from slip_control.robot.robot import Robot, load_robot, reference_robot
from slip_control.robot.shadow.description import robot_urdf
from slip_control.sim.scene import robot_spec
from slip_control.sim.vendor_spec import urdf_spec
from support.hands import jaw_file


def test_the_two_files_make_the_robot_that_ros_is_given():
    ours, theirs = robot_spec().compile(), urdf_spec(robot_urdf(), visuals=False).compile()
    for name in ("body_pos", "body_quat", "body_mass", "jnt_range", "jnt_axis", "geom_size"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("arm", ["ur10", "floating"])
@pytest.mark.parametrize("hand", ["shadow", "parallel_jaw"])
def test_kinematics_agree_with_mujoco(hand, arm):
    robot = load_robot(hand, arm)
    model = robot_spec(robot=robot).compile()
    data, jacobian = mujoco.MjData(model), np.zeros((6, model.nv))
    data.qpos[:] = np.random.default_rng(0).uniform(robot.limits.lower, robot.limits.upper)
    mujoco.mj_forward(model, data)
    for pad in robot.hand.pads:
        chain, body = robot.chain("world", pad.link), data.body(pad.link)
        np.testing.assert_allclose(chain.pose(data.qpos)[:3, 3], body.xpos, atol=1e-7)
        mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], body.id)
        np.testing.assert_allclose(chain.jacobian(data.qpos, body.xpos), jacobian, atol=1e-7)


def test_the_jaws_pads_face_each_other():
    robot = load_robot("parallel_jaw")
    joints = robot.pose({"jaw_left_joint": 0.03})
    for pad in robot.hand.pads:
        pose = robot.chain(robot.hand.palm, pad.link).pose(joints)
        np.testing.assert_allclose(pose[:3, 3] - 0.04 * pose[:3, 1], [0, 0, 0.15], atol=1e-9)
        np.testing.assert_allclose(pose[:3, 0], [0, 0, 1], atol=1e-9)


def test_a_robot_is_rebuilt_from_plain_data_alone():
    robot = load_robot("parallel_jaw", "floating")
    stored = robot.as_dict()
    stored["hand"]["model"]["file"] = "/gone/jaw.urdf"
    again = Robot.from_dict(stored, "recording")
    assert (again.joints, again.mimics) == (robot.joints, robot.mimics)
    assert Robot.from_dict(reference_robot().as_dict(), "recording").is_reference
    with pytest.raises(sc.InputError, match="damaged"):
        Robot.from_dict(stored | {"urdf": "<robot"}, "recording")


def actuator(**fields):
    return lambda hand: hand["actuators"][0].update(fields)


def pad(**fields):
    return lambda hand: hand["pads"][1].update(fields)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (actuator(unit="inch"), r"my_jaw.yaml: actuators.0.unit: must be 'rad', .*not 'inch'"),
        (actuator(unit="rad"), r"actuators.0.unit: is rad, but jaw_left_joint is prismatic"),
        (actuator(open=55), r"actuators.0.open: is 55 in SI, but jaw_left_joint moves from 0 to"),
        (actuator(closed=0.055), "open and closed must differ"),
        (actuator(speed=1), "speed is over max_speed"),
        (actuator(stifness=1), r"actuators.0.stifness: is not a known field"),
        (actuator(joint="jaw"), "jaw is not among the joints"),
        (actuator(joint="jaw_right_joint"), "mimics another joint"),
        (pad(side="left"), "all press from one side"),
        (pad(name="left"), "pads: left is given twice"),
        (pad(actuator="motor"), "motor is not among the actuators"),
        (pad(link="tip"), "pads: tip is not a link of"),
        (lambda hand: hand.pop("palm"), "palm: is required"),
        (lambda hand: hand["joints"].pop(), "joints: must list the moving joints"),
        (lambda hand: hand.update(model={"file": "gone.urdf"}), "gone.urdf: no such file"),
        (lambda hand: hand.update(version=2), "version: is 2, .* upgrade"),
        (lambda hand: hand.update(format="slip_control.arm"), "another kind of file"),
    ],
)
def test_a_bad_hand_file_is_refused_with_the_field_and_the_cause(change, message, tmp_path):
    with pytest.raises(sc.InputError, match=message):
        sc.load_scenario(settings={"robot.hand": jaw_file(tmp_path, change)})


def test_each_hand_brings_its_own_grasp_unless_one_is_given():
    jaw = sc.load_scenario(settings={"robot.hand": "parallel_jaw"})
    assert jaw.grasp.posture_rad == {"jaw_left_joint": 0.05}
    assert jaw.with_settings({"robot.hand": "shadow"}) == sc.load_scenario()
    own = {"grasp.posture_rad.jaw_left_joint": 0.04, "robot.hand": "parallel_jaw"}
    assert sc.load_scenario(settings=own).home()[-2:].tolist() == [0.04, 0.04]
    with pytest.raises(sc.InputError, match=r"grasp\.posture_rad: rh_FFJ2 is not a joint"):
        jaw.with_settings({"grasp.posture_rad.rh_FFJ2": 0.1})


def test_a_scenario_finds_its_hand_beside_itself(tmp_path):
    jaw_file(tmp_path, lambda hand: None)
    (tmp_path / "mine.yaml").write_text("robot: {hand: my_jaw.yaml, arm: floating}")
    assert sc.load_scenario(tmp_path / "mine.yaml").robot.load().title == (
        "floating mount + parallel jaw"
    )
