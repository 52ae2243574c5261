"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from slip_control.errors import InputError
from slip_control.studies.sweeps.running import run_plan
from slip_control.studies.sweeps.sweep import read_sweep
from support.cheap_trials import has_ended, plan, starts, table, until

pytest.importorskip("distributed", reason="needs the cluster extra")


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address and process."""
    started, environment = [], os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}

    def start(kind, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *map(str, options)]
        started.append(subprocess.Popen(command, env=environment, cwd=tmp_path))

    file = tmp_path / "scheduler.json"
    try:
        start("scheduler", "--port", 0, "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        yield address, started[0]
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows_though_a_worker_and_then_the_scheduler_die(
    tmp_path, cluster, undisturbed
):
    (address, scheduler), second = cluster, tmp_path / "second"
    second.mkdir()
    interrupted = plan(second, {11: "wait"})
    with ThreadPoolExecutor(1) as thread:
        try:
            waiting = plan(tmp_path, {12: "wait"})
            running = thread.submit(run_plan, waiting, tmp_path / "out", scheduler=address)
            held_up = until(lambda: [one for one in starts(tmp_path) if one[0] == 12])
            os.kill(held_up[0][2], signal.SIGKILL)  # The Dask worker, not only its child.
            until(lambda: has_ended(held_up[0][1]))
            (tmp_path / "go").touch()
            assert not running.result(120).failures
            assert table(tmp_path / "out") == undisturbed
            assert all(has_ended(pid) for _, pid, _ in starts(tmp_path))

            running = thread.submit(run_plan, interrupted, second / "out", 1, address)
            until(lambda: len(starts(second)) == 4)
        finally:
            scheduler.kill()
        with pytest.raises(InputError, match="finished trials are kept"):
            running.result(120)
    assert len(read_sweep(second / "out").rows) == 3
    (second / "go").touch()
    run_plan(interrupted, second / "out", 1)
    assert table(second / "out") == undisturbed
