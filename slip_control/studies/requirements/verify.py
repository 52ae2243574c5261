"""The whole of `verify`: demonstrations, trials, verdicts and files."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.studies.requirements.campaigns import CAMPAIGNS, campaign_scenario
from slip_control.studies.requirements.catalogue import Requirement
from slip_control.studies.requirements.demonstrations import Outcome, demonstrate
from slip_control.studies.requirements.outputs import REPORTS, SUMMARY, write_reports
from slip_control.studies.requirements.running import (
    PLAN,
    kept_trials,
    make_plan,
    run_trials,
    wanted_trials,
)
from slip_control.studies.requirements.verification import (
    Verification,
    assemble,
    campaigns_called_for,
    demonstrations_called_for,
)
from slip_control.studies.sweeps.journal import Entry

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
    workers: int | None = None,
    progress: Progress = lambda what, done, count: None,
) -> Verification:
    """Verify into `folder`, taking up a run that was cut short there.

    Args:
        changes: Settings by their dotted keys, for every trial.
        reuse: The folder of an earlier run, whose trials are not run again.
    """
    if (folder / SUMMARY).exists():
        cause = f"holds a finished run; to reuse its trials, pass --from {folder} and a new --out"
        raise InputError(folder, None, cause)
    for name in REPORTS:
        require_new_file(folder / name)
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(folder, None, f"cannot be written: {nearest} is not a writable folder")
    plan = make_plan(first_seed, changes or {})
    campaigns = campaigns_called_for(entries)
    wanted = wanted_trials(plan, campaigns, trials)
    warnings, kept = list[str](), dict[int, Entry]()
    for source in filter(None, (reuse, folder if (folder / PLAN).exists() else None)):
        plan, found = kept_trials(plan, wanted, source, warnings.append)
        kept |= found
    for name in campaigns:
        for case in range(len(CAMPAIGNS[name].cases)):
            campaign_scenario(name, case, plan.changes)

    from slip_control.studies.requirements.bench import Bench
    from slip_control.trials.trial import Trial

    Trial(campaign_scenario("corrected", first_seed, plan.changes))  # Reads the files it names.
    bench, outcomes = Bench(first_seed, plan.changes), dict[str, Outcome]()
    names = demonstrations_called_for(entries)
    for name in names:
        progress("demonstrations", len(outcomes), len(names))
        outcomes[name] = demonstrate(name, bench)
    rows = run_trials(
        plan, wanted, kept, folder, workers, lambda done: progress("trials", done, len(wanted))
    )
    origin = plan.model_dump(include={"first_seed", "changes", "software"})
    verification = assemble(entries, rows, outcomes, warnings, **origin)
    write_reports(folder, verification, rows)
    return verification
