import csv
import json
from pathlib import Path

import pytest

from slip_control.studies import run_folder
from slip_control.studies.journal import Entry
from slip_control.studies.requirements import running
from support.made_up_trials import GOOD

MINE = """
needs: [{id: N, title: It works}]
measures:
  - {id: PDS, title: a, traces: N, quantity: detected, campaigns: slipping, threshold: above 97 %}
  - {id: OH, title: b, traces: N, quantity: held, campaigns: corrected, threshold: above 97 %}
"""
VERIFY = ("verify", "--requirements", "mine.yaml", "--seed", 1000, "--workers", 1, "--json")


@pytest.fixture
def verify(cli):
    Path("mine.yaml").write_text(MINE)
    return lambda *arguments: cli(*VERIFY, *arguments)


@pytest.fixture
def asked(monkeypatch):
    """Stands in for the workers, and notes the seeds. Ctrl-C comes when the fourth is due."""
    seeds, stops = [], [3]

    def run_jobs(_, jobs):
        for job in jobs:
            if len(seeds) in stops:
                stops.clear()
                raise KeyboardInterrupt
            seeds.append(job.seed)
            yield Entry(trial=job.trial, result=GOOD)

    monkeypatch.setattr(run_folder, "run_jobs", run_jobs)
    return seeds


@pytest.mark.slow
def test_it_fails_with_a_crippled_detector_and_with_correction_off(verify):
    """`slipping` never corrects, so the miss there is the detector's alone."""
    deaf = ("--set", "detector.name=correlation", "--set", "detector.correlation_threshold=50")
    off = ("--set", "grip.enabled=false", "--set", "pour.rate_kg_s=0.1")
    status, out, _ = verify("--trials", 1, "--out", "out", *deaf, *off)
    assert (status, json.loads(out)["failed"]) == (1, ["N", "PDS", "OH"])
    with Path("out/trials.csv").open() as file:
        rows = [(row["campaign"], row["held"], row["error"]) for row in csv.DictReader(file)]
    assert rows == [("slipping", "false", ""), ("corrected", "false", "")]


def test_no_trial_runs_twice_after_a_stop_or_in_a_longer_run(verify, asked):
    assert verify("--trials", 3, "--out", "out")[0] == 130
    with Path("out/journal.jsonl").open("a") as journal:
        journal.write('{"version": 1, "trial": 7, "res')
    status, _, said = verify("--trials", 3, "--out", "out", "--set", "grip.enabled=false")
    assert (status, "--set was nothing, and is now grip.enabled=False" in said) == (2, True)

    status, out, _ = verify("--trials", 3, "--out", "out")
    assert (status, json.loads(out)["verdicts"]) == (0, {"not shown": 3})
    assert asked == [1000, 1002, 1005, 1007, 1010, 1012]

    status, _, said = verify("--trials", 4, "--out", "out")
    assert (status, "--from out" in said) == (2, True)
    status, out, _ = verify("--trials", 4, "--out", "more", "--from", "out")
    assert (status, json.loads(out)["trials"]) == (0, {"slipping": 4, "corrected": 4})
    Path("mine.yaml").write_text(MINE.replace("97", "10"))
    status, out, _ = verify("--trials", 4, "--out", "again", "--from", "more")
    assert (status, json.loads(out)["verdicts"]) == (0, {"met": 3})
    assert asked[6:] == [1015, 1017]


def test_chosen_campaigns_have_their_own_counts_and_another_run_goes_beside(verify, asked):
    assert verify("--campaign", "corrected=1", "--out", "nominal")[0] == 0
    chosen = ("--campaign", "tasks=1", "--campaign", "corrected", "--trials", 1)
    field = ("--set", "mismatch.level=field", "--set", "grip.calibration=none")
    status, out, _ = verify(*chosen, *field, "--out", "field", "--beside", "nominal")
    assert (status, json.loads(out)["trials"]) == (0, {"corrected": 1, "tasks": 1})
    assert asked == [1002, 1002, 1000]
    header, _, detected, held, *_ = Path("field/headline.md").read_text("utf-8").splitlines()
    last_cells = [line.split("|")[-2].strip() for line in (header, detected, held)]
    assert last_cells == ["Nominal robot", "not run", "1 of 1 (100 %)"]


def test_an_older_run_is_judged_without_the_campaigns_that_it_lacks(verify, asked, monkeypatch):
    verify("--trials", 1, "--out", "out")
    edited = running.software() | {"source": "edited"}
    monkeypatch.setattr(running, "software", lambda: edited)
    newer = "  - {id: T, title: c, quantity: held_gap, campaigns: tasks, threshold: at most 5 %}"
    Path("mine.yaml").write_text(f"{MINE}{newer}\n  - {{id: D, title: d, demonstration: cup}}")
    status, out, _ = verify("--trials", 1, "--out", "new", "--from", "out", "--no-demonstrations")
    assert (status, json.loads(out)["verdicts"]) == (0, {"not shown": 5})


def test_trials_of_other_software_are_reported_but_never_mixed(verify, asked, monkeypatch):
    verify("--trials", 1, "--out", "out")
    edited = running.software() | {"source": "edited"}
    monkeypatch.setattr(running, "software", lambda: edited)
    status, out, _ = verify("--trials", 1, "--out", "same", "--from", "out")
    assert (status, "other software" in json.loads(out)["warnings"][0]) == (0, True)
    assert verify("--trials", 2, "--out", "more", "--from", "out")[0] == 2
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--set", "grip.enable=false"), "did you mean grip.enabled"),
        (("--set", "detector.model=lost.json"), "lost.json"),
        (("--requirements", "lost.yaml"), "lost.yaml: cannot be read"),
        (("--from", "nowhere"), "nowhere"),
        (("--beside", "nowhere"), "nowhere"),
        (("--campaign", "task"), "choose from slipping"),
        (("--campaign", "tasks=0"), "needs a count"),
        (("--campaign", "tasks", "--campaign", "tasks=3"), "given twice"),
        (("--out", "mine.yaml/out"), "mine.yaml/out: cannot be written"),
    ],
)
def test_bad_input_stops_it_before_anything_is_written(verify, arguments, said):
    status, out, err = verify("--out", "out", *arguments)
    assert (status, out, said in err, Path("out").exists()) == (2, "", True, False)


def test_the_requirements_can_be_copied_edited_and_listed(cli):
    assert cli("requirements", "--out", "kit")[0] == 0
    assert {"slip_control_trial.m", "requirements.reqif"} < {p.name for p in Path("kit").iterdir()}
    assert "satisfy" not in Path("kit/system.sysml").read_text("utf-8")
    with Path("kit/requirements.yaml").open("a") as file:
        file.write("  - {id: MINE, title: '[bold]x'}\n")
    status, out, err = cli("requirements", "--requirements", "kit/requirements.yaml")
    assert (status, "[bold]x" in out, "untraced: MINE" in err) == (0, True, True)
    assert cli("requirements", "--out", "kit")[0] == 2
