"""Paired sweeps: the same seeds at every grid point, and the intervals of their differences."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from slip_control.errors import InputError
from slip_control.studies.journal import Entry
from slip_control.studies.sweeps import plots
from slip_control.studies.sweeps.analysis import analyse
from slip_control.studies.sweeps.report import write_report
from slip_control.studies.sweeps.running import run_plan
from slip_control.studies.sweeps.study import load_study
from slip_control.studies.sweeps.sweep import Sweep, read_sweep, row_of
from slip_control.trials.statistics import dependent_interval, paired_interval, statistic_interval
from support import cheap_trials

SPEED, FRICTION = "grip.j2_speed_rad_s", "object.friction"
INF = math.inf


def swept(folder=Path(), **request):
    plan = cheap_trials.plan(**request)
    jobs = [plan.job(trial, folder) for trial in range(plan.count)]
    entries = (Entry(trial=j.trial, result=cheap_trials.outcome(j.settings, j.seed)) for j in jobs)
    return Sweep(folder, plan, [row_of(plan, entry) for entry in entries])


def test_every_level_gets_the_same_seeds_and_draws(tmp_path):
    run_plan(cheap_trials.plan(tmp_path, paired=True), tmp_path / "out", workers=1)
    sweep = read_sweep(tmp_path / "out")
    assert [row["seed"] for row in sweep.rows] == [10, 11] * 3
    assert sorted(seed for seed, _, _ in cheap_trials.starts(tmp_path)) == [10] * 3 + [11] * 3
    assert len({(row["seed"], row[FRICTION]) for row in sweep.rows}) == 2
    assert (sweep.plan.version, cheap_trials.plan().version) == (2, 1)
    with pytest.raises(InputError, match="paired was true, and is now false"):
        run_plan(cheap_trials.plan(tmp_path), tmp_path / "out")


def test_a_study_pairs_and_the_flag_needs_a_grid(cli):
    Path("on.yaml").write_text("paired: Yes")
    Path("bad.yaml").write_text("paired: 2")
    assert load_study("on.yaml").paired
    assert "needs a grid" in cli("sweep", "--paired", "--out", "out")[2]
    assert "must be true or false" in cli("sweep", "--study", "bad.yaml", "--out", "out")[2]


def test_pairing_shows_an_effect_that_the_seeds_hide(tmp_path, monkeypatch):
    request = {"vary": {SPEED: "0.6,0.62", "object.mass_kg": "0.05,0.06"}, "repeats": 8}
    assert len(analyse(swept(**request)).rivals) == 3
    analysis = analyse(swept(tmp_path, paired=True, **request))
    assert [one.values[SPEED] for one in analysis.rivals] == [0.6]
    monkeypatch.setattr(plots, "rendered", lambda _: b"")
    write_report(analysis)
    with (tmp_path / "differences.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["measure"] == "displacement_m"]
    assert [row["where"] for row in rows[:2]] == ["object.mass_kg=0.05", "object.mass_kg=0.06"]
    assert [float(row["low_95"]) for row in rows] == pytest.approx([8e-5, 8e-5, 0, 0])
    assert [(row["pairs"], row["higher"]) for row in rows] == [("8", "8")] * 2 + [("8", "0")] * 2
    assert "<b>+0.08 (+0.08 to +0.08)</b>" in (tmp_path / "report.html").read_text()
    _, _, _, trials, held = next(analysis.summary())
    assert (trials, held) == (32, statistic_interval("share", [1] * 8))


def test_a_seeds_own_effect_is_not_credited_to_a_drawn_setting():
    def share(key):
        request = {"vary": {"object.mass_kg": "0.02:0.07:0.01"}, "draw": {key: "0.85:1"}}
        ranking = analyse(swept(paired=True, repeats=30, **request)).ranking
        return {one.key: one.effects["displacement_m"].share for one in ranking}[key]

    assert share("object.kinetic_ratio") < 0.25 < share(FRICTION)


def test_infinite_values_tie_with_each_other_and_outweigh_any_number():
    values = np.array([INF, INF, 1, 2, 3, 4, 5])
    assert paired_interval("median", values, np.array([INF, 1, 0, 0, 0, 0, 0])) == (3, 0, INF)
    assert paired_interval("median", np.array([1, 1]), np.array([INF, 0])).estimate == -INF
    assert math.isnan(paired_interval("share", values[:0], values[:0]).estimate)


def test_a_difference_of_shares_keeps_its_coverage_and_agrees_with_mcnemar():
    pairs = 8
    counts = np.array([(a, b, pairs - a - b) for a in range(9) for b in range(9 - a)])
    samples = ((np.repeat([1, 0, 1], n), np.repeat([0, 1, 1], n)) for n in counts)
    _, low, high = np.array([paired_interval("share", *sample) for sample in samples]).T
    gains = stats.binom.sf(counts[:, 0] - 1, counts[:, :2].sum(axis=1), 0.5) < 0.025
    assert (low > 0).tolist() == gains.tolist()
    assert np.median(high - low) < 1.5
    for gain, loss in ((a / 8, b / 8) for a in range(9) for b in range(9 - a)):
        holds = (low <= gain - loss) & (gain - loss <= high)
        chances = [gain, loss, 1 - gain - loss]
        assert stats.multinomial.pmf(counts[holds], pairs, chances).sum() >= 0.95


@pytest.mark.parametrize(("statistic", "values"), [("share", [0, 1, 1] * 4), ("median", range(12))])
def test_copies_of_a_trial_do_not_narrow_an_interval(statistic, values):
    found = dependent_interval(statistic, np.repeat(values, 5), 12)
    assert found == pytest.approx(statistic_interval(statistic, list(values)))
