"""`slip-control compare-hands`."""

from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides
from slip_control.cli.grasp import Candidates, Kind, Workers
from slip_control.cli.run import OutFolder

_HANDS = ("shadow", "three_finger", "parallel_jaw")


def compare_hands(
    objects: Annotated[
        list[str],
        typer.Argument(
            metavar="OBJECT...",
            help="Objects as for `grasp`, each with an optional mass in kg: mug.stl=0.12.",
        ),
    ],
    hand: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"A hand. Repeatable; by default {', '.join(_HANDS)}."),
    ] = None,
    out: OutFolder = None,
    overrides: Overrides = None,
    candidates: Candidates = 20,
    kind: Kind = None,
    trials: Annotated[
        int, typer.Option(metavar="N", min=1, max=1000, help="Trials of each best grasp.")
    ] = 3,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**62, help="The first trial's seed.")
    ] = 0,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Compare hands by their best grasp of each object.

    It searches for grasps as `grasp` does, runs trials of each hand's best one, and writes a table.

        slip-control compare-hands box:60,80,40mm=0.2 --hand parallel_jaw --hand suction
    """
    from rich.table import Table

    from slip_control.files import new_files, require_new_file
    from slip_control.handling.grasping import hands_compared as compared
    from slip_control.handling.grasping.saving import file_names, save_grasps
    from slip_control.trials.outputs import REPORT, fresh_folder

    entries = compared.entries(objects, list(dict.fromkeys(hand or _HANDS)), overrides or ())
    folder = out or fresh_folder("hands", seed)
    for entry in entries:
        require_new_file(folder / entry.folder)
    search = {"candidates": candidates, "seed": seed, "workers": workers, "kind": kind}
    outcomes = []
    with new_files(folder, [compared.TABLE_FILE, REPORT]) as scratch:
        for number, entry in enumerate(entries, 1):
            common.err.print(f"{number} of {len(entries)}: {entry.scenario.name}, {entry.hand}")
            outcome = compared.attempt(entry, range(seed, seed + trials), lambda _: None, **search)
            outcomes.append(outcome)
            if plan := outcome.plan:
                with new_files(folder / entry.folder, file_names(plan.scenario)) as own:
                    save_grasps(own, *plan)
            if outcome.note:
                common.warn(f"{entry.scenario.name}, {entry.hand}: {outcome.note}")
            if as_json:
                common.print_json(outcome.row())
        compared.save_comparison(scratch, outcomes)
    if not as_json:
        table = Table(*compared.SHOWN, box=None, pad_edge=False)
        for outcome in outcomes:
            table.add_row(*outcome.cells())
        common.out.print(table, soft_wrap=False)
        common.out.print("\n".join(compared.totals(outcomes)))
        common.out.print(f"Report: {folder / REPORT}")


COMMANDS = {"compare-hands": compare_hands}
