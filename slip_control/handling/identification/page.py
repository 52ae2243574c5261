"""The report of `identify`, as one page that needs no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path

from slip_control.handling.identification import plots
from slip_control.handling.identification.parameters import PARAMETERS, Experiment
from slip_control.handling.identification.result import Identification, figure, table_rows
from slip_control.reports.figure_files import FIGURES, save_figure
from slip_control.reports.plots import as_svg
from slip_control.reports.templates import template, template_text


def write_report(
    path: Path,
    source: str,
    experiments: Sequence[Experiment],
    found: Identification,
    scenario: str,
    formats: Sequence[str] = (),
) -> None:
    """Write the page.

    Args:
        source: The name of the experiments file.
        scenario: The text of the fitted scenario.
        formats: In which to save the figures too, in a folder beside the page.
    """
    drawn = {
        "Loss along each parameter": plots.curve_figure(experiments, found),
        "Loss surfaces": plots.surface_figure(experiments, found),
        "Measured and replayed": plots.replay_figure(experiments, found),
    }
    figures = [
        (caption, f"data:image/svg+xml;base64,{base64.b64encode(as_svg(picture)).decode()}")
        for caption, picture in drawn.items()
        if picture is not None
    ]
    for caption, picture in drawn.items():
        if picture is not None:
            stem = caption.lower().replace(" ", "_")
            save_figure(picture, path.with_name(FIGURES) / stem, formats)
    look = template_text("reports/page.html")
    page = template("handling/identification/identification.html").render(
        style=look[look.index("<style>") : look.index("</head>")],
        source=source,
        found=found,
        rows=table_rows(found),
        parameters=PARAMETERS,
        losses=plots.LOSS_NAMES,
        figure=figure,
        figures=figures,
        scenario=scenario,
    )
    path.write_text(page, encoding="utf-8", errors="replace")
