"""The trial that a sweep's workers run."""

import shutil
from pathlib import Path
from typing import Any

from slip_control.studies.sweeps.plan import scenario_of
from slip_control.trials.trial import new_trial


def simulate(settings: dict[str, Any], seed: int, folder: str | None) -> dict[str, Any]:
    """The result's fields, less those that the plan holds. Its files go into `folder`, if any."""
    trial = new_trial(scenario_of(settings), seed)
    if folder is None:
        result = trial.run()
    else:
        from slip_control.reports.trial_files import run_into

        shutil.rmtree(folder, ignore_errors=True)  # What an attempt that was killed left there.
        result = run_into(Path(folder), trial)
    return result.model_dump(mode="json", exclude={"format", "version", "settings", "provenance"})
