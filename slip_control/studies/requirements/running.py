"""The plan of a verification: which trials its campaigns call for, and the row that each gives."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from slip_control.recordings.provenance import dotted, named_files
from slip_control.software import file_digest, software
from slip_control.studies.jobs import Job
from slip_control.studies.journal import Entry
from slip_control.studies.requirements.campaigns import (
    campaign_case,
    campaign_of,
    campaign_scenario,
    campaign_seeds,
)
from slip_control.studies.run_folder import TrialPlan
from slip_control.trials.measure_table import as_row
from slip_control.trials.scenario import load_scenario, scenario_from_dict

PLAN = "verification_plan.json"


class Plan(TrialPlan):
    """A verification's plan. A trial's number is its seed less `first_seed`.

    Attributes:
        changes: The user's settings by their dotted keys, for every trial.
    """

    FILE: ClassVar[str] = PLAN
    KIND: ClassVar[str] = "verification"

    format: str = "slip_control.verification_plan"
    first_seed: int
    changes: dict[str, Any]

    def job(self, trial: int, folder: Path) -> Job:
        seed = self.first_seed + trial
        return Job(
            trial=trial,
            function=f"{__name__}:{trial_row.__name__}",
            settings=campaign_scenario(campaign_of(trial), seed, self.changes).as_dict(),
            seed=seed,
            software=self.software,
            files=self.files,
        )

    def facts(self) -> dict[str, str]:
        typed = " ".join(sorted(f"{key}={value}" for key, value in self.changes.items()))
        return {"--seed": str(self.first_seed), "--set": typed or "nothing"}

    def row(self, entry: Entry) -> dict[str, Any]:
        """A finished trial's row in `trials.csv`."""
        seed = self.first_seed + entry.trial
        campaign = campaign_of(entry.trial)
        where = {"campaign": campaign, "case": campaign_case(campaign, seed).name, "seed": seed}
        return where | (entry.result or {}) | {"error": entry.error}


def make_plan(first_seed: int, changes: Mapping[str, Any]) -> Plan:
    """Raises `InputError` for a setting that no scenario takes."""
    settings = dotted(load_scenario().with_settings(changes).with_absolute_paths().as_dict())
    named = dict(named_files(settings))
    files = {path: digest for path in named.values() if (digest := file_digest(path))}
    changes = {key: named.get(key, value) for key, value in changes.items()}
    return Plan(first_seed=first_seed, changes=changes, files=files, software=software())


def wanted_trials(campaigns: Iterable[str], trials: int) -> list[int]:
    """The numbers of their trials. The campaigns alternate, so a run cut short has some of each."""
    return sorted(trial for name in campaigns for trial in campaign_seeds(name, trials, 0))


def trial_row(settings: dict[str, Any], seed: int, _: None) -> dict[str, Any]:
    """What a worker does."""
    from slip_control.trials.trial import run_trial

    return as_row(run_trial(scenario_from_dict(settings, "verify"), seed))
