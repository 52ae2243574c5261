import base64
import json
import re
import signal
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.reports import film
from support.seeds import SEED

pytestmark = [pytest.mark.seeded, pytest.mark.slow]

MARKUP = "<script>alert(1)</script> [bold]&"
COMMAND = [sys.executable, "-m", "slip_control"]
FILES = ["recording.mcap", "report.html", "result.json"]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """The folder of one finished `run`, and what it printed."""
    folder = tmp_path_factory.mktemp("run")
    pour = {"rate_kg_s": 0.1, "total_kg": 0.35}
    scenario = {"name": MARKUP, "pour": pour, "detector": {"vibration_threshold": 1.2}}
    scenario |= {"object": {"friction": 0.55}, "grip": {"rule": "thesis"}}  # So that it slips.
    (folder / "mine.yaml").write_text(json.dumps(scenario))
    arguments = ["run", "mine.yaml", "--seed", str(SEED), "--out", "out", "--json"]
    done = subprocess.run(COMMAND + arguments, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "out", done


def test_run_prints_only_its_result_and_leaves_three_files(trial):
    folder, done = trial
    assert sorted(path.name for path in folder.iterdir()) == FILES
    assert json.loads(done.stdout) == json.loads((folder / "result.json").read_text())
    assert "pouring" in done.stderr


def test_detect_on_the_recording_gives_the_trials_events(trial, cli):
    folder, done = trial
    status, out, _ = cli("detect", folder / "recording.mcap", "--json")
    found = json.loads(out)
    assert (status, found["fingers"]) == (0, ["ff", "mf", "rf", "lf", "th"])
    assert found["events"] == json.loads(done.stdout)["events"] != []


def test_the_report_is_self_contained_and_keeps_user_text_as_text(trial):
    page = (trial[0] / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [bold]&amp;" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(source.startswith("data:") for source in sources)
    figure = base64.b64decode(sources[0].split(",")[1]).decode()
    for title in ("Electrodes", "Pac", "Correlation", "against load", "weight", "onset", "alarm"):
        assert title in figure


def test_a_result_is_never_overwritten(trial, cli):
    before = [(trial[0] / name).read_bytes() for name in FILES]
    status, out, err = cli("run", "--out", trial[0])
    assert (status, out) == (2, "")
    assert "already exists" in err
    assert [(trial[0] / name).read_bytes() for name in FILES] == before


def test_a_dropped_cup_is_a_result_with_a_table(cli, tmp_path):
    status, out, _ = cli(
        "run", "--seed", SEED, "--set=grip.enabled=false", "--set=pour.rate_kg_s=0.2"
    )
    assert status == 0
    assert re.search(r"OH +Object held +no +yes +yes +failed", out)
    assert len(list(tmp_path.glob("results/*/report.html"))) == 1


def test_a_terminated_run_leaves_nothing(tmp_path):
    arguments = ["run", "--out", "out", "--set", "disturbance.hold_s=3600"]
    with subprocess.Popen(COMMAND + arguments, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert b"reaching" in process.stderr.readline()
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_the_film_shows_the_robot_move(cli, monkeypatch):
    try:
        film.Film()
    except InputError as error:
        pytest.skip(str(error))
    monkeypatch.setattr(film, "FRAMES_PER_S", 0.5)
    status, _, _ = cli("run", "--video", "--out", "out", "--seed", SEED, "--set=pour.total_kg=0")
    _, first, *_, last = imageio_ffmpeg.read_frames("out/video.mp4")
    first, last = (np.frombuffer(frame, np.uint8).astype(int) for frame in (first, last))
    assert status == 0
    assert np.abs(last - first).mean() > 3
