"""The xacro arguments and the launch helpers of the real robot. Nothing here opens a connection."""

import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np
import pytest
import xacro
import yaml

from slip_control.errors import InputError
from slip_control.resources import resource
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.description import BIOTAC_LINKS, robot_urdf
from slip_control.robot.shadow.joints import ARM_JOINTS, HAND_JOINTS, JOINTS
from slip_control.ros.launching import ur10
from slip_control.ros.moveit.parameters import robot_srdf
from support.mock_stack import need_packages

TOPIC = "joint_state_topic_hardware_interface/JointStateTopicSystem"
LOOPBACK = "127.0.0.1"


def systems(urdf):
    return {
        system.findtext("hardware/plugin"): tuple(
            each.get("name") for each in system.findall("joint")
        )
        for system in ET.fromstring(urdf).findall("ros2_control")
    }


def places(urdf, links, base):
    """Where the links are at home, as poses in the frame of `base`."""
    root = ET.fromstring(urdf)
    for link in root.findall("link"):
        for shape in link.findall("visual") + link.findall("collision"):
            link.remove(shape)
    ET.SubElement(ET.SubElement(root, "mujoco"), "compiler", fusestatic="false")
    model = mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
    data = mujoco.MjData(model)
    for name, angle in zip(JOINTS, GraspSettings().home(), strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    origin = data.body(base)
    return np.array(
        [(data.body(link).xpos - origin.xpos) @ origin.xmat.reshape(3, 3) for link in links]
    )


def test_a_mock_arm_leaves_the_hand_on_its_topics():
    found = systems(robot_urdf(backend="real", arm="mock"))
    assert found == {"mock_components/GenericSystem": ARM_JOINTS, TOPIC: HAND_JOINTS}


def test_a_topic_arm_joins_the_hand():
    assert systems(robot_urdf(backend="real", arm="topic")) == {TOPIC: JOINTS}


def test_a_left_hand_is_the_mirror_image_under_the_same_names():
    right, left = (
        places(robot_urdf(hand_side=side), BIOTAC_LINKS, "rh_forearm") for side in ("right", "left")
    )
    np.testing.assert_allclose(left, right * [-1, 1, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"backend": "real"}, "needs robot_ip"),
        ({"backend": "real", "robot_ip": LOOPBACK}, "calibration_file"),
        ({"backend": "real", "arm": "ur5"}, "ur10, mock or topic"),
        ({"hand_side": "both"}, "right or left"),
    ],
)
def test_the_xacro_refuses_bad_arguments(arguments, said):
    with pytest.raises(xacro.XacroException, match=said):
        robot_urdf(**arguments)


def test_the_vendor_arm_matches_ours_and_the_srdf():
    need_packages("ur_robot_driver", "ur_description", "ur_client_library", "ur_controllers")
    from ament_index_python import get_package_share_directory

    nominal = Path(
        get_package_share_directory("ur_description"), "config/ur10/default_kinematics.yaml"
    )
    urdf = robot_urdf(backend="real", **ur10.xacro_arguments(LOOPBACK, nominal))
    assert systems(urdf) == {
        "ur_robot_driver/URPositionHardwareInterface": ARM_JOINTS,
        TOPIC: HAND_JOINTS,
    }
    root = ET.fromstring(urdf)
    given = {each.get("name"): each.text for each in root.findall("ros2_control/hardware/param")}
    assert given["robot_ip"] == LOOPBACK
    assert given["kinematics/hash"] == yaml.safe_load(nominal.read_text())["kinematics"]["hash"]
    for name in ("script_filename", "input_recipe_filename", "output_recipe_filename"):
        assert Path(given[name]).is_file()
    links = ("tool0", *BIOTAC_LINKS)
    np.testing.assert_allclose(
        places(urdf, links, "world"), places(robot_urdf(), links, "world"), atol=1e-6
    )
    named = {
        pair.get(key)
        for pair in ET.fromstring(robot_srdf()).findall("disable_collisions")
        for key in ("link1", "link2")
    }
    assert named == {link.get("name") for link in root.findall("link[collision]")}


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [("name\n ur_type\n rw_rate:=0", True), ("name ur_type:=ur5", True), ("name robot_ip", False)],
)
def test_either_form_of_the_drivers_macro_is_recognised(parameters, expected):
    macro = f'<xacro:macro name="ur_ros2_control" params="{parameters}"><!-- ur_type -->'
    assert ur10.takes_ur_type(macro) is expected


@pytest.mark.parametrize("address", ["", "127.0.0.1:30001", "127.0"])
def test_there_is_no_default_address(address):
    with pytest.raises(InputError, match="robot_ip"):
        ur10.xacro_arguments(address, "calibration.yaml")
    with pytest.raises(InputError, match="robot_ip"):
        ur10.actions(address)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "no such file"),
        ("a: [", "not a UR calibration"),
        ("- 1", "not a UR calibration"),
        ("kinematics: {shoulder: {}}", "kinematics.upper_arm: is missing"),
    ],
)
def test_a_bad_calibration_file_says_how_to_make_one(tmp_path, content, said):
    path = tmp_path / "calibration.yaml"
    if content:
        path.write_text(content)
    with pytest.raises(InputError, match=f"{said}.*ur_calibration"):
        ur10.xacro_arguments(LOOPBACK, path)


def test_a_missing_driver_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    path = tmp_path / "calibration.yaml"
    keys = ("shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3", "hash")
    path.write_text(yaml.safe_dump({"kinematics": dict.fromkeys(keys, 0)}))
    with pytest.raises(InputError, match="ros-jazzy-ur-robot-driver"):
        ur10.xacro_arguments(LOOPBACK, path)


def test_the_stopper_spares_every_controller_but_the_arms():
    usual, real = (
        yaml.safe_load(resource("config", name).read_text())["/**/controller_manager"][
            "ros__parameters"
        ]
        for name in ("controllers.yaml", "controllers_real.yaml")
    )
    controllers = {name for name, value in (usual | real).items() if isinstance(value, dict)}
    assert controllers - set(ur10.CONSISTENT_CONTROLLERS) == {"arm_controller"}
    assert controllers - set(usual) == set(ur10.CONTROLLERS)
    assert real["update_rate"] == 125
