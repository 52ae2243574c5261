import json
import math

import pytest

from slip_control.errors import InputError
from slip_control.handling.teach import save_taught, teach
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import ARM_JOINTS, HAND_JOINTS, JOINT_INDEX
from slip_control.trials.scenario import load_scenario
from support.posing import STAND_M, posed
from support.seeds import SEED


def taught(readings, scenario=None, **options):
    warnings = []
    readings = [readings] * 10 if isinstance(readings, dict) else readings
    return teach(scenario or load_scenario(), readings, warnings.append, **options), warnings


@pytest.mark.slow
@pytest.mark.seeded
def test_a_cup_taught_at_another_place_is_held(cli, tmp_path):
    before = load_scenario(overrides=["pour.rate_kg_s=0.1", "pour.total_kg=0.35"])
    scenario, warnings = taught(posed(), before)
    lab = scenario.lab
    assert warnings == []
    assert (lab.stand_x_m, lab.stand_y_m, lab.stand_height_m) == pytest.approx(STAND_M, abs=2e-4)
    save_taught(tmp_path / "bench.yaml", scenario)
    assert load_scenario("bench.yaml") == scenario.with_settings({"name": "bench"})

    status, out, _ = cli("run", "bench.yaml", "--seed", SEED, "--json")
    result = json.loads(out)
    assert (status, result["held"], result["warnings"]) == (0, True, [])
    assert result["added_mass_kg"] == pytest.approx(0.35, abs=0.01)


def test_readings_are_merged_averaged_folded_and_clipped():
    pose, limit = posed(), joint_limits().upper[JOINT_INDEX["rh_THJ3"]]
    arm = {name: pose[name] for name in ARM_JOINTS}
    hand = {name: pose[name] for name in HAND_JOINTS} | {"rh_FFJ1": 0.15, "rh_THJ3": limit + 0.02}
    readings = [arm, hand | {"rh_FFJ2": 0.2}, hand | {"rh_FFJ2": 0.21, "rh_MFJ3": math.nan}] * 5
    grasp = taught(readings)[0].grasp
    assert grasp.taught_arm_rad == pytest.approx(list(arm.values()), abs=1e-5)
    assert grasp.posture_rad["rh_FFJ2"] == pytest.approx(0.355)
    assert (grasp.posture_rad["rh_THJ3"], "rh_FFJ1" in grasp.posture_rad) == (limit, False)


def test_a_kept_posture_still_takes_the_wrist():
    pose = posed() | {"rh_FFJ3": 1.0, "rh_WRJ1": 0.05}
    kept = taught(pose, keep_posture=True)[0]
    assert kept.grasp.posture_rad == GraspSettings().posture_rad | {"rh_WRJ1": 0.05}
    assert kept.lab == taught(pose)[0].lab


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda at: {"elbow_joint": 1.5 + 0.001 * at}, "elbow_joint: moved by 0.009 rad"),
        (lambda at: {"rh_THJ2": math.nan}, "rh_THJ2: no position"),
        (lambda at: {"rh_THJ2": math.nan} if at else {}, "rh_THJ2: came only 1 times"),
        (lambda at: {"rh_THJ3": 0.5}, "rh_THJ3: is 0.500 rad, outside"),
        (lambda at: {"rh_MFJ1": 0.8, "rh_MFJ2": 1.2}, "rh_MFJ2: .* open the hand"),
        (lambda at: {"shoulder_lift_joint": 0.0}, "lab.stand_height_m: .* move the hand"),
    ],
)
def test_refusals(change, said):
    pose = posed()
    with pytest.raises(InputError, match=said):
        taught([pose | change(at) for at in range(10)])


@pytest.mark.parametrize(
    ("pose", "said"),
    [
        (lambda: posed(turn_rad=(0.21, 0, 0)), "tilted by 12 degrees"),
        (
            lambda: (
                posed() | {"elbow_joint": 0.05, "shoulder_lift_joint": -0.6, "wrist_1_joint": 0.55}
            ),
            "cannot lift",
        ),
        (lambda: posed() | {"rh_FFJ2": 1.0}, "ff would strike the object"),
        (lambda: posed() | {"rh_THJ5": 0.2}, "far from the scenario's at rh_THJ5"),
    ],
)
def test_warnings(pose, said):
    assert said in " ".join(taught(pose())[1])
