"""Runs a sweep's plan in a folder, or what is left of it there."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import RunFolder, check_folder
from slip_control.studies.sweeps import sweep as files
from slip_control.studies.sweeps.cluster import ClusterPool
from slip_control.studies.sweeps.plan import PLAN, RECORDED, Plan
from slip_control.studies.sweeps.sweep import Row, Sweep, row_of, sweep_of
from slip_control.studies.sweeps.table import filled, set_edits_aside, write_table
from slip_control.trials.workers import WorkerPool

_WRITTEN = (
    *(files.TRIALS, files.SUMMARY, files.SENSITIVITY, files.DIFFERENCES),
    *(files.REPORT, files.BEST, files.FIGURES, RECORDED),
)
_TABLE_SHARE = 0.02
"""The most of a sweep's time that goes on keeping `trials.csv` up to date."""


def run_plan(
    plan: Plan,
    folder: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    progress: Callable[[int, Row | None], None] = lambda done, row: None,
    say: Callable[[str], None] = lambda message: None,
) -> Sweep:
    """Run every trial that the folder's journal lacks, and write `trials.csv`.

    Args:
        workers: How many trials run at once; by default one for each core or cluster thread.
        timeout_s: A trial that takes longer, by the wall clock, is recorded as failed.
        progress: Given the number of finished trials: once at the start, then with each new row.
        say: Given what the user should know.
    """
    if not (folder / PLAN).exists():
        for name in _WRITTEN:
            require_new_file(folder / name)
    wanted = plan.running_order()
    check_folder(plan, wanted, folder)
    pool = open_pool(workers, scheduler, timeout_s, say)
    with pool, RunFolder(plan, wanted, folder, say) as run:
        sweep = sweep_of(folder, run.plan, run.entries)
        set_edits_aside(sweep, say)
        progress(len(sweep.rows), None)
        try:
            _add_rows(sweep, run.run(pool), progress)
        finally:
            _update_table(sweep)
    return Sweep(folder=folder, plan=sweep.plan, rows=filled(plan, sweep.rows))


def open_pool(
    workers: int | None, scheduler: str | None, timeout_s: float | None, say: Callable[[str], None]
) -> WorkerPool | ClusterPool:
    """The processes of this machine, or those of the Dask cluster at `scheduler`."""
    if workers is not None and workers < 1:
        raise InputError("workers", None, f"must be 1 or more, not {workers}")
    if timeout_s is not None and not 0 < timeout_s < 1e9:
        raise InputError("timeout", None, f"must be a number of seconds above 0, not {timeout_s}")
    if scheduler is None:
        return WorkerPool(workers, timeout_s)
    return ClusterPool(scheduler, workers, timeout_s, say)


def _add_rows(
    sweep: Sweep, entries: Iterator[Entry], progress: Callable[[int, Row | None], None]
) -> None:
    due_s = 0.0
    for entry in entries:
        row = row_of(sweep.plan, entry)
        sweep.rows.append(row)
        if (began_s := time.monotonic()) >= due_s:
            _update_table(sweep)
            due_s = began_s + (time.monotonic() - began_s) / _TABLE_SHARE
        progress(len(sweep.rows), row)


def _update_table(sweep: Sweep) -> None:
    sweep.rows.sort(key=lambda row: row["trial"])
    write_table(sweep)
