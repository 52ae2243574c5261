"""`slip-control figures`."""

from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import DetectorName, FigureWidth, ModelFile, Overrides
from slip_control.cli.printing import show_figures
from slip_control.files import require_new_file
from slip_control.reports.figure_files import COLUMN_MM, FIGURES, figure_formats


def figures(
    source: Annotated[
        Path, typer.Argument(help="A trial's folder, or any recording that `detect` reads.")
    ],
    formats: Annotated[
        str, typer.Option("--format", metavar="FORMATS", help="pdf, svg or png; or as in pdf,png.")
    ] = "pdf",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A new folder; by default figures/ in the trial's folder, or NAME_figures/ here.",
        ),
    ] = None,
    width_mm: FigureWidth = COLUMN_MM,
    span: Annotated[
        str | None, typer.Option(metavar="START:STOP", help="Plot only this time, in seconds.")
    ] = None,
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
) -> None:
    """Save the plots and pad maps of a trial or a recording for a paper, with their data as CSV."""
    from slip_control.reports.film_options import parse_span
    from slip_control.trials.outputs import RECORDING

    chosen = figure_formats(formats, "--format")
    span_s = None if span is None else parse_span(span, "--span")
    is_trial = (source / RECORDING).is_file()
    folder = out or (source / FIGURES if is_trial else Path(f"{source.stem}_{FIGURES}"))
    require_new_file(folder)
    changes = common.detector_changes(detector, model, overrides)

    from slip_control.reports.paper_figures import save_figures
    from slip_control.reports.saved_run import saved_signals

    signals, warnings = saved_signals(source, changes)
    for message in warnings:
        common.warn(f"{source}: {message}")
    save_figures(folder, signals, chosen, width_mm, span_s)
    show_figures(folder)


COMMANDS = {"figures": figures}
