"""`slip-control grasp`."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides
from slip_control.cli.run import OutFolder
from slip_control.limits import WORKERS

if TYPE_CHECKING:
    from slip_control.handling.grasping.face_search import FaceRanking
    from slip_control.handling.grasping.search import Ranking

_SHOWN = 5
Candidates = Annotated[
    int, typer.Option(metavar="N", min=1, max=5000, help="How many grasps to test.")
]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=WORKERS.most, help="Processes; by default one for each core."
    ),
]
Kind = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        help="Only this kind of grasp: pinch, above, rim or power; without fingers, above or side.",
    ),
]


def grasp(
    context: typer.Context,
    target: Annotated[
        str,
        typer.Argument(
            metavar="OBJECT",
            help="A mesh or URDF file, a primitive such as box:0.06,0.06,0.1, or a scenario.",
        ),
    ],
    out: OutFolder = None,
    overrides: Overrides = None,
    units: Annotated[
        str | None, typer.Option(metavar="UNIT", help="The mesh's unit: m, cm, mm or in.")
    ] = None,
    candidates: Candidates = 100,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**62, help="Varies the proposed grasps.")
    ] = 0,
    workers: Workers = None,
    keep_grip: Annotated[
        bool, typer.Option("--keep-grip", help="Never raise the first grip or grip.margin.")
    ] = False,
    kind: Kind = None,
    as_json: AsJson = False,
) -> None:
    """Find and rank grasps of an object.

    It writes scenario.yaml, the object with its best grasp, ready for `run`. Meshes and URDFs need
    the grasp extra. A gripper without fingers tests 16 candidates, unless you give a number.

        slip-control grasp mug.stl --out mug
        slip-control grasp box:60,80,40mm --set robot.hand=suction --out box
    """
    from slip_control.files import new_files
    from slip_control.handling.grasping.face_search import CANDIDATES
    from slip_control.handling.grasping.planning import plan_grasp
    from slip_control.handling.grasping.saving import (
        SCENARIO_FILE,
        file_names,
        pages,
        save_grasps,
        warnings,
    )
    from slip_control.handling.grasping.target import object_scenario
    from slip_control.trials.outputs import fresh_folder

    overrides = [*(overrides or ()), *([f"object.mesh_units={units}"] if units else ())]
    scenario = object_scenario(target, overrides)
    source = context.get_parameter_source("candidates")
    if scenario.robot.load().hand.adhesion and source and source.name == "DEFAULT":
        candidates = CANDIDATES
    folder = out or fresh_folder(f"{scenario.name}_grasps", seed)
    with new_files(folder, file_names(scenario)) as scratch:
        scenario, ranking, notes = plan_grasp(
            scenario,
            overrides,
            common.err.print,
            candidates=candidates,
            seed=seed,
            workers=workers,
            may_grip_harder=not keep_grip,
            kind=kind,
        )
        save_grasps(scratch, scenario, ranking, notes)
    for message in (*notes, *warnings(scenario, ranking)):
        common.warn(message)
    if as_json:
        common.print_json(
            ranking.model_dump(mode="json", exclude={"grasps"})
            | {"scenario": str(folder / SCENARIO_FILE), "best": ranking.grasps[0].model_dump()}
        )
    else:
        _show(ranking)
        common.out.print(pages(ranking).summary(scenario, ranking))
        common.out.print(f"Report: {folder / 'report.html'}")
    if not ranking.proven:
        raise typer.Exit(1)
    if not as_json:
        common.out.print(f"Try it: slip-control run {shlex.quote(str(folder / SCENARIO_FILE))}")


def _show(ranking: "Ranking | FaceRanking") -> None:
    from rich.table import Table

    from slip_control.handling.grasping.saving import pages

    table = Table(*pages(ranking).COLUMNS, box=None, pad_edge=False)
    for rank, one in enumerate(ranking.grasps[:_SHOWN], 1):
        table.add_row(*pages(ranking).table_row(rank, one))
    common.out.print(table, soft_wrap=False)


COMMANDS = {"grasp": grasp}
