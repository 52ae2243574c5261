"""A data set's plan: a sweep's grid and draws, gone through again and again for any count."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from slip_control.errors import InputError
from slip_control.learning.dataset.description import trial_file
from slip_control.recordings.provenance import dotted
from slip_control.recordings.rig import require_pads
from slip_control.robot.hand_spec import load_hand
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import replacing
from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.plan import SCENARIO, Plan
from slip_control.studies.sweeps.planning import Request, make_plan
from slip_control.studies.sweeps.study import load_study
from slip_control.trials.scenario import Scenario

CONTENT = "content"
"""The field of a worker's result that holds the trial's file."""
DEFAULT_STUDY = "slip_mix"
_NOT_FELT = ("object.look", "object.crush_force_n")


class DatasetPlan(Plan):
    """A data set's plan. It has no count, so that a finished set can be made larger."""

    FILE: ClassVar[str] = "dataset_plan.json"
    KIND: ClassVar[str] = "data set"

    format: str = "slip_control.dataset_plan"
    version: int = 1
    function: str = "slip_control.studies.datasets.simulate:simulate"

    def grid_point(self, trial: int) -> dict[str, Any]:
        """Each pass visits every point once, along diagonals, so that even a part is mixed."""
        found = {}
        shift = 0
        for axis in self.grid:
            trial, digit = divmod(trial, len(axis.values))
            shift += digit
            found[axis.key] = axis.values[shift % len(axis.values)]
        return found

    def keep(self, entry: Entry, folder: Path) -> Entry:
        if entry.result is not None:
            with replacing(trial_file(folder, entry.trial)) as scratch, scratch.open("wb") as file:
                file.write(entry.result.pop(CONTENT))
                file.flush()
                os.fsync(file.fileno())
        return entry

    def objects(self, trials: Iterable[int]) -> dict[int, str]:
        """The name of each trial's object.

        Trials share an object if their `object.*` settings agree, whatever their scenarios are
        called. Settings that are drawn from a range, or that no pad can feel, do not count.
        """
        ranged = [axis.key for axis in self.axes if not axis.values]
        names: dict[str, str] = {}
        found = {}
        for trial in trials:
            values = self.values(trial)
            scenario = values.get(SCENARIO, next(iter(self.scenarios)))
            listed = _felt(values, ranged)
            settings = _felt(dotted(self.scenarios[scenario]["object"], "object."), ranged) | listed
            mesh = settings["object.mesh"]
            identity = repr(settings | {"object.mesh": self.files.get(mesh, mesh)})
            name = " ".join([scenario, *(f"{key}={show(one)}" for key, one in listed.items())])
            found[trial] = names.setdefault(identity, name)
        return found


def plan_dataset(
    scenario: str | Path | Scenario | None,
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
    draw: Mapping[str, Any],
    study: str | Path | None = None,
    seed: int | None = None,
) -> DatasetPlan:
    """As `make_plan`. Where no scenario or study is named, it starts from `DEFAULT_STUDY`."""
    if not (study or scenario or SCENARIO in vary or SCENARIO in draw):
        study = DEFAULT_STUDY
    request = load_study(study) if study else Request()
    if request.paired:
        cause = "would put trials with the same sensors and noise into different splits"
        raise InputError(str(study), "paired", cause)
    request.change(scenario, settings, vary, draw, 1, seed)
    fields = make_plan(request).model_dump(exclude={"format", "version", "function"})
    plan = DatasetPlan(**fields)
    hands = {one["robot"]["hand"] for one in plan.scenarios.values()}
    varied = {name for axis in plan.axes if axis.key == "robot.hand" for name in axis.values}
    for name in varied or hands:
        require_pads(load_hand(name), "dataset")
    return plan


def _felt(settings: Mapping[str, Any], ranged: list[str]) -> dict[str, Any]:
    ignored = (*ranged, *_NOT_FELT)
    return {k: v for k, v in settings.items() if k.startswith("object.") and k not in ignored}
