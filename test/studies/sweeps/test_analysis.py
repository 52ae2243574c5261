import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from slip_control.studies.journal import Entry
from slip_control.studies.sweeps import planning
from slip_control.studies.sweeps.analysis import analyse
from slip_control.studies.sweeps.report import write_report
from slip_control.studies.sweeps.sensitivity import effects
from slip_control.studies.sweeps.sweep import Sweep, row_of
from slip_control.trials.scenario import load_scenario
from support import cheap_trials

SPEED, FRICTION, MASS = "grip.j2_speed_rad_s", "object.friction", "object.mass_kg"


def swept(**request):
    plan = cheap_trials.plan(**request)
    results = (
        cheap_trials.outcome(plan.settings(plan.values(trial)), plan.seed + trial)
        for trial in range(plan.count)
    )
    rows = [row_of(plan, Entry(trial=trial, result=one)) for trial, one in enumerate(results)]
    return Sweep(Path(), plan, rows)


def test_shares_are_the_first_order_indices_of_ishigamis_function():
    x = np.random.default_rng(0).uniform(-np.pi, np.pi, (3, 6000))
    y = np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])
    found = effects(list(np.floor((x + np.pi) / (2 * np.pi) * 40)), y)
    assert [effect.share for effect in found] == pytest.approx([0.3139, 0.4424, 0], abs=0.03)
    assert [effect.clear for effect in found] == [True, True, False]


def test_one_setting_gives_the_p_value_of_scipys_anova():
    groups = np.random.default_rng(1).normal([[0], [0.5], [1]], 1, (3, 12))
    (effect,) = effects([np.repeat([0, 1, 2], 12)], groups.ravel())
    assert effect.p_value == pytest.approx(stats.f_oneway(*groups).pvalue)


def test_many_levels_earn_no_share_by_chance():
    rng = np.random.default_rng(2)
    found = [effects([np.arange(60) % 20], rng.normal(size=60))[0] for _ in range(100)]
    assert np.mean([effect.share for effect in found]) < 0.1  # Uncorrected, it would be 0.32.


@pytest.mark.parametrize(
    "request_",
    [
        {"vary": {MASS: "0.02,0.05", FRICTION: "0.5,1", SPEED: "0.1:1:0.1"}, "draw": {}},
        {
            "vary": {},
            "draw": {MASS: "0.02:0.08", FRICTION: "0.1:1", SPEED: "0.1:1"},
            "repeats": 400,
        },
    ],
    ids=["grid", "draws"],
)
def test_the_ranking_and_the_best_are_the_known_ones(request_):
    analysis = analyse(swept(**request_))
    assert [ranked.key for ranked in analysis.ranking] == [SPEED, FRICTION, MASS]
    if request_["vary"]:
        assert (analysis.best.values[SPEED], analysis.best.values[FRICTION]) == (0.6, 1)
    else:
        low, high = map(float, analysis.best.values[SPEED].split(" to "))
        assert low < 0.6 < high


def test_the_best_is_never_one_that_crushes_and_ties_are_said():
    sweep = swept(vary={SPEED: "0.1,0.5,0.6,0.7"}, draw={}, repeats=10)
    for row in sweep.rows:
        row["crushed"] = row[SPEED] == 0.6
    analysis = analyse(sweep)
    assert {one.values[SPEED] for one in (analysis.best, *analysis.rivals)} == {0.5, 0.7}
    assert "cannot tell it from 1 of the other 3" in analysis.verdict()


def test_slips_that_never_stopped_count_against_their_setting(tmp_path):
    """At 0.5 rad/s the three slips that stop are the quickest of all, but seven never do."""
    sweep = swept(vary={SPEED: "0.5,0.6"}, draw={}, repeats=10)
    for row in sweep.rows:
        stopped_s = 0.1 if row[SPEED] == 0.6 else 0.01 if row["trial"] < 3 else None
        row |= {"slip_onset_s": 1.0, "correction_time_s": stopped_s}
    analysis = analyse(Sweep(tmp_path, sweep.plan, sweep.rows), "correction_time")
    assert [
        (one.values[SPEED], one.goal.estimate, one.infinite) for one in analysis.candidates
    ] == [
        (0.6, 0.1, 0),
        (0.5, np.inf, 7),
    ]
    write_report(analysis)
    with (tmp_path / "summary.csv").open() as file:
        lines = [row for row in csv.DictReader(file) if row["measure"] == "correction_time_s"]
    shown = ("level", "trials", "estimate", "infinite", "mean")
    assert [[line[key] for key in shown] for line in lines] == [
        ["", "20", "0.1", "7", "inf"],
        ["0.5", "10", "inf", "7", "inf"],
        ["0.6", "10", "0.1", "0", "0.1"],
    ]
    assert "7 never, n = 10" in (tmp_path / "report.html").read_text()


def test_a_setting_that_only_makes_values_infinite_has_an_effect():
    (effect,) = effects([np.repeat([0, 1], 10)], np.repeat([0.1, np.inf], 10))
    assert (effect.share, effect.clear) == (pytest.approx(1), True)


def test_too_few_trials_give_no_sensitivity():
    (ranked,) = analyse(swept(draw={}, repeats=1)).ranking
    assert np.isnan(ranked.share)


def test_a_sweep_in_which_every_trial_failed_has_no_best():
    plan = cheap_trials.plan()
    rows = [row_of(plan, Entry(trial=trial, error="crashed")) for trial in range(plan.count)]
    analysis = analyse(Sweep(Path(), plan, rows))
    assert (analysis.best, analysis.verdict()) == (None, "No trial gave a result.")


@pytest.mark.slow
def test_the_command_writes_a_report_in_which_users_text_stays_text(cli, tmp_path, monkeypatch):
    make_plan, formula, markup = planning.make_plan, "=cmd|calc!A1", r"<script>$\bad$</script>"
    cheap = {"function": cheap_trials.FUNCTION}
    monkeypatch.setattr(planning, "make_plan", lambda one: make_plan(one).model_copy(update=cheap))
    failing = json.dumps({"4": "raise"})
    names = f"name={formula},{markup},{failing}"
    options = ("--vary", names, "--set", "pour.total_kg=0.1", "--repeats", 2, "--workers", 1)
    status, printed, errors = cli("sweep", *options, "--out", "out", "--json")
    assert status == 0
    assert [json.loads(line)["seed"] for line in printed.splitlines()] == list(range(6))
    assert "1 of 6 trials failed" in errors
    assert load_scenario("out/best.yaml").pour.total_kg == 0.1

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "out" / "report.html").read_text())
    assert "img" in tags
    assert not tags & {"script", "b"}
    assert {markup, "ValueError: =1+1 <b>went wrong</b>"} <= set(texts)

    assert cli("list", "out", "--csv", "out/list.csv")[0] == 0
    for name in ("trials", "summary", "list"):
        with (tmp_path / "out" / f"{name}.csv").open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert f"'{formula}" in cells
        assert not [cell for cell in cells if cell.startswith("=")]
