"""The whole of `verify`: demonstrations, trials, verdicts and files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.software import software_differences
from slip_control.stored import load_json
from slip_control.studies.journal import read_journal
from slip_control.studies.requirements.campaigns import (
    CAMPAIGNS,
    INTERLEAVED,
    campaign_of,
    campaign_scenario,
    campaign_size,
)
from slip_control.studies.requirements.catalogue import Requirement
from slip_control.studies.requirements.demonstrations import Outcome, demonstrate
from slip_control.studies.requirements.outputs import REPORTS, SUMMARY, write_reports
from slip_control.studies.requirements.running import Plan, make_plan, wanted_trials
from slip_control.studies.requirements.verification import (
    Verification,
    assemble,
    campaigns_called_for,
    demonstrations_called_for,
)
from slip_control.studies.run_folder import RunFolder, check_folder, finished_trials
from slip_control.trials.scenario import load_scenario
from slip_control.trials.workers import WorkerPool

Progress = Callable[[str, int, int], None]
"""Given `demonstrations` or `trials`, how many are done, and how many there are."""


def verify(
    entries: Sequence[Requirement],
    folder: Path,
    trials: int,
    first_seed: int,
    changes: Mapping[str, Any] | None = None,
    *,
    reuse: Path | None = None,
    counts: Mapping[str, int] | None = None,
    demonstrations: bool = True,
    beside: Path | None = None,
    workers: int | None = None,
    progress: Progress = lambda what, done, count: None,
) -> Verification:
    """Verify into `folder`, taking up a run that was cut short there.

    Args:
        changes: Settings by their dotted keys, for every trial.
        reuse: The folder of an earlier run, whose trials are not run again.
        counts: The campaigns to run and their sizes; by default, all that `entries` name.
        beside: The folder of a finished run, whose figures join the headline.
    """
    _require_unfinished(folder)
    load_scenario().with_settings(changes or {}).require_reference_rig("verify")
    current = make_plan(first_seed, changes or {})
    other = load_json(beside / SUMMARY, Verification) if beside else None
    if not counts:
        names = _possible(campaigns_called_for(entries), current, reuse or folder)
        counts = {name: campaign_size(name, trials) for name in names}
    wanted = wanted_trials(counts)
    plan, reused = finished_trials(current, wanted, reuse) if reuse else (current, {})
    check_folder(plan, wanted, folder)
    _check_settings(plan, list(counts))
    outcomes = _demonstrate(entries, plan, progress) if demonstrations else {}
    with WorkerPool(workers) as pool, RunFolder(plan, wanted, folder, reused=reused) as run:
        progress("trials", len(run.entries), len(wanted))
        for _ in run.run(pool):
            progress("trials", len(run.entries), len(wanted))
    rows = [run.plan.row(run.entries[trial]) for trial in wanted]
    warnings = []
    if now := "; ".join(software_differences(run.plan.software, current.software)):
        warnings.append(f"The trials ran with other software than the demonstrations (now {now}).")
    origin = run.plan.model_dump(include={"first_seed", "changes", "software"})
    verification = assemble(entries, rows, outcomes, warnings, **origin)
    write_reports(folder, verification, rows, other)
    return verification


def _require_unfinished(folder: Path) -> None:
    if (folder / SUMMARY).exists():
        cause = f"holds a finished run; to reuse its trials, pass --from {folder} and a new --out"
        raise InputError(folder, None, cause)
    for name in REPORTS:
        require_new_file(folder / name)


def _possible(campaigns: Sequence[str], current: Plan, earlier: Path) -> list[str]:
    """A run of other software takes no more trials, and may be older than some campaigns."""
    if not (earlier / Plan.FILE).exists():
        return list(campaigns)
    stored = load_json(earlier / Plan.FILE, Plan)
    begun = set(map(campaign_of, read_journal(earlier, (), lambda message: None)))
    if not begun or not software_differences(stored.software, current.software):
        return list(campaigns)
    return [name for name in campaigns if name in INTERLEAVED or name in begun]


def _check_settings(plan: Plan, campaigns: Sequence[str]) -> None:
    """Build every case's scenario, and one trial, which reads the files that the settings name."""
    for name in campaigns:
        for case in range(len(CAMPAIGNS[name].cases)):
            campaign_scenario(name, case, plan.changes)

    from slip_control.trials.trial import Trial  # Slow to import, so after the checks.

    Trial(campaign_scenario("corrected", plan.first_seed, plan.changes))


def _demonstrate(
    entries: Sequence[Requirement], plan: Plan, progress: Progress
) -> dict[str, Outcome]:
    from slip_control.studies.requirements.bench import Bench

    bench = Bench(seed=plan.first_seed, changes=plan.changes)
    names = demonstrations_called_for(entries)
    outcomes: dict[str, Outcome] = {}
    for name in names:
        progress("demonstrations", len(outcomes), len(names))
        outcomes[name] = demonstrate(name, bench)
    return outcomes
