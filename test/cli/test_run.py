import base64
import csv
import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import get_args

import imageio_ffmpeg
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from slip_control.learning.video.clip import Clip
from slip_control.reports import figure_files, terms
from slip_control.reports.monitoring.summary import GREEN
from slip_control.trials.criteria import MEANINGS, Verdict
from slip_control.trials.event_text import kind_text
from slip_control.trials.measures import is_alarm
from support.seeds import SEED
from support.tutorials import TUTORIALS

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
    assert page.count("<script") == 1
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [bold]&amp;" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(source.startswith("data:") for source in sources)
    assert not re.search(r"https?:|@import|url\(", page)


def test_the_report_opens_with_a_sentence_and_a_picture_of_the_scene(trial):
    page = BeautifulSoup((trial[0] / "report.html").read_text(), "html.parser")
    _, sentence, figure = page.article.find_all(recursive=False)[:3]
    assert sentence.text.count(". ") == 0
    assert re.match(r"The hand (held|dropped) the object .*first slipped at", sentence.text)
    picture = Image.open(io.BytesIO(base64.b64decode(figure.img["src"].partition(",")[2])))
    red, green, blue = np.asarray(picture).astype(int).transpose(2, 0, 1)
    assert (blue > red + 60).mean() > 0.005  # The cup.
    assert ((green > red + 40) & (green > blue + 30)).mean() > 0.001  # The fingertips.
    maps = page.select(".maps tr")[1:]
    assert [len(row.select("svg")) for row in maps] == [5] * 4
    assert max(len(plot.select(".data path")) for plot in page.select(".plot")) <= 7


def test_the_first_tutorial_explains_every_label_of_the_report(trial):
    page = BeautifulSoup((trial[0] / "report.html").read_text(), "html.parser")
    selectors = "h2, h3, .measures th, .measures td:first-child, .mark b, .key span, dt"
    labels = {one.text.removesuffix(" (cue)") for one in page.select(selectors)}
    labels |= {*MEANINGS, *get_args(Verdict), *map(kind_text, terms.KINDS)}
    labels |= {cue.replace("_", " ") for cue in terms.CUES}
    tutorial = " ".join((TUTORIALS / "first_trial.md").read_text().lower().split())
    assert len(labels) > 60
    assert [label for label in labels if label.lower() not in tutorial] == []


def test_a_saved_trial_gives_the_figures_of_its_report(trial, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(figure_files, "figure_bytes", lambda *_: b"")  # The tutorial draws them.
    assert cli("figures", trial[0], "--format", "pdf", "--out", "paper")[0] == 0
    result, folder = json.loads(trial[1].stdout), tmp_path / "paper"
    assert {"grip", "pads", "slip", "overview"} <= {path.stem for path in folder.glob("*.pdf")}
    assert {path.stem for path in folder.glob("*.pdf")} < {p.stem for p in folder.glob("*.csv")}
    moved = np.genfromtxt(folder / "displacement.csv", delimiter=",", names=True)
    furthest_m = np.nanmax(moved["displacement_mm"]) / 1e3
    assert furthest_m == pytest.approx(result["displacement_m"], rel=0.1)
    rows = list(csv.DictReader((folder / "marks.csv").read_text().splitlines()))
    marks = {row["mark"]: row["time_s"] for row in reversed(rows)}
    assert float(marks["slip onset"]) == pytest.approx(result["slip_onset_s"])
    assert float(marks["alarm"]) == next(filter(is_alarm, result["events"]))["time_s"]
    status, _, err = cli("figures", trial[0], "--out", "paper")
    assert (status, "already exists" in err) == (2, True)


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


def test_the_film_has_the_size_that_was_asked_for_and_shows_the_robot_move(cli):
    options = "--video-size=320x200", "--camera=lab", "--camera=-90,-20,0.5", "--video-speed=50"
    status, _, err = cli("run", "--out", "out", "--seed", SEED, "--set=pour.total_kg=0", *options)
    if "OpenGL" in err:
        pytest.skip(err)
    facts, first, *_, last = imageio_ffmpeg.read_frames("out/video.mp4")
    first, last = (np.frombuffer(one, np.uint8).reshape(200, 320, 3) for one in (first, last))
    assert (status, facts["size"]) == (0, (320, 200))
    assert np.abs(last.astype(int) - first)[:150].mean() > 3
    assert last[160, 6] == pytest.approx(GREEN, abs=25)  # The overlay says that it holds.
    assert Clip(Path("out/video.mp4")).size == (320, 150)  # `label` does not look at the overlay.


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--figures=pdf,eps", "choose from pdf, svg, png"),
        ("--video-size=big", "WIDTHxHEIGHT"),
        ("--video-size=99999x480", "the limit for a side of a film"),
        ("--video-size=641x480", "must be even"),
        ("--camera=sky", "choose lab, hand"),
        ("--camera=0,0,nan", "choose lab, hand"),
        ("--camera=0,100,1", "ELEVATION"),
        ("--video-speed=nan", "must be from"),
        ("--video-span=5:2", "START:STOP"),
        ("--video-format=avi", "mp4 or gif"),
    ],
)
def test_a_bad_option_of_the_figures_or_the_film_is_refused(cli, tmp_path, option, cause):
    status, _, err = cli("run", option)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in err
