"""Detectors from a user's own package."""

import json
import sys

import pytest

from slip_control.detection.factory import detector_names
from slip_control.plugins import entry_points
from slip_control.recordings import RecordingWriter, open_recording
from support.rubbing import write_clips

SOURCE = """
from slip_control.detection.protocol import Evidence

class Timer:
    def __init__(self, settings):
        self.at_s = float(settings.options.get("at_s", 0.5))

    def update(self, seen):
        return Evidence(seen.touch.time_s >= self.at_s, fingers=seen.watched, cues=("timer",))
"""


@pytest.fixture
def clip(tmp_path, monkeypatch):
    """A recording, with `my_lab` installed beside it."""
    (tmp_path / "my_lab.py").write_text(SOURCE)
    info = tmp_path / "my_lab-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my_lab\nVersion: 1\n")
    points = "[slip_control.detectors]\ntimer = my_lab:Timer\nvibration = my_lab:Timer\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("my_lab", None)  # The manual's example has this name too.
    entry_points.cache_clear()
    yield write_clips(tmp_path, ["cup"]).with_name("3.csv")
    entry_points.cache_clear()
    sys.modules.pop("my_lab", None)


@pytest.mark.parametrize("name", ["timer", "my_lab:Timer"])
def test_it_runs_with_its_options(cli, clip, name):
    _, out, _ = cli(
        "detect", clip, "--detector", name, "--set", "detector.options.at_s=0.3", "--json"
    )
    (event,) = json.loads(out)["events"]
    assert (event["time_s"], event["fingers"], event["evidence"]) == (0.3, ["mf"], ["timer"])


def test_it_is_listed_but_cannot_replace_ours(cli, clip):
    assert detector_names()[-1] == "timer"
    assert cli("detect", clip, "--detector", "vibration")[0] == 0
    assert "my_lab" not in sys.modules


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("timre", "choose from correlation"),
        ("no_such_lab:Timer", "No module named 'no_such_lab'"),
        ("my_lab:Evidence", "not a class with an `update` method"),
        ("timer --set detector.options.at_s=soon", "refused its settings"),
    ],
)
def test_a_bad_one_is_refused(cli, clip, arguments, message):
    status, _, err = cli("detect", clip, "--detector", *arguments.split())
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize(
    "scenario",
    [
        {"detector": {"name": "my_lab:Timer"}},
        {"detector": {"name": "timer"}},
        {"detector.name": "my_lab:Timer", "detector": {}},
    ],
)
def test_a_recording_cannot_have_one_imported(cli, clip, tmp_path, scenario):
    with RecordingWriter(tmp_path / "r.mcap", {"scenario": scenario}) as writer:
        for frame, hand in open_recording(clip):
            writer.write(frame, hand)
    found = json.loads(cli("detect", "r.mcap", "--json")[1])
    assert "my_lab" not in sys.modules
    assert found["detector"] == "fused"
    assert any("only if you name it" in text for text in found["warnings"])
    assert json.loads(cli("detect", "r.mcap", "--detector", "timer", "--json")[1])["events"]
