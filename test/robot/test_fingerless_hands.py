"""Hand files with an `adhesion` section, and their `robot.*` settings."""

import pytest
import yaml

from slip_control.errors import InputError
from slip_control.resources import resource
from slip_control.robot.hand_spec import load_hand
from slip_control.robot.robot import Robot
from slip_control.robot.settings import RobotSettings


def cup_file(folder, change):
    content = yaml.safe_load(resource("config", "hands", "suction.yaml").read_text())
    change(content)
    path = folder / "my_cup.yaml"
    path.write_text(yaml.safe_dump(content))
    return str(path)


@pytest.mark.parametrize("hand", ["suction", "magnetic", "electroadhesive"])
def test_it_is_renamed_and_stored_like_any_hand_but_refused_where_fingers_are_needed(hand):
    robot = RobotSettings(hand=hand, prefix="left_").load()
    stored = Robot.from_dict(robot.as_dict(), "recording")
    assert stored.hand == robot.hand
    assert (stored.hand.adhesion.kind, stored.hand.adhesion.link) == (hand, "left_tool_face")
    with pytest.raises(InputError, match=f"calibrate: .* {hand} has none"):
        robot.hand.require_fingers("calibrate")
    load_hand("parallel_jaw").require_fingers("calibrate")


def test_the_settings_resize_the_model_and_the_bellows():
    robot = RobotSettings(hand="suction", face_diameter_m=0.06, tool_length_m=0.3).load()
    cup, shipped = robot.hand.adhesion, load_hand("suction").adhesion
    assert cup.rated_force_n == pytest.approx(4 * shipped.rated_force_n)
    assert cup.stiffness.bending_nm_rad == pytest.approx(8 * shipped.stiffness.bending_nm_rad)
    assert robot.chain("tool_body", "tool_face").pose(robot.pose({}))[2, 3] == pytest.approx(0.3)
    magnet = RobotSettings(hand="magnetic", magnet_force_n=90).load().hand.adhesion
    assert magnet.rated_force_n == 90


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hand": "magnetic", "vacuum_pa": 5e4}, "vacuum_pa: is a setting of suction, not of magn"),
        ({"face_diameter_m": 0.02}, "not of shadow"),
        ({"hand": "suction", "stroke_m": 0.03}, "stroke_m: is a setting of parallel_jaw"),
    ],
)
def test_another_grippers_setting_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        RobotSettings(**settings).load()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda hand: hand["adhesion"].update(kind="glue"), "adhesion: must have a `kind`"),
        (lambda hand: hand["adhesion"].update(vacuum_pa=-60e3), "adhesion.vacuum_pa: must be"),
        (lambda hand: hand["adhesion"].update(force_n=40), "adhesion.force_n: is not a known"),
        (lambda hand: hand["adhesion"]["stiffness"].update(coupling_n_rad=40), "square of coupl"),
        (lambda hand: hand["adhesion"].update(link="lip"), "adhesion.link: lip must be a link"),
        (lambda hand: hand["adhesion"].update(face_m=[0.01, 0, 0.25]), "face_m: must be where"),
        (lambda hand: hand.update(joints=["finger"]), "joints: a gripper with `adhesion` has"),
        (lambda hand: hand.pop("adhesion"), "joints: is required"),
    ],
)
def test_a_faulty_file_is_refused_with_its_field(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        assert RobotSettings(hand=cup_file(tmp_path, change)).load().urdf
