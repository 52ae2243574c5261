"""Runs the campaigns' trials into a folder's journal, or what is left of them."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.recordings.provenance import dotted, named_files
from slip_control.software import file_digest, software, software_differences
from slip_control.stored import load_json, save_json
from slip_control.studies.requirements.campaigns import (
    campaign_case,
    campaign_scenario,
    campaign_seeds,
)
from slip_control.studies.requirements.scoring import as_row
from slip_control.studies.sweeps.journal import JOURNAL, Entry, Journal, read_journal
from slip_control.studies.sweeps.pools import local_workers, outcomes
from slip_control.trials.scenario import load_scenario, scenario_from_dict
from slip_control.trials.workers import usable_cores

PLAN = "verification_plan.json"
Say = Callable[[str], None]


class Plan(BaseModel):
    """What fixes every trial. A trial's number in the journal is its seed less `first_seed`.

    Attributes:
        files: The SHA-256 of each file that the settings name.
    """

    format: str = "slip_control.verification_plan"
    version: int = 1
    first_seed: int
    changes: dict[str, Any]
    files: dict[str, str]
    software: dict[str, str]


def make_plan(first_seed: int, changes: Mapping[str, Any]) -> Plan:
    """Raises `InputError` for a setting that no scenario takes."""
    settings = dotted(load_scenario().with_settings(changes).with_absolute_paths().as_dict())
    named = dict(named_files(settings))
    files = {path: digest for path in named.values() if (digest := file_digest(path))}
    changes = {key: named.get(key, value) for key, value in changes.items()}
    return Plan(first_seed=first_seed, changes=changes, files=files, software=software())


def wanted_trials(plan: Plan, campaigns: Iterable[str], trials: int) -> dict[int, str]:
    """Each trial's campaign by its seed. They alternate, so a run cut short has some of each."""
    wanted = {
        seed: name for name in campaigns for seed in campaign_seeds(name, trials, plan.first_seed)
    }
    return dict(sorted(wanted.items()))


def kept_trials(
    plan: Plan, wanted: Mapping[int, str], folder: Path, say: Say
) -> tuple[Plan, dict[int, Entry]]:
    """Those of `wanted` that the folder holds, by seed, and the plan that they ran under."""
    stored = load_json(folder / PLAN, Plan)
    for what, then, now in (
        ("--seed", stored.first_seed, plan.first_seed),
        ("--set", _typed(stored.changes), _typed(plan.changes)),
        ("files", stored.files, plan.files),
    ):
        if then != now:
            cause = (
                "other contents in its files" if what == "files" else f"{what} {then}, not {now}"
            )
            raise InputError(folder, None, f"holds trials with {cause}; repeat that, or start anew")
    entries = read_journal(folder, max(wanted, default=0) + 1, lambda message: None)
    kept = {seed: entries[n] for seed in wanted if (n := seed - plan.first_seed) in entries}
    if differences := "; ".join(software_differences(stored.software, plan.software)):
        if len(kept) < len(wanted):
            cause = f"was begun with other software (now {differences}), so no trial can be added"
            raise InputError(folder, None, f"{cause}; go back to that, or start anew")
        say(f"The trials ran with other software than the demonstrations (now {differences}).")
    return stored, kept


def run_trials(
    plan: Plan,
    wanted: Mapping[int, str],
    kept: Mapping[int, Entry],
    folder: Path,
    workers: int | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> list[dict[str, Any]]:
    """A row for each of `wanted`. Only those that are not `kept` run, and all go in the journal."""
    entries, token = dict(kept), secrets.token_hex(8)
    jobs = (
        {
            "sweep": token,
            "trial": seed - plan.first_seed,
            "function": f"{__name__}:{trial_row.__name__}",
            "settings": campaign_scenario(name, seed, plan.changes).as_dict(),
            "seed": seed,
            "folder": None,
            "timeout_s": None,
            "software": plan.software,
            "files": plan.files,
        }
        for seed, name in wanted.items()
        if seed not in kept
    )
    with closing(Journal(folder)) as journal:
        if not (folder / PLAN).exists():
            if (folder / JOURNAL).stat().st_size:
                raise InputError(folder, None, f"has another job's {JOURNAL}; choose a new folder")
            save_json(folder / PLAN, plan)
        written = read_journal(folder, max(wanted, default=0) + 1, lambda message: None)
        for entry in kept.values():
            if entry.trial not in written:
                journal.add(entry)
        progress(len(entries))
        with local_workers(token, workers or usable_cores()) as pool:
            for outcome in outcomes(pool, jobs):
                journal.add(entry := Entry.model_validate(outcome))
                entries[plan.first_seed + entry.trial] = entry
                progress(len(entries))
    return [
        {"campaign": name, "case": campaign_case(name, seed).name, "seed": seed}
        | (entries[seed].result or {})
        | {"error": entries[seed].error}
        for seed, name in wanted.items()
    ]


def trial_row(settings: dict[str, Any], seed: int, _: None) -> dict[str, Any]:
    """What a worker does."""
    from slip_control.trials.trial import run_trial

    return as_row(run_trial(scenario_from_dict(settings, "verify"), seed))


def _typed(changes: Mapping[str, Any]) -> str:
    return " ".join(sorted(f"{key}={value}" for key, value in changes.items())) or "nothing"
