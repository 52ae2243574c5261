"""Whole trials on the parallel jaw and the floating mount, and their recordings."""

import shutil
from functools import cache

import numpy as np
import pytest

import slip_control as sc
from slip_control.sim import truth
from support import trials
from support.hands import JAW, in_millimetres, jaw_file, reordered
from support.seeds import SEED, for_most_seeds

pytestmark = [pytest.mark.seeded, pytest.mark.slow]


@cache
def jaw():
    return trials.run(changes=JAW)


@pytest.mark.parametrize("arm", ["ur10", "floating"])
def test_the_jaw_holds_the_cup_and_drops_it_without_correction(arm):
    result = (jaw() if arm == "ur10" else trials.run(changes=JAW | {"robot.arm": arm})).result
    assert (result.held, result.container, result.warnings) == (True, "rigid", [])
    assert result.displacement_m < 0.007
    assert result.estimated_added_mass_kg == pytest.approx(0.35, rel=0.08)
    assert (result.hand, result.sensor) == ("parallel_jaw", "force_torque")
    assert not trials.run(changes=JAW | {"robot.arm": arm, "grip.enabled": False}).result.held


@pytest.mark.parametrize(
    "robot",
    [{"robot.hand": "parallel_jaw"}, {"robot.sensor": "force_torque"}, {"robot.arm": "floating"}],
)
@for_most_seeds
def test_any_one_part_can_be_changed(robot, seed):
    result = trials.run(changes=robot, seed=seed).result
    assert result.held
    assert result.estimated_added_mass_kg == pytest.approx(0.35, rel=0.15)


@pytest.mark.parametrize("change", [in_millimetres, reordered])
def test_another_file_of_the_same_jaw_gives_the_same_forces(change, tmp_path):
    other = trials.run(changes=JAW | {"robot.hand": jaw_file(tmp_path, change)}).result
    assert other.hand == "my_jaw"
    assert other.grip_ratio == pytest.approx(jaw().result.grip_ratio, rel=0.02)


@pytest.mark.parametrize("name", ["soft_cup", "paper_cup", "bottle"])
@for_most_seeds
def test_the_jaw_holds_the_other_cups_uncrushed(name, seed):
    result = trials.run(
        name, JAW | {"pour.rate_kg_s": 0.05, "pour.total_kg": 0.28}, seed=seed
    ).result
    assert (result.held, result.crushed) == (True, False)


def test_the_pads_read_the_true_wrench():
    run = jaw()
    rows, at = run.truth[-100:], truth.layout(2)
    felt = [output.percept.touch for output in run.outputs[-50:]]
    normal_n = np.mean([touch.normal_n for touch in felt], axis=0)
    assert normal_n == pytest.approx(rows[:, at.normal].mean(axis=0), rel=0.08)
    load_n = np.mean([touch.shear.ratio * touch.shear.grip_n for touch in felt])
    assert load_n == pytest.approx(rows[-1, at.load], rel=0.08)


def test_a_slow_sensor_gives_the_same_trial():
    slow, usual = trials.run(changes=JAW | {"robot.sensor_rate_hz": 30}).result, jaw().result
    assert slow.held
    assert slow.estimated_added_mass_kg == pytest.approx(usual.estimated_added_mass_kg, rel=0.1)


@for_most_seeds
def test_the_fall_of_shear_finds_a_slip(seed):
    changes = {"grip.enabled": False, "object.kinetic_ratio": 0.85, "pour.kind": "water"}
    result = trials.run(changes=JAW | changes, seed=seed).result
    assert 0 < result.detection_latency_s < 0.15
    assert result.events[0]["evidence"] == ["shear_drop"]


def test_a_recording_carries_its_rig_and_replays_without_the_files(tmp_path):
    (files := tmp_path / "files").mkdir()
    settings = JAW | trials.QUICK_POUR | {"robot.arm": "floating", "grip.enabled": False}
    settings["robot.hand"] = jaw_file(files, reordered)
    result = sc.run_trial(settings=settings, seed=SEED, out=tmp_path / "out")
    shutil.rmtree(files)
    recording = sc.read_recording(path := tmp_path / "out" / "recording.mcap")
    frame, hand = next(iter(recording))
    assert (frame.values.shape, hand.joints.shape, hand.target.shape) == ((2, 6), (8,), (1,))
    assert "right_normal_n" in recording.truth()
    assert recording.metadata["provenance"]["robot"] == "floating mount + parallel jaw"
    found = sc.detect(path)
    assert (found.fingers, found.events) == (["right", "left"], result.events)
    estimates_kg = [percept.added_kg for percept in sc.perceive(recording)]
    assert np.isclose(estimates_kg, result.estimated_added_mass_kg, atol=1e-6).any()


def test_a_recording_never_imports_a_users_sensor(tmp_path):
    sensor = {"robot.sensor": "support.policies:Broken"}
    sc.run_trial(settings=JAW | sensor, out=tmp_path)
    with pytest.raises(sc.InputError, match="Broken', which is loaded only if you name it"):
        sc.detect(tmp_path / "recording.mcap")
    assert "failed in `forces`" in sc.detect(tmp_path / "recording.mcap", sensor).warnings[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"robot.sensor_rate_hz": 30}, "a BioTac is simulated only at 100"),
        (JAW | {"lab.robot": "ur.urdf"}, "stands in only for the UR10 and the Shadow Hand"),
    ],
)
def test_what_cannot_be_simulated_is_refused(settings, message):
    with pytest.raises(sc.InputError, match=message):
        sc.run_trial(settings=settings)
