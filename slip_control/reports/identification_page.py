"""The report of `identify`, as one page that needs no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from slip_control.identification.parameters import PARAMETERS, Experiment
from slip_control.identification.result import Identification, figure, table_rows
from slip_control.reports import identification_plots as plots
from slip_control.reports.plots import as_svg


def write_report(
    path: Path, source: str, experiments: Sequence[Experiment], found: Identification, scenario: str
) -> None:
    """Args:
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
    look, layout = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("page.html", "identification.html")
    )
    page = (
        jinja2.Environment(autoescape=True)
        .from_string(layout)
        .render(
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
    )
    path.write_text(page, encoding="utf-8", errors="replace")
