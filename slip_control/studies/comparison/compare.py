"""Runs the comparison."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.recordings import read_labels
from slip_control.recordings.rig import require_pads
from slip_control.software import software
from slip_control.studies.comparison import contenders
from slip_control.studies.comparison.contenders import Settings
from slip_control.studies.comparison.real import real_table
from slip_control.studies.comparison.tables import Table, simulated_tables
from slip_control.studies.comparison.trials import Job, failed_rows, plan_jobs, run_job
from slip_control.trials.loop import check_simulated_loop
from slip_control.trials.scenario import load_scenario
from slip_control.trials.worker import CallLostError
from slip_control.trials.workers import WorkerPool

_COMPARED = ("detector.name", "detector.force_ratio", "grip.enabled", "grip.rule")


class Comparison(BaseModel):
    """The comparison's tables and where they came from, as `comparison.json` holds them.

    Attributes:
        changes: The user's settings, under those of each contender.
        detector: The one that the grips use.
    """

    format: str = "slip_control.comparison"
    version: int = 1
    trials: int
    first_seed: int
    changes: dict[str, Any]
    detector: str
    contenders: dict[str, dict[str, Any]]
    tables: list[Table]
    warnings: list[str]
    software: dict[str, str]


def compare(
    trials: int,
    first_seed: int,
    changes: Settings,
    labels: Sequence[Path] = (),
    workers: int | None = None,
    say: Callable[[str], None] = lambda message: None,
) -> tuple[Comparison, list[dict[str, Any]]]:
    """The comparison, and a row for each contender in each trial."""
    detectors = contenders.detectors()
    grips = contenders.grips()
    _check(changes, detectors | grips)
    for path in labels:
        read_labels(path)
    warnings: list[str] = []
    real = [real_table(path, changes, detectors, warnings.append, say) for path in labels]
    jobs = plan_jobs(trials, first_seed, changes, detectors, grips)
    rows = []
    say(f"Running {len(jobs)} simulated trials")
    for done, found in enumerate(_run(jobs, workers), 1):
        rows += found
        if done % 20 == 0:
            say(f"{done} of {len(jobs)} trials")
    warnings += [
        f"{row['name']}, {row['campaign']} seed {row['seed']} crashed: {row['error']}"
        for row in rows
        if row.get("error")
    ]
    detection, *others = simulated_tables(rows)
    comparison = Comparison(
        trials=trials,
        first_seed=first_seed,
        changes=changes,
        detector=load_scenario().detector.name,
        contenders=detectors | grips,
        tables=[detection, *real, *others],
        warnings=list(dict.fromkeys(warnings)),
        software=software(),
    )
    return comparison, rows


def _check(changes: Settings, everyone: dict[str, Settings]) -> None:
    """Refuse bad settings before any time is spent."""
    for key in changes:
        if key in _COMPARED:
            raise InputError("--set", key, "is what the comparison varies, so it cannot be set")
    for own in everyone.values():
        scenario = load_scenario().with_settings(changes | own)
        require_pads(scenario.robot.load().hand, "compare")
        check_simulated_loop(scenario)


def _run(jobs: list[Job], workers: int | None) -> Iterator[list[dict[str, Any]]]:
    if workers == 1:
        yield from map(run_job, jobs)
        return
    with WorkerPool(workers) as pool:
        futures = [pool.submit(run_job, job) for job in jobs]
        for job, future in zip(jobs, futures, strict=True):
            try:
                yield future.result()
            except CallLostError as error:
                yield failed_rows(job, str(error))
