"""A sweep's plan, as `sweep.json` holds it. A trial's number alone fixes its settings and seed."""

import math
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from slip_control.recordings.provenance import dotted
from slip_control.software import file_digest
from slip_control.studies.jobs import Job
from slip_control.studies.run_folder import TrialPlan
from slip_control.studies.sweeps.axes import Axis, show
from slip_control.trials.scenario import Scenario, scenario_from_dict

PLAN = "sweep.json"
RECORDED = "trials"
SCENARIO = "scenario"
"""The key that varies the whole scenario."""
SIMULATE = "slip_control.studies.sweeps.simulate:simulate"
_RELEASED_SIMULATE = "slip_control.campaigns.simulate:simulate"
"""The same function, as the plans of release 0.1.0 name it."""


class Plan(TrialPlan):
    """A sweep's plan. The first grid axis changes slowest, and the repeats fastest.

    Attributes:
        scenarios: Every setting before the axes change it, by the scenario's name. There are
            several only when `scenario` is an axis.
        version: 2 if it is paired, since a reader of version 1 would give its trials other seeds.
        seed: That of trial 0; each next trial has one more.
        paired: The seeds start again at each grid point, and with them the draws.
        record: Each trial keeps its recording, result and report.
        function: What runs one trial, as `module:name`. A stored plan's is only compared.
    """

    FILE: ClassVar[str] = PLAN
    KIND: ClassVar[str] = "sweep"

    format: str = "slip_control.sweep"
    version: int = 2
    axes: list[Axis]
    repeats: int = Field(ge=1)
    seed: int = Field(ge=0)
    paired: bool = False
    record: bool = False
    function: str = SIMULATE
    scenarios: dict[str, dict[str, Any]] = Field(min_length=1)

    @field_validator("function")
    @classmethod
    def _present_name(cls, function: str) -> str:
        return SIMULATE if function == _RELEASED_SIMULATE else function

    @model_validator(mode="after")
    def _has_its_values(self) -> Self:
        for axis in self.axes:
            if not axis.values and not (axis.drawn and axis.low < axis.high):
                raise ValueError(f"{axis.key} has no values")
            if axis.key == SCENARIO and not set(map(str, axis.values)) <= set(self.scenarios):
                raise ValueError("it varies a scenario that it does not hold")
        return self

    @property
    def grid(self) -> list[Axis]:
        return [axis for axis in self.axes if not axis.drawn]

    @property
    def count(self) -> int:
        return self.repeats * math.prod(len(axis.values) for axis in self.grid)

    def seed_of(self, trial: int) -> int:
        return self.seed + (trial % self.repeats if self.paired else trial)

    def grid_point(self, trial: int) -> dict[str, Any]:
        """The value of each of the grid's keys in that trial."""
        point = trial // self.repeats
        found = {}
        for axis in reversed(self.grid):
            point, level = divmod(point, len(axis.values))
            found[axis.key] = axis.values[level]
        return found

    def values(self, trial: int) -> dict[str, Any]:
        """Each varied key's value in that trial."""
        found = self.grid_point(trial)
        rng = np.random.default_rng([self.seed_of(trial), 2])  # As `draw_envelope` seeds it.
        return {axis.key: axis.draw(rng) if axis.drawn else found[axis.key] for axis in self.axes}

    def settings(self, values: dict[str, Any]) -> dict[str, Any]:
        """A scenario as its file holds it, followed by those values under their dotted keys."""
        changes = dict(values)
        return self.scenarios[changes.pop(SCENARIO, next(iter(self.scenarios)))] | changes

    def running_order(self) -> list[int]:
        """One repeat at every point before the next repeat, so a partial table shows a curve."""
        return sorted(range(self.count), key=lambda trial: (trial % self.repeats, trial))

    def job(self, trial: int, folder: Path) -> Job:
        files = dict(self.files)
        if self.record:  # A worker that is to write into the folder proves that it sees it.
            files[str(folder / PLAN)] = str(file_digest(folder / PLAN))
        return Job(
            trial=trial,
            function=self.function,
            settings=self.settings(self.values(trial)),
            seed=self.seed_of(trial),
            folder=str(trial_folder(folder, trial)) if self.record else None,
            software=self.software,
            files=files,
        )

    def facts(self) -> dict[str, str]:
        """A setting that is newer than the plan counts as having had its default."""
        facts: dict[str, Any] = {"varied": " and ".join(axis.key for axis in self.axes)}
        for axis in self.axes:
            listed = ",".join(map(show, axis.values))
            kind = "the draw" if axis.drawn else "the grid"
            facts[f"{kind} of {axis.key}"] = listed or axis.describe()
        facts |= self.model_dump(include={"repeats", "seed", "paired", "record", "function"})
        defaults = Scenario().as_dict()
        for name, settings in self.scenarios.items():
            prefix = f"{name}: " if len(self.scenarios) > 1 else ""
            facts |= dotted(defaults, prefix) | dotted(settings, prefix)
        return {key: show(value) for key, value in facts.items()}


def trial_folder(folder: Path, trial: int) -> Path:
    """Where a trial keeps its files under `--record`."""
    return folder / RECORDED / f"{trial:05d}"


def scenario_of(settings: dict[str, Any]) -> Scenario:
    """From `Plan.settings`. Varied keys are set as by `--set`, so a mesh is measured anew."""
    varied = {key: value for key, value in settings.items() if "." in key}
    fixed = {key: value for key, value in settings.items() if key not in varied}
    return scenario_from_dict(fixed, "sweep").with_settings(varied, "sweep")
