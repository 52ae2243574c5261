"""A sweep's plan, as `sweep.json` holds it. A trial's number alone fixes its settings and seed."""

import math
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from slip_control.recordings.provenance import dotted
from slip_control.studies.sweeps.axes import Axis, show

PLAN = "sweep.json"
SCENARIO = "scenario"
"""The key that varies the whole scenario."""
SIMULATE = "slip_control.studies.sweeps.simulate:simulate"


class Plan(BaseModel):
    """The first grid axis changes slowest, and the repeats fastest.

    Attributes:
        scenarios: Every setting before the axes change it, by the scenario's name. There are
            several only when `scenario` is an axis.
        seed: That of trial 0; each next trial has one more.
        record: Each trial keeps its recording, result and report.
        function: What runs one trial, as `module:name`. It is never taken from a stored plan.
        files: The SHA-256 of each file that the settings name, by its absolute path.
    """

    format: str = "slip_control.sweep"
    version: int = 1
    axes: list[Axis]
    repeats: int = Field(ge=1)
    seed: int = Field(ge=0)
    record: bool = False
    function: str = SIMULATE
    files: dict[str, str] = {}
    software: dict[str, str]
    scenarios: dict[str, dict[str, Any]] = Field(min_length=1)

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

    def values(self, trial: int) -> dict[str, Any]:
        """Each varied key's value in that trial."""
        point, found = trial // self.repeats, {}
        for axis in reversed(self.grid):
            point, level = divmod(point, len(axis.values))
            found[axis.key] = axis.values[level]
        rng = np.random.default_rng([self.seed + trial, 2])  # As `draw_envelope` seeds it.
        return {axis.key: axis.draw(rng) if axis.drawn else found[axis.key] for axis in self.axes}

    def settings(self, values: dict[str, Any]) -> dict[str, Any]:
        """A scenario as its file holds it, followed by those values under their dotted keys."""
        changes = dict(values)
        return self.scenarios[changes.pop(SCENARIO, next(iter(self.scenarios)))] | changes

    def differences(self, stored: "Plan") -> list[str]:
        """In words, how the stored plan differs from this one. Software is compared elsewhere."""
        ours, theirs = self._facts(), stored._facts()
        return [
            f"{key} was {theirs.get(key, 'not given')}, and is now {ours.get(key, 'not given')}"
            for key in ours | theirs
            if ours.get(key) != theirs.get(key)
        ]

    def _facts(self) -> dict[str, str]:
        facts: dict[str, Any] = {"varied": " and ".join(axis.key for axis in self.axes)}
        for axis in self.axes:
            listed = ",".join(map(show, axis.values))
            kind = "the draw" if axis.drawn else "the grid"
            facts[f"{kind} of {axis.key}"] = listed or axis.describe()
        facts |= self.model_dump(include={"repeats", "seed", "record", "function"})
        for name, settings in self.scenarios.items():
            facts |= dotted(settings, f"{name}: " if len(self.scenarios) > 1 else "")
        facts |= {f"the digest of {path}": digest[:12] for path, digest in self.files.items()}
        return {key: show(value) for key, value in facts.items()}
