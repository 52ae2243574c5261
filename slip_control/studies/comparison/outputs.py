"""The comparison's files."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from slip_control import __version__
from slip_control.reports import figure_files
from slip_control.reports.plots import as_svg
from slip_control.reports.spreadsheet import write_csv
from slip_control.reports.templates import template
from slip_control.stored import save_json
from slip_control.studies.comparison.compare import Comparison
from slip_control.studies.comparison.figure import comparison_figure
from slip_control.studies.comparison.tables import Cell, Column, Table

PAGE = "comparison.html"
MARKDOWN = "comparison.md"
DATA = "comparison.json"
SVG = "comparison.svg"
PNG = "comparison.png"
FIGURES = "figures.csv"
TRIALS = "trials.csv"
FILES = [PAGE, MARKDOWN, DATA, SVG, PNG, FIGURES, TRIALS]


def write_files(
    folder: Path, found: Comparison, rows: Sequence[dict[str, Any]], formats: Sequence[str] = ()
) -> None:
    """Write each of `FILES`, and the figure for a paper in `formats`."""
    save_json(folder / DATA, found)
    header = list(dict.fromkeys(key for row in rows for key in row))
    write_csv(folder / TRIALS, header, ([row.get(key) for key in header] for row in rows))
    write_csv(
        folder / FIGURES,
        ("table", "name", "measure", "unit", "value", "low", "high", "count", "text"),
        (
            (table.title, name, column.key, column.unit, *cells[column.key].model_dump().values())
            for table in found.tables
            for name, cells in table.rows.items()
            for column in table.columns
        ),
    )
    figure = comparison_figure(found.tables)
    figure.savefig(folder / PNG, dpi=120)
    (folder / SVG).write_bytes(svg := as_svg(figure))
    figure_files.save_figure(figure, folder / figure_files.FIGURES / "comparison", formats)
    (folder / MARKDOWN).write_text(markdown(found), encoding="utf-8", errors="replace")
    page = template("studies/comparison/comparison.html")
    image = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    text = page.render(found=found, origin=origin(found), image=image, heading=heading, span=_span)
    (folder / PAGE).write_text(text, encoding="utf-8", errors="replace")


def origin(found: Comparison) -> str:
    changed = "".join(f", {key}={value}" for key, value in found.changes.items())
    return (
        f"{found.trials} trials a campaign from seed {found.first_seed}{changed}. The grips use "
        f"the {found.detector} detector. slip_control {__version__}."
    )


def heading(column: Column) -> str:
    """With the unit, unless the cells are counts."""
    is_count = column.unit == "%" and not column.key.endswith("worst")
    return column.title if is_count or not column.unit else f"{column.title}, {column.unit}"


def markdown(found: Comparison) -> str:
    parts = [_plain(origin(found)), *map(_markdown_table, found.tables)]
    return "\n\n".join([*parts, *(f"Warning: {_plain(text)}" for text in found.warnings)]) + "\n"


def _markdown_table(table: Table) -> str:
    lines = [["", *map(heading, table.columns)], ["---", *["---:"] * len(table.columns)]]
    for name, cells in table.rows.items():
        lines.append([_plain(name), *(cells[column.key].text for column in table.columns)])
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"### {_plain(table.title)}\n\n{body}\n\n{_plain(table.note)}"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(text.split()))


def _span(cell: Cell, column: Column) -> str:
    if cell.value is None or cell.low is None or cell.high is None:
        return ""
    low, high = (
        f"{end:z.{3 if abs(end) < 1e3 else 6}g}".replace("-", "−") for end in (cell.low, cell.high)
    )
    return f"{low} to {high} {column.unit}"
