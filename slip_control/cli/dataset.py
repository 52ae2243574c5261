"""`slip-control dataset`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import many_trials as shared
from slip_control.cli.common import AsJson, ModelFile, Overrides, err, out, print_json, warn
from slip_control.limits import DATASET_TRIALS

if TYPE_CHECKING:
    from slip_control.learning.dataset.description import Description

_MOST_NAMES = 3


def dataset(
    folder: shared.Folder,
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="SCENARIO",
            help="A YAML file or a shipped name. By default, the study slip_mix: the four shipped "
            "objects with correction off and on, and with a drawn friction and pour rate.",
        ),
    ] = None,
    trials: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            help="Trials in all, spread evenly over the grid. A larger N extends a set.",
        ),
    ] = 80,
    overrides: Overrides = None,
    vary: shared.Vary = None,
    draw: shared.Draw = None,
    study: shared.Study = None,
    model: ModelFile = None,
    seed: shared.FirstSeed = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    timeout: shared.Timeout = None,
    as_json: AsJson = False,
) -> None:
    """Write simulated trials as labelled NumPy arrays.

    Each trial is one .npz file of raw frames, joints, estimated and true forces, and slip and
    twist labels for each pad. dataset.json and data_card.md describe the set, and split it by
    object, by sensor and by trial. After an interruption, the same command runs the trials that
    are left.

        slip-control dataset --trials 80 --out data
        slip-control dataset --vary robot.sensor=biotac_sp,uskin,papillarray --out sensors
    """
    from slip_control.studies.sweeps.axes import check_count

    DATASET_TRIALS.check(trials, "--trials")
    grids = shared.by_key("--vary", vary)
    check_count(grids, 1, {})

    from slip_control.studies.datasets.plan import plan_dataset
    from slip_control.studies.datasets.running import run_dataset

    changes = shared.fixed_settings(scenario, overrides, model)
    draws = shared.by_key("--draw", draw)
    plan = plan_dataset(scenario, changes, grids, draws, study, seed)
    began_s = time.monotonic()
    with shared.show_progress(trials) as progress:
        made = run_dataset(plan, trials, folder, workers, scheduler, timeout, progress, err.print)
    if as_json:
        print_json(made.description.model_dump(mode="json"))
    elif made.description.trials:
        _show(made.description)
    for note in made.description.notes:
        warn(note)
    err.print(f"Took {time.monotonic() - began_s:.0f} s. Start with {folder / 'data_card.md'}")


def _show(described: "Description") -> None:
    from rich import box
    from rich.table import Table

    title = f"{len(described.trials)} simulated trials, {described.balance['frames']:,} frames"
    table = Table(title=title, box=box.SIMPLE_HEAD)
    for heading in ("Split by", "Part", "Holds", "Trials", "In hand", "Slipping"):
        table.add_column(heading, overflow="fold")
    for by, split in described.splits.items():
        for name, part in split.parts().items():
            if part.trials:
                names = ", ".join(part.groups)
                holds = names if len(part.groups) <= _MOST_NAMES else f"{len(part.groups)} {by}s"
                frames = (f"{part.balance[key]:,}" for key in ("label_in_hand", "label_slip"))
                table.add_row(by, name, holds, str(len(part.trials)), *frames)
    out.print(table, soft_wrap=False)
    out.print("The last two count frames: with the object in the hand, and with a pad slipping.")


COMMANDS = {"dataset": dataset}
