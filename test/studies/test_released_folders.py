"""Folders that release 0.1.0 wrote, with the options below."""

import json
import shutil
from pathlib import Path

import pytest

import slip_control as sc
from slip_control.software import software

RELEASED = Path(__file__).with_name("released")
QUICK = ("--set", "pour.rate_kg_s=0.15", "--workers", 1)
SWEEP = ("sweep", "--vary", "grip.enabled=true,false", *QUICK, "--out", "sweep")
HELD = """
needs: [{id: N, title: It works}]
measures:
  - {id: OH, title: Held, traces: N, quantity: held, campaigns: corrected, threshold: above 97 %}
"""


@pytest.fixture
def folders(tmp_path):
    return shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


@pytest.mark.slow
def test_a_finished_sweep_is_read_and_reported_again_without_a_trial(cli, folders):
    assert [row["held"] for row in sc.read_sweep(folders / "sweep").rows] == [True, False]
    status, _, said = cli(*SWEEP, "--goal", "peak_force_n")
    assert (status, "2 of 2 trials are done" in said) == (0, True)
    for name in ("journal.jsonl", "sweep.json"):
        assert (folders / "sweep" / name).read_bytes() == (RELEASED / "sweep" / name).read_bytes()
    assert (folders / "sweep" / "report.html").exists()
    assert not list(folders.glob("sweep/trials.kept*"))


@pytest.mark.slow
def test_a_cut_sweep_resumes_only_under_the_software_that_began_it(cli, folders):
    journal = folders / "sweep" / "journal.jsonl"
    first = journal.read_text().splitlines(keepends=True)[0]
    journal.write_text(first)
    status, _, said = cli(*SWEEP)
    assert (status, "was begun with other software" in said) == (2, True)

    plan = folders / "sweep" / "sweep.json"
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"software": software()}))
    assert cli(*SWEEP)[0] == 0
    assert journal.read_text().startswith(first)
    rows = sc.read_sweep(folders / "sweep").rows
    assert [(row["status"], row["held"]) for row in rows] == [("ok", True), ("ok", False)]


@pytest.mark.parametrize(
    "where", [("--out", "verification"), ("--from", "verification", "--out", "new")]
)
def test_a_verifications_trials_are_judged_again_but_never_added_to(cli, folders, where):
    (folders / "held.yaml").write_text(HELD)
    verify = ("verify", "--requirements", "held.yaml", *QUICK, "--json", *where)
    status, _, said = cli(*verify, "--trials", 2)
    assert (status, "no trial can be added" in said) == (2, True)
    status, out, _ = cli(*verify, "--trials", 1)
    found = json.loads(out)
    assert (status, found["trials"], found["figures"]["held"]) == (0, {"corrected": 1}, 1)
    assert "other software" in found["warnings"][0]
