"""Runs a `pick` command's plan in a folder, or what is left of it there."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from slip_control.files import require_new_file
from slip_control.handling.picking.plan import PickPlan
from slip_control.handling.picking.result import SceneResult
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import RunFolder, Say, check_folder
from slip_control.studies.sweeps.running import open_pool
from slip_control.trials.outputs import REPORT

Line = dict[str, Any]
SCENES, ATTEMPTS, SUMMARY = "scenes.csv", "attempts.csv", "summary.csv"
_WRITTEN = (SCENES, ATTEMPTS, SUMMARY, REPORT, "video.mp4", "video.gif")


def run_picks(
    plan: PickPlan,
    scenes: int,
    folder: Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    progress: Callable[[int, dict[str, Any] | None], None] = lambda done, row: None,
    in_order: Callable[[Line], None] = lambda line: None,
    say: Say = lambda message: None,
) -> list[Entry]:
    """Empty the first `scenes` with every variant, but for those in the folder's journal.

    Args:
        progress: Given the number of finished trials: once at the start, then after each.
        in_order: Given each trial's line, as soon as it and all before it are finished.
    """
    if not (folder / plan.FILE).exists():
        for name in _WRITTEN:
            require_new_file(folder / name)
    wanted = range(scenes * len(plan.variants))
    check_folder(plan, wanted, folder)
    pool = open_pool(workers, scheduler, timeout_s, say)
    with pool, RunFolder(plan, wanted, folder, say) as run:
        run.plan = plan  # The stored one is the same, but has not loaded its parts.
        progress(len(run.entries), None)
        told = _tell(plan, run.entries, 0, in_order)
        for entry in run.run(pool):
            row = {"trial": entry.trial, "seed": plan.seed_of(entry.trial), "error": entry.error}
            progress(len(run.entries), row)
            told = _tell(plan, run.entries, told, in_order)
    return [run.entries[trial] for trial in wanted]


def line_of(plan: PickPlan, entry: Entry) -> Line:
    """As `--json` prints it. A scene that failed has an `error`, and all its parts left."""
    variant = plan.variant_of(entry.trial)
    if entry.result is not None:
        line = entry.result["scene"]
    else:
        names = tuple(part.name for part in plan.parts_of(entry.trial))
        untouched = SceneResult(
            seed=plan.seed_of(entry.trial),
            hand=variant.scenario.robot.load().hand.name,
            policy=variant.policy,
            names=names,
            log=(),
            left=dict.fromkeys(range(len(names)), ""),
            wall_s=0.0,
        )
        line = untouched.as_dict() | {"cause": entry.error}
    own = {"policy": variant.policy, "settings": variant.values, "error": entry.error}
    return {"scene": plan.scene_of(entry.trial)} | line | own


def _tell(
    plan: PickPlan, entries: Mapping[int, Entry], told: int, in_order: Callable[[Line], None]
) -> int:
    while told in entries:
        in_order(line_of(plan, entries[told]))
        told += 1
    return told
