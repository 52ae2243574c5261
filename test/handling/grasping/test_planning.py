import csv
import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from slip_control.handling.grasping import grasp_verdict, planning, remedies, search
from slip_control.handling.grasping.hold_test import DROPPED
from slip_control.handling.grasping.kinds import kind_of
from slip_control.handling.grasping.loads import first_grip, full_load_n
from slip_control.handling.grasping.target import object_scenario
from slip_control.sim import scene
from slip_control.trials.scenario import load_scenario
from support.seeds import SEED

BOX = """<robot name="box"><link name="box"><inertial><mass value="0.4"/></inertial>
<collision><geometry><box size="0.05 0.05 0.08"/></geometry></collision></link></robot>"""
JAW = ["--set", "robot.sensor=force_torque", "--workers", 1, "--seed", SEED]


@pytest.fixture
def box(tmp_path):
    pytest.importorskip("trimesh")
    (tmp_path / "crate.urdf").write_text(BOX)
    return str(tmp_path / "crate.urdf")


@pytest.mark.parametrize(
    ("target", "overrides", "task", "load_kg"),
    [
        ("box", [], "pour", 0.55),
        ("box", ["object.mass_kg=0.3"], "carry", 0.3),
        ("box", ["object.mass_kg=0.3", "task.name=tilt"], "tilt", 0.3),
        ("box", ["object.mass_kg=0.3", "task.name=pour"], "pour", 0.8),
        ("box", ["object.mass_kg=0.3", "pour.total_kg=0.1"], "pour", 0.4),
        ("cylinder", ["object.mass_kg=0.3", "task.name=carry"], "carry", 0.5),
    ],
)
def test_a_solid_of_known_mass_is_carried_as_it_is(target, overrides, task, load_kg):
    scenario = object_scenario(target, overrides)
    assert (scenario.task.name, scenario.lab.funnel) == (task, task == "pour")
    assert full_load_n(scenario) == pytest.approx(9.81 * load_kg)


def test_the_first_grip_follows_the_mass_within_the_limits():
    def grip(*overrides):
        return first_grip(object_scenario("box", overrides), 2.0)

    assert grip("object.mass_kg=0.1") == {}
    assert grip("object.mass_kg=0.5") == {"grip.first_grip_n": 11.3, "grip.softness": "rigid"}
    assert grip("object.mass_kg=2")["grip.first_grip_n"] == 25.5
    assert grip("object.mass_kg=2", "object.crush_force_n=10") == {"grip.first_grip_n": 17}


def test_too_heavy_an_object_names_the_limit_that_would_do():
    heavy = object_scenario("box", ["object.mass_kg=2"])
    cause = remedies.for_no_grasp(heavy, Counter({DROPPED: 3}), np.inf, None)
    limit = cause.rpartition("--set ")[2]
    assert remedies.lacks_force(heavy)
    assert not remedies.lacks_force(object_scenario("box", ["object.mass_kg=2", limit]))


def test_a_heavier_object_than_was_planned_for_is_warned_of():
    planned = load_scenario(overrides=["grasp.planned_mass_kg=0.05"])
    assert planned.as_simulated()[1] == []
    (hint,) = planned.with_settings({"object.mass_kg": 0.603}).as_simulated()[1]
    assert "planned for 50 g" in hint
    assert "--set object.mass_kg=0.603" in hint


@pytest.mark.parametrize(
    ("normal", "palm", "vessel", "wrapped", "kind"),
    [
        ((-1, 0, 0), (0, 0.1, 0), True, False, "pinch"),
        ((-1, 0, 0), (0, 0, 0.1), False, False, "above"),
        ((1, 0, 0), (0, 0, 0.1), True, False, "rim"),
        ((-1, 0, 0), (0, 0.1, 0), False, True, "power"),
    ],
)
def test_a_kind_is_told_from_the_contacts(normal, palm, vessel, wrapped, kind):
    contact = np.array([[0.03, 0, 0]]), np.array([normal]), np.array(palm)
    assert kind_of(*contact, vessel=vessel, wrapped=wrapped) == kind


