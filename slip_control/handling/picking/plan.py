"""What a `pick` command compares, and the job of emptying one of its scenes."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

from pydantic import PrivateAttr

from slip_control.errors import InputError
from slip_control.handling.picking.cell import Cell
from slip_control.handling.picking.policies import load_policy, names_a_file
from slip_control.handling.picking.running import empty_scene, scene_parts
from slip_control.handling.picking.tooling import tooling_of
from slip_control.handling.scenes import CellScenario, Part, load_cell_scenario, load_parts
from slip_control.limits import PICK_VARIANTS
from slip_control.recordings.provenance import dotted, named_files
from slip_control.software import file_digest, software
from slip_control.studies.jobs import Job
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import TrialPlan
from slip_control.studies.sweeps.axes import check_count, show
from slip_control.studies.sweeps.plan import SCENARIO
from slip_control.studies.sweeps.planning import AxisBuilder
from slip_control.trials.scenario import parse_overrides


@dataclass(frozen=True)
class Variant:
    """One policy at one point of the grid. Every variant empties the same scenes.

    Attributes:
        values: Of the varied settings, by their keys.
        kinds: The kinds of part, with this variant's `object.*` settings.
    """

    policy: str
    values: dict[str, Any]
    scenario: CellScenario
    kinds: Sequence[Part]

    @property
    def label(self) -> str:
        """Such as `random hand=suction`. A key keeps its section only where two would be alike."""
        short = [key.rpartition(".")[2] for key in self.values]
        keys = short if len(set(short)) == len(short) else list(self.values)
        values = map("{}={}".format, keys, map(show, self.values.values()))
        return " ".join([self.policy, *values])


class PickPlan(TrialPlan):
    """The plan of a `pick` command. It has no count, so that more scenes can be added.

    Trial number `scene * len(variants) + variant` has the seed `seed + scene`.

    Attributes:
        parts: The least and the most in a scene.
        vary: The values of each varied setting.
    """

    FILE: ClassVar[str] = "pick_plan.json"
    KIND: ClassVar[str] = "run of picks"

    format: str = "slip_control.pick_plan"
    version: int = 1
    meshes: list[str]
    parts: tuple[int, int]
    policies: list[str]
    vary: dict[str, list[Any]]
    seed: int
    scenario: dict[str, Any]

    _variants: list[Variant] = PrivateAttr(default_factory=list)

    @property
    def variants(self) -> list[Variant]:
        """Only a plan from `plan_picks` has them, and not one that was read back."""
        return self._variants

    def scene_of(self, trial: int) -> int:
        return trial // len(self.variants)

    def variant_of(self, trial: int) -> Variant:
        return self.variants[trial % len(self.variants)]

    def seed_of(self, trial: int) -> int:
        return self.seed + self.scene_of(trial)

    def parts_of(self, trial: int) -> list[Part]:
        return scene_parts(self.variant_of(trial).kinds, self.parts, self.seed_of(trial))

    def job(self, trial: int, folder: Path) -> Job:
        variant = self.variant_of(trial)
        settings = {
            "scenario": variant.scenario,
            "parts": self.parts_of(trial),
            "policy": _anywhere(variant.policy),
        }
        return Job(
            trial=trial,
            function=f"{__name__}:{empty_planned_scene.__name__}",
            settings=settings,
            seed=self.seed_of(trial),
            software=self.software,
            files=self.files,
        )

    def facts(self) -> dict[str, str]:
        options = {"MESH": self.meshes, "--parts": self.parts, "--policy": self.policies}
        options |= {"--vary": self.vary, "--seed": self.seed}  # type: ignore[dict-item]
        settings = options | dotted(self.scenario)
        return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}

    def keep(self, entry: Entry, folder: Path) -> Entry:
        """A faulty policy, or a first scene that cannot be made, ends the run.

        A later scene that cannot be made, such as one that overfills the bin, only fails.
        """
        if entry.result is None or "refusal" not in entry.result:
            return entry
        error = InputError(*entry.result["refusal"])
        policy = _anywhere(self.variant_of(entry.trial).policy)
        if not self.scene_of(entry.trial) or error.source in (policy, "--policy"):
            raise error
        return Entry(trial=entry.trial, error=str(error), host=entry.host)


def plan_picks(
    meshes: Sequence[str],
    parts: tuple[int, int],
    policies: Sequence[str],
    overrides: Sequence[str] = (),
    vary: Mapping[str, Any] | None = None,
    seed: int = 0,
    file: Path | None = None,
) -> PickPlan:
    """Raises `InputError` for a part, policy, setting or robot that cannot be used."""
    policies = list(dict.fromkeys(policies))
    for policy in policies:
        load_policy(policy)
    base = load_cell_scenario(overrides, file).with_absolute_paths()
    grid = _grid(base, vary or {}, parse_overrides(overrides, CellScenario))
    PICK_VARIANTS.check(len(policies) * math.prod(map(len, grid.values())), "--vary")
    variants = []
    for point in product(*grid.values()):
        values = dict(zip(grid, point, strict=True))
        scenario = base.with_settings(values, "--vary")
        kinds = load_parts(meshes, scenario)
        tooling_of(scenario)
        variants += [Variant(policy, values, scenario, kinds) for policy in policies]
    plan = PickPlan(
        meshes=list(meshes),
        parts=parts,
        policies=policies,
        vary=grid,
        seed=seed,
        scenario=base.as_dict(),
        files=_digests(meshes, variants),
        software=software(),
    )
    plan._variants = variants
    return plan


def empty_planned_scene(settings: dict[str, Any], seed: int, folder: str | None) -> dict[str, Any]:
    """A worker's job: the scene's result, and how its parts lay before and after."""
    poses = []

    def observe(cell: Cell) -> None:
        poses.append(cell.world.bodies.poses().round(5).tolist())

    try:
        result = empty_scene(**settings, seed=seed, observe=observe)
    except InputError as error:
        return {"refusal": [error.source, error.field, error.cause]}
    left = [[result.names[part], why] for part, why in result.left.items()]
    return {"scene": result.as_dict(), "left": left, "before": poses[0], "after": poses[-1]}


def _grid(
    base: CellScenario, vary: Mapping[str, Any], fixed: Mapping[str, Any]
) -> dict[str, list[Any]]:
    check_count(vary, 1, {})
    for key in vary:
        if key in fixed:
            raise InputError("--vary", key, "give it to only one of --set and --vary")
        if key in (SCENARIO, "policy"):
            raise InputError(
                "--vary", key, "is not a setting; to compare policies, repeat --policy"
            )
    builder = AxisBuilder({base.name: base}, {})
    return {key: builder.axis(key, given, False).values for key, given in vary.items()}


def _digests(meshes: Sequence[str], variants: Sequence[Variant]) -> dict[str, str]:
    paths = {path for _, path in named_files(dict(zip(meshes, meshes, strict=True)))}
    for variant in variants:
        paths |= {*variant.scenario.files().values(), *(kind.mesh_file for kind in variant.kinds)}
        paths |= {_anywhere(variant.policy)} if names_a_file(variant.policy) else set()
    digests = {os.path.realpath(path): file_digest(path) for path in sorted(paths - {""})}
    return {path: digest for path, digest in digests.items() if digest}


def _anywhere(policy: str) -> str:
    """Its name from any working directory."""
    return str(Path(policy).expanduser().resolve()) if names_a_file(policy) else policy
