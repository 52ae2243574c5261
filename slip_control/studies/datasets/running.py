"""Runs a data set's plan in a folder, or what is left of it there."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.learning.dataset.description import CARD, DESCRIPTION, TRIAL_FILES, trial_file
from slip_control.learning.dataset.reader import Dataset, read_dataset
from slip_control.limits import DATASET_TRIALS
from slip_control.studies.datasets.describing import describe, write_description
from slip_control.studies.datasets.plan import DatasetPlan
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import RunFolder, check_folder
from slip_control.studies.sweeps.running import open_pool
from slip_control.studies.sweeps.sweep import TRIALS, Row, row_of


def run_dataset(
    plan: DatasetPlan,
    trials: int,
    folder: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    progress: Callable[[int, Row | None], None] = lambda done, row: None,
    say: Callable[[str], None] = lambda message: None,
) -> Dataset:
    """Run those of the first `trials` that the folder lacks, and describe them; see `run_plan`.

    The finished trials are described even if the run is interrupted.
    """
    if not isinstance(trials, int | np.integer) or trials < 1:
        raise InputError("trials", None, f"must be a whole number from 1, not {trials!r}")
    DATASET_TRIALS.check(trials, "trials")
    if not (folder / plan.FILE).exists():
        for name in (DESCRIPTION, CARD, TRIALS, TRIAL_FILES):
            require_new_file(folder / name)
    wanted = range(trials)
    check_folder(plan, wanted, folder)
    pool = open_pool(workers, scheduler, timeout_s, say)
    with pool, RunFolder(plan, wanted, folder, say) as run:
        for entry in list(run.entries.values()):
            if _lost_its_file(entry, folder):
                del run.entries[entry.trial]
        if trial_file(folder, trials).exists():
            say(f"{folder} has over {trials} trials; the rest are kept, but left out of the set")
        progress(len(run.entries), None)
        try:
            for entry in run.run(pool):
                progress(len(run.entries), row_of(run.plan, entry))
        finally:
            if run.entries:
                described = describe(run.plan, run.entries, trials, folder)
                write_description(described, run.plan, run.entries, folder)
    return read_dataset(folder)


def _lost_its_file(entry: Entry, folder: Path) -> bool:
    """It was deleted, or cut short in a copy."""
    path = trial_file(folder, entry.trial)
    size = path.stat().st_size if path.is_file() else None
    return entry.result is not None and size != entry.result["bytes"]