def test_links_have_friction_only_when_asked():
    def dimensions(*overrides):
        cup = load_scenario(overrides=overrides)
        model = scene.build_model(cup.object, cup.hand, cup.lab)
        links = model.geom_bodyid[model.pair_geom1]
        return {model.body(link).name: dim for link, dim in zip(links, model.pair_dim, strict=True)}

    usual, power = dimensions(), dimensions("hand.link_friction=true")
    assert (usual["rh_palm"], "rh_ffproximal" in usual) == (1, False)
    assert (power["rh_palm"], power["rh_ffproximal"]) == (3, 3)


def test_only_what_the_user_left_open_is_made_easier(box, monkeypatch):
    def holds(scenario, **_):
        stood = scenario.object.mesh_up != "z" or not scenario.object.mesh
        return SimpleNamespace(proven=stood and scenario.task.name == "carry")

    def plan(target, *overrides):
        return planning.plan_grasp(object_scenario(target, overrides), overrides)

    monkeypatch.setattr(planning, "find_grasps", holds)
    assert "carries it empty" in plan("cylinder", "object.mass_kg=0.1").notes[0]
    assert not plan("cylinder", "object.mass_kg=0.1", "pour.total_kg=0.5").ranking.proven
    assert "stands it with" in plan(box).notes[0]
    assert not plan(box, "object.mesh_up=z").ranking.proven


@pytest.mark.slow
@pytest.mark.seeded
def test_a_failure_reads_as_one(cli, monkeypatch):
    trial = {"seed": 0, "margin": 1, "friction": 1, "held": False, "crushed": False}
    trial |= {"added_mass_kg": 0, "displacement_m": 1, "rotation_deg": 1, "peak_force_n": 13}
    monkeypatch.setattr(grasp_verdict, "_trial", lambda *_: grasp_verdict.TrialOutcome(**trial))
    monkeypatch.setattr("slip_control.handling.grasping.report.write_report", lambda *_: None)
    monkeypatch.setattr("slip_control.handling.grasping.saving.file_names", lambda _: [])
    jaw = ["--set", "robot.hand=parallel_jaw", *JAW]
    status, out, _ = cli("grasp", "box", "--out", "a", "--candidates", 2, *jaw)
    assert (status, "Failed: " in out, "Try it" in out) == (1, True, False)
    assert "--set grip.max_force_n=" in out


@pytest.mark.slow
@pytest.mark.seeded
def test_hands_are_compared_on_a_urdf_at_its_own_mass(cli, box, tmp_path, monkeypatch):
    monkeypatch.setattr(grasp_verdict, "_FRICTION_RATIOS", ())
    monkeypatch.setattr(search, "_ROUNDS", 1)
    monkeypatch.setattr("slip_control.handling.grasping.report._VIEWS", {})
    monkeypatch.setattr("slip_control.handling.grasping.report.summary", lambda *_: "")
    options = ["--hand", "parallel_jaw", "--candidates", 2, "--trials", 1, "--json", *JAW]
    status, out, _ = cli("compare-hands", box, "box:120,120,120mm=0.2", "--out", "a", *options)
    crate, wide = map(json.loads, out.splitlines())
    assert (status, crate["mass_kg"], crate["held"], crate["off_surface_m"]) == (0, 0.4, 1, 0)
    assert (wide["mass_kg"], wide["kind"], "mm wide" in wide["note"]) == (0.2, None, True)
    with (tmp_path / "a" / "hands.csv").open(encoding="utf-8-sig") as file:
        assert [row["object"] for row in csv.DictReader(file)] == ["crate", "box"]
    assert "parallel_jaw held 1 of 2" in (tmp_path / "a" / "report.html").read_text()
    saved = load_scenario(tmp_path / "a" / "crate_parallel_jaw" / "scenario.yaml")
    assert (saved.robot.hand, saved.object.mass_kg) == ("parallel_jaw", 0.4)
    assert saved.grip.first_grip_n > 0.4 * 9.81 / 0.8
