"""Real worker processes and real kills, around a trial that costs nothing."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from slip_control.errors import InputError
from slip_control.resources import resource
from slip_control.studies.journal import Journal
from slip_control.studies.sweeps.running import run_plan
from slip_control.studies.sweeps.sweep import read_sweep
from support.cheap_trials import has_ended, plan, starts, table, until


@pytest.mark.slow
def test_two_workers_give_the_rows_of_one_though_one_is_killed(tmp_path, undisturbed):
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run_plan, plan(tmp_path, {10: "wait"}), tmp_path / "out", 2)
        try:
            until(lambda: len(starts(tmp_path)) == 6)
            os.kill(next(pid for seed, pid, _ in starts(tmp_path) if seed == 10), signal.SIGKILL)
        finally:
            (tmp_path / "go").touch()
        assert not running.result().failures
    assert table(tmp_path / "out") == undisturbed
    assert sorted(seed for seed, _, _ in starts(tmp_path)) == [10, 10, 11, 12, 13, 14, 15]
    assert all(has_ended(pid) for _, pid, _ in starts(tmp_path))


@pytest.mark.slow
def test_a_killed_sweep_resumes_without_repeating_or_losing_a_trial(tmp_path, undisturbed):
    orders, out = {11: "wait"}, tmp_path / "out"
    code = (
        "import pathlib; from support import cheap_trials;"
        "from slip_control.studies.sweeps.running import run_plan;"
        f"run_plan(cheap_trials.plan({str(tmp_path)!r}, {orders}), pathlib.Path({str(out)!r}), 1)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as sweep:
        try:
            until(lambda: len(starts(tmp_path)) == 4)
            with pytest.raises(InputError, match=r"another sweep.* is running"):
                run_plan(plan(tmp_path, orders), out)
        finally:
            sweep.kill()
    until(lambda: has_ended(starts(tmp_path)[0][1]))
    assert [row["seed"] for row in read_sweep(out).rows] == [10, 12, 14]
    with (out / "journal.jsonl").open("a") as journal:
        journal.write('{"version":1,"trial":1,"result":{"held":tr')
    (tmp_path / "go").touch()

    said, counts = [], []
    run_plan(plan(tmp_path, orders), out, 1, None, None, lambda n, _: counts.append(n), said.append)
    assert table(out) == undisturbed
    assert [seed for seed, _, _ in starts(tmp_path)] == [10, 12, 14, 11, 11, 13, 15]
    assert counts == [3, 4, 5, 6]
    assert len(said) == 1
    assert "skipped 1 cut" in said[0]
    assert len(read_sweep(out).rows) == 6


@pytest.mark.slow
def test_trials_that_raise_or_kill_their_worker_fail_alone(tmp_path, undisturbed):
    sweep = run_plan(plan(tmp_path, {12: "raise", 13: "die"}), tmp_path / "out", 2)
    assert [(row["seed"], row["held"], row["error"]) for row in sweep.failures] == [
        (12, False, "ValueError: =1+1 <b>went wrong</b>"),
        (13, False, "its worker died 3 times, last by signal 9 (Killed)"),
    ]
    rows = table(tmp_path / "out")
    assert rows[:2] + rows[4:] == undisturbed[:2] + undisturbed[4:]
    assert (rows[2]["status"], rows[2]["displacement_m"]) == ("failed", "")
    assert "cheap_trials.py" in (tmp_path / "out" / "journal.jsonl").read_text()


def test_a_trial_that_hangs_fails_at_the_timeout(tmp_path):
    hanging = plan(tmp_path, {10: "hang"}, vary={}, repeats=1)
    (row,) = run_plan(hanging, tmp_path / "out", timeout_s=0.2).failures
    assert row["error"] == "it ran for more than 0.2 s"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_plan(plan(), tmp_path_factory.mktemp("finished"), 1).folder


@pytest.fixture
def begun(finished, tmp_path):
    """A folder with four of its six trials."""
    journal = shutil.copytree(finished, tmp_path / "out") / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:4]))
    (journal.parent / "trials.csv").unlink()
    return journal.parent


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 11}, "seed was 10, and is now 11"),
        ({"repeats": 3}, "repeats was 2"),
        ({"vary": {"grip.j2_speed_rad_s": "0.2,0.6"}}, "was 0.2,0.6,1, and is now 0.2,0.6"),
        ({"draw": {"object.friction": "0.5:1:log"}}, "is now drawn log-uniformly"),
        ({"settings": {"pour.total_kg": 0.1}}, "pour.total_kg was 0.5, and is now 0.1"),
    ],
)
def test_another_plan_is_refused_and_nothing_is_touched(begun, change, message):
    before = {path: path.read_bytes() for path in begun.iterdir()}
    with pytest.raises(InputError, match=f"holds another sweep: .*{message}"):
        run_plan(plan(**change), begun)
    assert {path: path.read_bytes() for path in begun.iterdir()} == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"software": {"mujoco": "1"}}, "other software .*, not 1"), ({"version": 3}, "upgrade")],
)
def test_a_folder_from_other_software_is_refused(begun, change, message):
    stored = json.loads((begun / "sweep.json").read_text())
    (begun / "sweep.json").write_text(json.dumps(stored | change))
    with pytest.raises(InputError, match=message):
        run_plan(plan(), begun)


def test_a_users_table_is_never_overwritten(begun, tmp_path, undisturbed):
    for folder in (begun, tmp_path):
        (folder / "trials.csv").write_text("my notes")
    with pytest.raises(InputError, match="already exists"):
        run_plan(plan(), tmp_path)
    run_plan(plan(), begun, 1)
    assert (begun / "trials.kept-1.csv").read_text() == "my notes"
    assert table(begun) == undisturbed


def test_a_folder_from_before_a_setting_and_a_column_existed_resumes(begun, undisturbed):
    stored = json.loads((begun / "sweep.json").read_text())
    del stored["scenarios"]["rigid_cup"]["disturbance"]
    (begun / "sweep.json").write_text(json.dumps(stored))
    (begun / "trials.csv").write_text("seed,status\n10,ok\n")
    run_plan(plan(), begun, 1)
    assert table(begun) == undisturbed
    assert not list(begun.glob("trials.kept*"))


@pytest.mark.slow
def test_a_worker_that_differs_stops_the_sweep_and_fails_no_trial(tmp_path):
    ours = plan()
    other = ours.model_copy(update={"software": ours.software | {"mujoco": "0.1"}})
    with pytest.raises(InputError, match=r"the worker on .*: has mujoco .*, not 0\.1"):
        run_plan(other, tmp_path / "out", 1)

    model = shutil.copy(resource("config", "models", "control.json"), tmp_path)
    with_model = plan(settings={"detector.model": model})
    (tmp_path / "control.json").write_text("changed")
    with pytest.raises(InputError, match="holds another sweep"):
        run_plan(with_model, tmp_path / "out", 1)
    with pytest.raises(InputError, match=r"has other contents in .*control\.json"):
        run_plan(with_model, tmp_path / "again", 1)
    assert not read_sweep(tmp_path / "again").rows


def test_workers_that_cannot_start_fail_no_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(InputError, match="cannot start a process for trials: it ends by exit 1"):
        run_plan(plan(), tmp_path, 1)
    assert not read_sweep(tmp_path).rows
    with closing(Journal(tmp_path)):  # The folder is free again.
        pass
