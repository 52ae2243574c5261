import re
import xml.etree.ElementTree as ET

import mujoco
import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.robot.kinematics import chain
from slip_control.robot.shadow.description import BIOTAC_LINKS, PALM_LINK, robot_urdf
from slip_control.robot.shadow.joints import JOINTS
from slip_control.sim import scene
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial
from support.seeds import SEED

pytestmark = pytest.mark.seeded


def half(hand):
    """Our arm or our hand as another maker might write it: other names, in another order."""
    root = ET.fromstring(robot_urdf())
    for part in list(root):
        child = part.find("child")
        name = part.get("name") if child is None else child.get("link")
        mount = child is not None and name == "rh_forearm"
        if part.tag != "material" and (name.startswith("rh_") != hand or mount or "biotac" in name):
            root.remove(part)
    root[:] = root.findall("material") + [p for p in reversed(root) if p.tag != "material"]
    text = ET.tostring(root, "unicode")
    return re.sub(r'(<(?:link|joint) name|link)="(rh_)?', r'\1="acme_', text)


def pads(scenario):
    model = scene.build_model(scenario.object, scenario.hand, scenario.lab)
    data = mujoco.MjData(model)
    data.qpos[: len(JOINTS)] = scenario.grasp.home()
    mujoco.mj_kinematics(model, data)
    return np.array([data.body(link).xpos for link in BIOTAC_LINKS])


@pytest.mark.parametrize("text", [half(hand=False), half(hand=True), robot_urdf()], ids="ahw")
def test_an_arm_a_hand_or_both_are_completed_to_the_same_robot(tmp_path, text):
    (tmp_path / "acme.urdf").write_text(text, encoding="utf-8-sig")
    (tmp_path / "mine.yaml").write_text("lab: {robot: acme.urdf}")
    assert pads(load_scenario(tmp_path / "mine.yaml")) == pytest.approx(pads(load_scenario()))


def test_a_xacro_with_packages_arguments_and_meshes_reaches_the_object(tmp_path):
    trimesh = pytest.importorskip("trimesh")
    package = tmp_path / "checkout"
    (package / "urdf").mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>acme_arm</name></package>")
    trimesh.creation.box([100, 100, 20]).export(package / "foot.stl")
    mesh = '<mesh filename="package://acme_arm/foot.stl" scale="0.001 0.001 0.001"/>'
    arm = half(hand=False).replace("0 0 0.1273", "0 0 $(arg rise)")
    foot = f'<link name="acme_base"><collision><geometry>{mesh}</geometry></collision></link>'
    (package / "urdf" / "parts.xacro").write_text(arm.replace('<link name="acme_base" />', foot))
    (package / "urdf" / "arm.xacro").write_text(
        '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="acme">'
        '<xacro:include filename="$(find acme_arm)/urdf/parts.xacro"/></robot>'
    )
    robot = f"lab.robot={package / 'urdf' / 'arm.xacro'}"
    with pytest.raises(InputError, match=r"rise.*lab.robot_arguments"):
        load_scenario(overrides=[robot])
    scenario = load_scenario(overrides=[robot, "lab.robot_arguments=rise:=0.18"])
    trial = Trial(scenario, SEED)
    assert np.ptp(scene.robot_spec(scenario.lab).compile().mesh_vert) == pytest.approx(0.1)

    class ArrivedError(Exception):
        pass

    def stop_at_the_grasp(trial, *_):
        if trial.task.stage == "grasp":
            raise ArrivedError

    with pytest.raises(ArrivedError):
        trial.run([stop_at_the_grasp])
    wanted = scenario.grasp.palm_pose(scenario.lab.object_centre(0.12))[:3, 3]
    assert trial.sim.data.body(PALM_LINK).xpos == pytest.approx(wanted, abs=0.003)
    ours = chain("world", PALM_LINK).pose(trial.sim.data.qpos[: len(JOINTS)])[:3, 3]
    assert ours == pytest.approx(wanted - (0, 0, 0.18 - 0.1273), abs=0.003)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<robot", "cannot be read as URDF or xacro"),
        ("<mujoco/>", "is not a URDF"),
        ('<robot><link name="a"/></robot>', "has neither"),
        ('<robot><link name="a"/><joint name="j"/></robot>', "joint j: must join two"),
        (half(hand=True).replace("acme_RFJ3", "acme_x"), "lacks the joints rh_RFJ3"),
        (half(hand=True).replace("acme_", "lh_"), "one right hand"),
        (half(hand=False).replace("flange", "a").replace("tool0", "b"), "flange or tool0"),
        (re.sub("<(inertial|collision)>.*?</\\1>", "", half(hand=False), flags=re.S), "refuses it"),
    ],
    ids=range(8),
)
def test_a_robot_that_will_not_do_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "bad.urdf").write_text(text)
    with pytest.raises(InputError, match=f"bad.urdf: .*{message}"):
        load_scenario(overrides=[f"lab.robot={tmp_path / 'bad.urdf'}"])
