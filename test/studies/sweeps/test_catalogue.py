import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from slip_control import __version__, software
from slip_control.recordings import RecordingWriter, open_recording
from slip_control.recordings.black_box import BlackBox
from slip_control.resources import resource
from slip_control.studies.sweeps.running import run_plan
from slip_control.trials.result import trial_origin
from slip_control.trials.scenario import load_scenario
from support import cheap_trials

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(scope="module")
def sample():
    return next(iter(open_recording(STORED / "recording_v1.mcap")))


@pytest.fixture(scope="module")
def results(tmp_path_factory, sample):
    """An old trial, a sweep of six, a black box from a real hand, and things that are neither."""
    folder = tmp_path_factory.mktemp("results")
    (folder / "old").mkdir()
    shutil.copy(STORED / "result_v1.json", folder / "old" / "result.json")
    shutil.copy(STORED / "recording_v1.mcap", folder / "old" / "recording.mcap")
    shutil.copy(STORED / "template_v1.json", folder)
    (folder / "cut.mcap").write_bytes((STORED / "recording_v1.mcap").read_bytes()[:500])
    (folder / "result.json").write_text('{"format": "slip_control.result", "version": 9}')
    run_plan(cheap_trials.plan(scenario="bottle"), folder / "sweep", 1)
    box = BlackBox(folder / "box", lambda *_: None)
    scenario, calibration = load_scenario("paper_cup").as_dict(), {"fitted": {"th": "SN-0412"}}
    box.metadata = {"scenario": scenario, "seed": None, "calibration": calibration}
    box.add(sample)
    box.trigger("slip")
    box.close()
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("terms", "seeds"),
    [
        ("", [None, 7, 10, 11, 12, 13, 14, 15]),
        ("--object RIGID_CUP", [7]),
        ("--robot shadow --sensor biotac --seed 12", [12]),
        ("sn-0412", [None]),
        (f"backend=real object=paper* version={__version__}", [None]),
        ("grip.j2_speed_rad_s>=0.6 seed!=13 held=true seed<14", [12]),
        ("grip.j2_speed_rad_s=0.20", [10, 11]),
        ("held=false kind=trial", [7]),
        ("seed=null", [None]),
        ("--robot panda", []),
    ],
)
def test_a_search(cli, results, terms, seeds):
    status, printed, errors = cli("list", results, *terms.split(), "--json")
    assert status == 0
    assert [json.loads(line)["seed"] for line in printed.splitlines()] == seeds
    assert errors.count("skipped") == 2


def test_the_table_shows_what_was_searched_by(cli, results):
    lines = cli("list", results, "grip.j2_speed_rad_s>0.5")[1].splitlines()
    assert "robot: UR10 + Shadow Hand" in lines[0]
    assert lines[1].endswith("grip.j2_speed_rad_s")
    assert lines[2].split() == ["sweep", "#2", "sweep", "12", "0.6"]


@pytest.mark.parametrize(
    ("term", "message"),
    [("object.frction=1", "did you mean object.friction"), ("seed>x", "number"), ("=3", "must be")],
)
def test_a_bad_term_is_refused(cli, results, term, message):
    status, _, errors = cli("list", results, term)
    assert status == 2
    assert message in errors


def test_a_recording_names_the_older_sensor(tmp_path, sample):
    with RecordingWriter(tmp_path / "a.mcap", {}) as writer:
        writer.write(replace(sample.frame, electrodes=sample.frame.electrodes[:, :19]))
    origin = open_recording(tmp_path / "a.mcap").metadata["provenance"]
    assert (origin["sensor"], origin["robot"], origin["backend"]) == ("BioTac", None, None)


def test_a_result_names_the_files_that_it_rests_on(tmp_path):
    model = shutil.copy(resource("config", "models", "control.json"), tmp_path)
    scenario = load_scenario().with_settings({"detector.model": model})
    before = trial_origin(scenario, scenario.rig(), "real")["provenance"]
    assert (list(before.files), before.fingertips) == (["detector.model"], {})
    Path(model).write_text("changed")
    assert trial_origin(scenario, scenario.rig(), "real")["provenance"].files != before.files


def test_any_edit_changes_the_source_digest(tmp_path, monkeypatch):
    monkeypatch.setattr(software, "_PACKAGE", tmp_path)
    digests = []
    for text in ("a = 1", "a = 2", "a = 1"):
        (tmp_path / "module.py").write_text(text)
        digests.append(software.software.__wrapped__()["source"])
    assert digests[0] == digests[2] != digests[1]
