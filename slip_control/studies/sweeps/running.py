"""Runs a plan in a folder, or what is left of it there."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.software import file_digest, software_differences
from slip_control.stored import load_json, save_json
from slip_control.studies.sweeps import sweep as files
from slip_control.studies.sweeps.journal import JOURNAL, Entry, Journal
from slip_control.studies.sweeps.plan import PLAN, Plan
from slip_control.studies.sweeps.pools import Job, Pool, cluster_workers, local_workers, outcomes
from slip_control.studies.sweeps.sweep import Row, Sweep, read_sweep, row_of, trial_folder
from slip_control.studies.sweeps.table import filled, replacing, set_edits_aside, write_table
from slip_control.trials.workers import usable_cores

_WRITTEN = (
    *(files.TRIALS, files.SUMMARY, files.SENSITIVITY),
    *(files.REPORT, files.BEST, files.FIGURES, files.RECORDED),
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
    if workers is not None and workers < 1:
        raise InputError("workers", None, f"must be 1 or more, not {workers}")
    if timeout_s is not None and not 0 < timeout_s < 1e9:
        raise InputError("timeout", None, f"must be a number of seconds above 0, not {timeout_s}")
    _check_folder(plan, folder)
    token = secrets.token_hex(8)
    with ExitStack() as stack:
        pool = stack.enter_context(
            cluster_workers(token, scheduler, workers, say)
            if scheduler is not None
            else local_workers(token, workers or usable_cores())
        )
        journal = stack.enter_context(closing(Journal(folder)))
        sweep = _open(plan, folder, say)
        set_edits_aside(sweep, say)
        progress(len(sweep.rows), None)
        try:
            _gather(sweep, pool, _jobs(sweep, token, timeout_s), journal, progress)
        finally:
            _refresh(sweep)
    return Sweep(folder, sweep.plan, filled(plan, sweep.rows))


def _check_folder(plan: Plan, folder: Path) -> None:
    if not (folder / PLAN).exists():
        for name in _WRITTEN:
            require_new_file(folder / name)
        if (folder / JOURNAL).exists() and (folder / JOURNAL).stat().st_size:
            raise InputError(folder, None, f"has a {JOURNAL} but no {PLAN}; choose a new folder")
    elif differences := plan.differences(load_json(folder / PLAN, Plan)):
        cause = "; ".join(one if len(one) < 200 else f"{one[:200]}…" for one in differences[:3])
        raise InputError(folder, None, f"holds another sweep: {cause}. Choose a new folder")


def _open(plan: Plan, folder: Path, say: Callable[[str], None]) -> Sweep:
    """Call it with the journal's lock held."""
    _check_folder(plan, folder)
    sweep = read_sweep(folder, say) if (folder / PLAN).exists() else Sweep(folder, plan, [])
    if not sweep.rows:
        with replacing(folder / PLAN) as scratch:
            save_json(scratch, plan)
        return Sweep(folder, plan, [])
    changes = software_differences(sweep.plan.software, plan.software)
    if changes and len(sweep.rows) < plan.count:
        cause = f"was begun with other software (now {'; '.join(changes)})"
        raise InputError(folder, None, f"{cause}. Go back to that, or choose a new folder")
    return sweep


def _jobs(sweep: Sweep, token: str, timeout_s: float | None) -> Iterator[Job]:
    """One repeat at every point before the next repeat, so that a partial table shows a curve."""
    plan, folder = sweep.plan, sweep.folder.resolve()
    done = {row["trial"] for row in sweep.rows}
    # A worker that is to write into the folder proves that it sees it by reading the plan.
    shared = {str(folder / PLAN): file_digest(folder / PLAN)} if plan.record else {}
    for trial in sorted(set(range(plan.count)) - done, key=lambda one: (one % plan.repeats, one)):
        yield {
            "sweep": token,
            "trial": trial,
            "function": plan.function,
            "settings": plan.settings(plan.values(trial)),
            "seed": plan.seed + trial,
            "folder": str(trial_folder(folder, trial)) if plan.record else None,
            "timeout_s": timeout_s,
            "software": plan.software,
            "files": plan.files | shared,
        }


def _gather(
    sweep: Sweep,
    pool: Pool,
    jobs: Iterator[Job],
    journal: Journal,
    progress: Callable[[int, Row | None], None],
) -> None:
    due_s = 0.0
    for outcome in outcomes(pool, jobs):
        entry = Entry.model_validate(outcome)
        journal.add(entry)
        sweep.rows.append(row := row_of(sweep.plan, entry))
        if (began_s := time.monotonic()) >= due_s:
            _refresh(sweep)
            due_s = began_s + (time.monotonic() - began_s) / _TABLE_SHARE
        progress(len(sweep.rows), row)


def _refresh(sweep: Sweep) -> None:
    sweep.rows.sort(key=lambda row: row["trial"])
    write_table(sweep)
