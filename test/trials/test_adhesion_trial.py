"""Whole trials of the grippers without fingers, and what the other commands make of them."""

import json

import numpy as np
import pytest

import slip_control as sc
from slip_control.studies.sweeps.simulate import simulate
from slip_control.trials.adhesion.trial import AdhesionTrial
from slip_control.trials.outcome import outcome
from support.seeds import SEED

SUCTION = {"robot.hand": "suction", "robot.arm": "floating"}
QUICK_POUR = {"pour.rate_kg_s": 0.5, "pour.total_kg": 0.9, "pour.kind": "water"}


@pytest.fixture(scope="module")
def poured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suction") / "trial"
    settings = {"robot.hand": "suction"} | QUICK_POUR
    return folder, sc.run_trial("bottle", settings, seed=SEED, out=folder)


def test_the_reflex_holds_a_pour_that_the_first_grip_drops(poured):
    result = poured[1]
    assert (result.hand, result.sensor, result.container) == ("suction", "wrist", None)
    assert result.held
    assert result.lost_by is result.not_taken is None
    assert result.estimated_added_mass_kg == pytest.approx(0.9, abs=0.03)
    assert 5 < result.peak_force_n < 11
    fixed = sc.run_trial("bottle", SUCTION | QUICK_POUR | {"grip.enabled": False}, seed=SEED)
    assert not fixed.held
    assert fixed.lost_by in ("shear", "peel")
    assert 0.3 < fixed.added_mass_kg < 0.9
    assert outcome(fixed).count(" off") == 2


def test_its_files_hold_the_run(poured):
    folder, result = poured
    recording = sc.read_recording(folder / "recording.mcap")
    values = np.vstack([sample.frame.values for sample in recording])
    fields = dict(zip(recording.rig.channels, values.T, strict=True))
    assert np.hypot(fields["fx_n"], fields["fz_n"])[-50:].mean() == pytest.approx(9.2, abs=0.2)
    assert recording.truth()["wall_load_n"][-1] == pytest.approx(result.peak_force_n)
    assert "Attraction against load" in (folder / "report.html").read_text()
    assert {"grip", "drive", "wrist_moment"} <= sc.draw_figures(folder).keys()
    assert [one.identity()["robot"] for one in sc.find_results(folder)] == ["UR10 + suction cup"]


def test_a_magnet_on_plastic_ends_with_the_cause(cli):
    status, out, _ = cli("run", "--set", "robot.hand=magnetic", "--json", "--out", "trial")
    result = json.loads(out)
    assert (status, result["held"], result["displacement_m"]) == (0, False, None)
    assert "plastic is not ferrous" in result["not_taken"]


def test_a_sweep_s_pad_hands_the_cup_over():
    light = {"task.name": "handover", "task.contents_kg": 0.05, "object.material": "steel"}
    settings = SUCTION | {"robot.hand": "electroadhesive", "robot.voltage_v": 8000} | light
    result = simulate(sc.load_scenario(settings=settings).as_dict(), SEED, None)
    assert result["held"]
    assert result["released"]


def test_a_wrist_sensor_that_fails_in_the_hold_drops_nothing():
    def corrupt(reading):
        return reading._replace(force_n=np.full(3, np.nan)) if reading.time_s > 4 else reading

    scenario = sc.load_scenario(settings=SUCTION | {"task.name": "tug"})
    result = AdhesionTrial(scenario, SEED, corrupt=corrupt).run()
    assert result.held
    assert any("not valid numbers" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --set disturbance.kind=squeeze", "choose arm_motion or tap"),
        ("run --set fault.kind=pads_frozen", "fault.kind"),
        ("sweep --vary grip.rule=reflex,thesis --repeats 1", "has its own reflex"),
        ("run --video", "needs a hand with fingers"),
        ("dataset --trials 2", "no tactile pads"),
        ("compare", "no tactile pads"),
        ("calibrate --guided", "no tactile pads"),
    ],
)
def test_what_needs_fingers_is_refused(cli, tmp_path, arguments, cause):
    status, _, err = cli(*arguments.split(), "--set", "robot.hand=suction", "--out", "out")
    assert status == 2
    assert cause in " ".join(err.split())
    assert not (tmp_path / "out").exists()


def test_no_detector_reads_its_recording(poured):
    with pytest.raises(sc.InputError, match="no tactile pads"):
        sc.detect(poured[0] / "recording.mcap")
