"""The report of `identify`, as one page that needs no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path

from slip_control.handling.identification import plots
from slip_control.handling.identification.parameters import PARAMETERS, Experiment
from slip_control.handling.identification.result import Identification, figure, table_rows
from slip_control.reports.plots import as_svg
from slip_control.reports.templates import template, template_text


def write_report(
    path: Path, source: str, experiments: Sequence[Experiment], found: Identification, scenario: str
) -> None:
    """Write the page.

    Args:
        source: The name of the experiments file.
        scenario: The text of the fitted scenario.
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
