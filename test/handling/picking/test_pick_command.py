"""`slip-control pick`. Most scenes here hold parts that no jaw can take, which costs no attempt."""

import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling.picking import plan as planning
from slip_control.handling.picking import study
from slip_control.handling.picking.summary import Tally
from slip_control.trials.statistics import clustered_difference_interval
from support.pools import ThisProcess

TILE = "box:160,160,20mm"
STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture
def pick(cli, monkeypatch):
    monkeypatch.setattr(study, "open_pool", lambda *_: ThisProcess(1))
    return lambda *words: cli("pick", "--parts", 1, "--policy", "highest", *words)


def table(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_a_scene_gives_a_line_tables_a_report_and_a_film(pick):
    pytest.importorskip("imageio_ffmpeg")
    Path("parts.yaml").write_text("parts: [{mesh: 'box:40,40,40mm', name: '=<b>cube'}]")
    film = ("--video-size", "160x160", "--video-speed", 20)
    status, out, _ = pick("parts.yaml", "--scenes", 1, "--out", "picks", "--json", *film)
    line, stored = json.loads(out), json.loads((STORED / "pick_v1.json").read_text())
    assert (status, line["parts"], line["picked"], line["cause"]) == (0, 1, 1, None)
    assert set(stored) <= set(line)
    assert set(stored["log"][0]) <= set(line["log"][0])
    attempts = table("picks/attempts.csv")
    assert (len(attempts), attempts[-1]["name"]) == (line["attempts"], "'=<b>cube")
    page = Path("picks/report.html").read_text(encoding="utf-8")
    assert ("<b>cube" in page, page.count("data:image"), "video.mp4" in page) == (False, 2, True)
    assert Path("picks/video.mp4").stat().st_size > 1000


def test_variants_share_their_scenes_and_a_run_is_extended(pick, monkeypatch):
    words = (TILE, "--policy", "random", "--vary", "scene.container=bin,table", "--seed", 7)
    words += ("--set", "scene.layout=regular", "--out", "picks")
    status, out, _ = pick(*words, "--scenes", 1)
    assert status == 0
    assert "random container=table left 1 part (box): as it lies" in out
    with Path("picks/scenes.csv").open("a") as file:
        file.write("my note\n")
    seeds, empty_scene = [], planning.empty_scene
    monkeypatch.setattr(
        planning, "empty_scene", lambda **given: seeds.append(given["seed"]) or empty_scene(**given)
    )
    lines = list(map(json.loads, pick(*words, "--scenes", 2, "--json")[1].splitlines()))
    assert seeds == [8] * 4
    assert [(one["seed"], *one["settings"].values(), one["policy"]) for one in lines] == [
        (seed, container, policy)
        for seed in (7, 8)
        for container in ("bin", "table")
        for policy in ("highest", "random")
    ]
    assert (len(table("picks/scenes.csv")), len(table("picks/summary.csv"))) == (8, 4)
    assert "my note" in Path("picks/scenes.kept-1.csv").read_text()
    status, _, err = pick(*words, "--set", "object.friction=0.5")
    assert (status, "holds another run of picks: object.friction" in err) == (2, True)


def test_a_later_scene_that_cannot_be_made_only_fails(pick, monkeypatch):
    def full_at_1(seed, empty_scene=planning.empty_scene, **given):
        if seed == 1:
            raise InputError("scene.size_m", None, "the bin is full")
        return empty_scene(seed=seed, **given)

    monkeypatch.setattr(planning, "empty_scene", full_at_1)
    status, out, err = pick(TILE, "--set", "scene.layout=regular", "--scenes", 2, "--json")
    last = json.loads(out.splitlines()[1])
    assert (status, last["parts"], last["picked"], last["left"]) == (0, 1, 0, 1)
    assert last["cause"] == last["error"] == "scene.size_m: the bin is full"
    assert "1 of 2 scenes failed" in err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--parts", "10:6"), "--parts: must be at least 1, with the least first"),
        (("--parts", "six"), "--parts: must be a count or a range"),
        (("--parts", 999), "the limit for a scene"),
        (("--policy", "best"), "--policy"),
        (("--vary", "scene.sprad=0,1"), "did you mean scene.spread"),
        (("--vary", "scene.spread=0,1", "--set", "scene.spread=1"), "only one of"),
        (("--vary", "policy=random,highest"), "repeat --policy"),
        (("--set", "robot.hand=suction", "--set", "grip.rule=thesis"), "has its own reflex"),
        (("--video",), "needs --out"),
        (("--set", "scene.size_m=[0.1, 0.1, 0.1]"), "does not fit the bin"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pick, words, cause):
    status, out, err = pick(TILE, *words)
    assert (status, out) == (2, "")
    assert cause in err


def test_the_intervals_cover_the_truth_although_scenes_differ():
    rng, covered = np.random.default_rng(0), Counter()
    for _ in range(60):
        ease, attempts = rng.beta(3, 1, 30), rng.integers(6, 11, 30)
        ours, theirs = rng.binomial(attempts, ease), rng.binomial(attempts, 0.8 * ease)
        lines = [{"picked": a, "attempts": b} for a, b in zip(ours, attempts, strict=True)]
        share = Tally(None, lines, {}).share("success")
        gain = clustered_difference_interval(
            np.array([ours, attempts]), np.array([theirs, attempts])
        )
        covered.update(
            share=int(share.low < 0.75 < share.high), gain=int(gain.low < 0.15 < gain.high)
        )
        assert gain.high - gain.low < 0.25
    assert min(covered["share"], covered["gain"]) >= 51
    perfect = Tally(None, [{"picked": 5, "attempts": 5}] * 4, {}).share("success")
    assert perfect == pytest.approx((1, 0.025 ** (1 / 20), 1))
