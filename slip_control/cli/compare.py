"""`slip-control compare`."""

from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from slip_control.cli import common
from slip_control.cli.common import AsJson, FigureFormats, ModelFile, Overrides
from slip_control.files import new_files
from slip_control.limits import WORKERS
from slip_control.reports.figure_files import FIGURES, figure_formats

_MOST_COLUMNS = 5
"""A table with more is turned on its side, to fit a terminal."""


def compare(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report and its data go.")],
    trials: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=10_000, help="Rigid-cup trials for each detector and rule."
        ),
    ] = 18,
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Also score the detectors on this LABELS file. Repeatable."
        ),
    ] = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**52, help="The first trial's seed.")
    ] = 40000,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=WORKERS.most, help="Processes; by default one for each core."
        ),
    ] = None,
    as_json: AsJson = False,
    figures: FigureFormats = None,
) -> None:
    """Compare every detector and grip rule on the same trials.

    With --labels, the detectors are also scored on your recordings.
    """
    formats = figure_formats(figures)
    changes = common.detector_changes(None, model, overrides)

    from slip_control.studies.comparison import compare as comparing
    from slip_control.studies.comparison import outputs

    with new_files(out, outputs.FILES + [FIGURES] * bool(formats)) as scratch:
        found, rows = comparing.compare(
            trials, seed, changes, labels or (), workers, common.err.print
        )
        outputs.write_files(scratch, found, rows, formats)
    for message in found.warnings:
        common.warn(message)
    if as_json:
        common.print_json(found.model_dump(mode="json"))
    for table in () if as_json else found.tables:
        lines = [["", *map(outputs.heading, table.columns)]]
        lines += [[name, *(c.text for c in row.values())] for name, row in table.rows.items()]
        if len(table.columns) > _MOST_COLUMNS:
            lines = list(map(list, zip(*lines, strict=True)))
        shown = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
        for text in lines[0]:
            shown.add_column(Text(text), overflow="fold")
        for line in lines[1:]:
            shown.add_row(*map(Text, line))
        common.out.print(table.title, style="bold")
        common.out.print(shown, soft_wrap=False)
    common.err.print(f"Wrote the report, its figure and its data: {out / outputs.PAGE}")


COMMANDS = {"compare": compare}
