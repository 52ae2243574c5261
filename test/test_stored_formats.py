"""Files that version 1 wrote stay readable. Never regenerate these; add a newer one beside them."""

import json
from pathlib import Path

import pytest

from slip_control.detection.template import load_template
from slip_control.errors import InputError
from slip_control.recordings import open_recording
from slip_control.robot.hand_state import Phase
from slip_control.stored import load_json
from slip_control.tactile.biotac.calibration import load_calibration
from slip_control.trials.replay import detect
from slip_control.trials.result import BenchResult, TrialResult
from slip_control.trials.scenario import load_scenario

STORED = Path(__file__).parent / "stored"


def test_a_recording():
    recording = open_recording(STORED / "recording_v1.mcap")
    frame, hand = next(iter(recording))
    assert (frame.electrodes.shape, frame.pac.shape, hand.phase) == (
        (5, 24),
        (5, 20),
        Phase.HOLDING,
    )
    assert recording.metadata["seed"] == 7
    assert recording.truth()["load_n"][0] == pytest.approx(1.898235)
    assert len(recording.events()) == 1
    found = detect(STORED / "recording_v1.mcap")
    assert (found.frames, len(found.events)) == (30, 1)


def test_a_template():
    template = load_template(STORED / "template_v1.json")
    assert template.window()[:, 4, 23].tolist() == [-2, -2, 1, 3]
    assert template.window(1, 1).shape == (3, 5, 24)


def test_a_calibration():
    calibration = load_calibration(STORED / "calibration_v1.json")
    assert calibration.calibrated() == [False, False, False, False, True]
    assert (calibration.force_models()[4].forces_n, calibration.funnel_rate_kg_s) == ([0, 60], 0.04)


def test_a_result_from_the_real_robot():
    result = load_json(STORED / "bench_result_v1.json", BenchResult)
    assert (result.held, result.estimated_added_mass_kg) == (True, 0.3)


def test_a_scenario():
    scenario = load_scenario(STORED / "scenario_v1.yaml")
    assert (scenario.object.crush_force_n, scenario.grip.force_cap_n) == (4.5, 3.0)


@pytest.mark.parametrize("version", ["1.0", "'1'"])
def test_a_version_as_other_tools_write_it(tmp_path, version):
    (tmp_path / "mine.yaml").write_text(f"version: {version}\npour: {{total_kg: 0.1}}")
    assert load_scenario(tmp_path / "mine.yaml").pour.total_kg == 0.1


def test_a_result():
    result = load_json(STORED / "result_v1.json", TrialResult)
    assert (result.held, result.container, result.seed) == (False, "rigid", 7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version: is 2, .* upgrade"),
        ({"format": "slip_control.result"}, "another kind of file"),
        ({"samples_after": 5}, "must hold 7 samples"),
    ],
)
def test_a_newer_or_damaged_template_is_refused(tmp_path, change, message):
    content = json.loads((STORED / "template_v1.json").read_text()) | change
    (tmp_path / "t.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        load_template(tmp_path / "t.json")
