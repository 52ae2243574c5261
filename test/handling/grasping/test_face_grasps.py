"""Proposals and the grasp search for the grippers without fingers."""

import json

import numpy as np
import pytest

import slip_control as sc
from slip_control.handling.grasping import grasp_verdict, hands_compared
from slip_control.handling.grasping.surface_grasps import surface_grasps
from slip_control.handling.grasping.target import object_scenario
from slip_control.sim.adhesion import Bench
from support.seeds import SEED

DOWN = [0, 0, -1]


def proposed(target, hand, *overrides, count=60):
    scenario = object_scenario(target, [f"robot.hand={hand}", *overrides])
    hand = scenario.robot.load().hand
    return scenario.object, surface_grasps(
        scenario.object, hand, count, np.random.default_rng(SEED)
    )


def test_a_cup_is_offered_every_side_of_a_box_and_no_edge():
    _, grasps = proposed("box:60,80,100mm", "suction")
    assert len(grasps) == 60
    assert len(np.unique(grasps.normals.round(3) + 0.0, axis=0)) == 6
    from_edge_m = np.sort([0.03, 0.04, 0.05] - np.abs(grasps.points), axis=1)
    assert from_edge_m[:, 0] == pytest.approx(0, abs=1e-6)
    assert from_edge_m[:, 1].min() > 0.0149
    assert ((grasps.quality > 0.99) == (from_edge_m[:, 1] > 0.019)).all()


def test_the_margins_are_the_closed_forms():
    _, grasps = proposed("box:60,80,100mm", "suction", "object.mass_kg=1")
    force_n = 60e3 * np.pi * 0.015**2
    ahead, _, top = grasps.chosen([0, 1, 2]).margin(DOWN)
    assert top == pytest.approx(force_n / 9.81)
    assert ahead == pytest.approx(force_n / (9.81 * 0.03 / 0.015))
    assert grasps.needs_n(DOWN)[0, 2] == pytest.approx(9.81 / (0.8 * 0.8))
    assert grasps.margin(DOWN, [0, 0, 9.81])[2] == pytest.approx(top / 2)


@pytest.mark.parametrize(
    ("hand", "target"),
    [
        ("suction", "sphere:90mm"),
        ("magnetic", "sphere:90mm"),
        ("electroadhesive", "box:26,60,20mm"),
    ],
)
def test_the_simulator_gives_the_predicted_force(hand, target):
    part, grasps = proposed(target, hand, "object.material=steel", count=3)
    bench = Bench(sc.load_hand(hand), [part])
    bench.grip()
    assert grasps.normals[2] == pytest.approx([0, 0, 1], abs=1e-3)
    assert bench.gripper.hold_force_n == pytest.approx(grasps.force_n[2], rel=0.02)


@pytest.mark.parametrize(
    ("target", "hand", "setting", "cause", "remedy"),
    [
        ("box", "magnetic", "material=wood", "not ferrous", "object.material=steel"),
        ("box", "suction", "material=foam", "too porous", "fingers"),
        ("box:25,25,90mm", "suction", "mass_kg=0.05", "too small", "face_diameter_m=0.02"),
        ("box:150,150,50mm", "electroadhesive", "mass_kg=1", "too heavy", "face_diameter_m=0.09"),
    ],
)
def test_a_part_that_it_cannot_take_ends_with_a_cause_and_a_remedy(
    cli, tmp_path, target, hand, setting, cause, remedy
):
    settings = ["--set", f"robot.hand={hand}", "--set", f"object.{setting}"]
    status, _, err = cli("grasp", target, *settings, "--out", "out")
    assert status == 2
    assert cause in " ".join(err.split())
    assert remedy in err
    assert not (tmp_path / "out").exists()


def test_grasp_saves_a_scenario_that_holds(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(grasp_verdict, "_FRICTION_RATIOS", (1,))
    (tmp_path / "hold.yaml").write_text("steps: [grasp, lift, {wait: {duration_s: 0.2}}]")
    settings = ["robot.hand=magnetic", "object.material=steel", "task.name=hold.yaml"]
    arguments = [word for one in settings for word in ("--set", one)]
    search = ["--candidates", 2, "--workers", 1, "--seed", SEED, "--out", "plate", "--json"]
    status, out, _ = cli("grasp", "box:80,60,10mm", *arguments, *search)
    best = json.loads(out)["best"]
    assert (status, best["kind"], best["force_n"]) == (0, "above", 40)
    assert best["point_m"] == pytest.approx([0, 0, 0.005])
    assert best["hold_score"] > 0.9
    assert "Where the face fits" in (tmp_path / "plate/report.html").read_text()
    assert sc.run_trial(tmp_path / "plate/scenario.yaml", seed=SEED).held


def test_a_comparison_has_a_row_for_a_gripper_that_cannot_take_the_part():
    (entry,) = hands_compared.entries(["box=0.2"], ["magnetic"], [])
    outcome = hands_compared.attempt(entry, [SEED], print)
    assert outcome.cells()[3] == "none found"
    assert "not ferrous" in outcome.row()["note"]
