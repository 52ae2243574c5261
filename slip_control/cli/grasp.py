"""`slip-control grasp`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides

if TYPE_CHECKING:
    from slip_control.handling.grasping.search import Ranking

_SHOWN = 5


def grasp(
    target: Annotated[
        str,
        typer.Argument(
            metavar="OBJECT",
            help="An STL, OBJ or PLY file, a primitive such as box:0.06,0.06,0.1, or a scenario.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write; by default a new folder in results/."),
    ] = None,
    overrides: Overrides = None,
    units: Annotated[
        str | None, typer.Option(metavar="UNIT", help="The mesh's: m, cm, mm or in.")
    ] = None,
    candidates: Annotated[int, typer.Option(min=1, max=5000, help="How many to test.")] = 100,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Varies the proposals.")] = 0,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes; by default one a core.")
    ] = None,
    keep_grip: Annotated[
        bool, typer.Option("--keep-grip", help="Never raise grip.margin to hold the pour.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find and rank grasps of an object, and save the best as a scenario for `run`."""
    from slip_control.files import new_files
    from slip_control.handling.grasping.saving import (
        SCENARIO_FILE,
        file_names,
        save_grasps,
        warnings,
    )
    from slip_control.handling.grasping.search import find_grasps
    from slip_control.handling.grasping.target import object_scenario
    from slip_control.trials.outputs import fresh_folder

    overrides = [*(overrides or ()), *([f"object.mesh_units={units}"] if units else ())]
    scenario = object_scenario(target, overrides)
    folder = out or fresh_folder(f"{scenario.name}_grasps", seed)
    with new_files(folder, file_names(scenario)) as scratch:
        ranking = find_grasps(
            scenario,
            candidates,
            seed=seed,
            workers=workers,
            may_grip_harder=not keep_grip,
            say=common.err.print,
        )
        save_grasps(scratch, scenario, ranking)
    for message in warnings(scenario, ranking):
        common.warn(message)
    if as_json:
        common.print_json(
            ranking.model_dump(mode="json", exclude={"grasps"})
            | {"scenario": str(folder / SCENARIO_FILE), "best": ranking.grasps[0].model_dump()}
        )
    else:
        _show(ranking)
        common.out.print(f"Report: {folder / 'report.html'}")
        common.out.print(f"Try it: slip-control run {shlex.quote(str(folder / SCENARIO_FILE))}")


def _show(ranking: "Ranking") -> None:
    from rich.table import Table

    from slip_control.handling.grasping.report import COLUMNS, summary, table_row

    table = Table(*COLUMNS, box=None, pad_edge=False)
    for rank, one in enumerate(ranking.grasps[:_SHOWN], 1):
        table.add_row(*table_row(rank, one))
    common.out.print(table, soft_wrap=False)
    common.out.print(summary(ranking))


COMMANDS = {"grasp": grasp}
