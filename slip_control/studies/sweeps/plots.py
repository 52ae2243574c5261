"""A sweep's figures: every measure against one setting, and the ranking of the settings."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from slip_control.reports.legend import outside_legend
from slip_control.studies.sweeps.analysis import Analysis, count_infinite
from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.levels import Levels
from slip_control.trials.measure_table import Measure

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_MARKERS = "osD^v"
STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "svg.hashsalt": "slip_control",
    "text.parse_math": False,  # A $ in a user's name is a dollar sign.
}


def curves(analysis: Analysis, levels: Levels, measures: Sequence[Measure] = ()) -> Figure:
    """A panel for each measure. A grid's second setting gets a curve for each of a few values."""
    measures = measures or list(analysis.columns)
    series = _series(analysis, levels)
    across = min(3, len(measures))
    down = math.ceil(len(measures) / across)
    with rc_context(STYLE):
        figure = Figure(figsize=(10, 1.9 * down + 0.7), layout="constrained")
        panels = figure.subplots(down, across, sharex=True, squeeze=False).ravel()
        for panel in panels[len(measures) :]:
            panel.remove()
        for index, (panel, measure) in enumerate(zip(panels, measures, strict=False)):
            _panel(panel, analysis, levels, measure, series)
            _mark_best(panel, analysis, levels)
            if any(axis.log and axis.key == levels.key for axis in analysis.sweep.plan.axes):
                panel.set_xscale("log")
                panel.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=8))
                panel.xaxis.set_major_formatter("{x:g}")
                panel.xaxis.set_minor_formatter("")
            if index >= len(measures) - across:
                panel.set_xlabel(levels.key)
                panel.tick_params(labelbottom=True)
        handles, _ = panels[0].get_legend_handles_labels()
        outside_legend(figure, handles, "upper right", ncols=min(len(handles), 4))
    return figure


def ranking(analysis: Analysis) -> Figure | None:
    """The share of each measure's variance that each setting explains; None if none is known."""
    rows = analysis.ranking
    measures = [
        measure
        for measure in analysis.columns
        if any(not math.isnan(ranked.effects[measure.key].share) for ranked in rows)
    ]
    if not measures:
        return None
    shares = 100 * np.array([[r.share, *(r.effects[m.key].share for m in measures)] for r in rows])
    with rc_context(STYLE):
        figure = Figure(figsize=(10, 0.36 * len(rows) + 1.5), layout="constrained")
        panel = figure.subplots()
        panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=2)
        for (row, column), share in np.ndenumerate(shares):
            clear = column > 0 and rows[row].effects[measures[column - 1].key].clear
            panel.text(
                column + 0.5,
                row + 0.5,
                "n/a" if math.isnan(share) else f"{share:.0f}" + "*" * clear,
                ha="center",
                va="center",
                color="white" if share > 55 else "#1c2430",
                weight="bold" if column == 0 else "normal",
            )
        names = ["Mean", *(measure.name for measure in measures)]
        panel.set_xticks(np.arange(len(names)) + 0.5, names, rotation=25, ha="right")
        panel.set_yticks(np.arange(len(rows)) + 0.5, [ranked.key for ranked in rows])
        panel.set_title("Variance explained, % (* marks p < 0.01)")
        panel.invert_yaxis()
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    return figure


def rendered(figure: Figure, kind: str = "svg") -> bytes:
    """As `svg`, `pdf` or `png`. The same figure always gives the same SVG."""
    out = io.BytesIO()
    undated = {"Date": None, "Creator": None} if kind == "svg" else None
    with rc_context(STYLE):
        figure.savefig(out, format=kind, dpi=150, metadata=undated)
    return out.getvalue()


def _series(analysis: Analysis, levels: Levels) -> list[tuple[str, np.ndarray]]:
    """Each curve's label, and which trials it is made of."""
    keys = {axis.key for axis in analysis.sweep.plan.grid} - {levels.key}
    others = [one for one in analysis.levels if one.key in keys]
    if len(others) == 1 and 1 < len(others[0].labels) <= len(_COLOURS):
        other = others[0]
        return [
            (f"{other.key} = {_short(v)}", other.codes == i) for i, v in enumerate(other.labels)
        ]
    return [("share or median, with its 95 % interval", np.ones(levels.codes.size, dtype=bool))]


def _panel(
    panel: Axes,
    analysis: Analysis,
    levels: Levels,
    measure: Measure,
    series: list[tuple[str, np.ndarray]],
) -> None:
    values = analysis.columns[measure]
    gap = np.diff(levels.positions).min() if levels.positions.size > 1 else 0.0
    spread = min(0.4 * gap, 0.04 * np.ptp(levels.positions)) if levels.numeric else 0.4
    for index, (label, chosen) in enumerate(series):
        colour = _COLOURS[index]
        shift = spread * ((index + 0.5) / len(series) - 0.5)
        groups = [chosen & (levels.codes == code) for code in range(len(levels.labels))]
        intervals = measure.scale * np.array([analysis.interval(measure, one) for one in groups])
        middle, low, high = np.where(np.isfinite(intervals), intervals, np.nan).T
        bars = np.nan_to_num([middle - low, high - middle]).clip(0)
        for position, group in zip(levels.positions + shift, groups, strict=True):
            _mark_infinite(panel, position, count_infinite(values[group]), colour)
        if not measure.is_share:
            panel.plot(
                levels.points[chosen] + shift,
                measure.scale * values[chosen],
                ".",
                color=colour,
                alpha=0.35 if values.size < 500 else 0.15,
                markersize=5,
                markeredgewidth=0,
                rasterized=values.size > 1000,
            )
        panel.errorbar(
            levels.positions + shift,
            middle,
            bars,
            fmt=_MARKERS[index] + "-" * levels.numeric,
            color=colour,
            markersize=3.5,
            linewidth=1.2,
            elinewidth=0.8,
            ecolor=colour + "99",
            label=label,
        )
    panel.set_title(measure.label, pad=12 if np.isinf(values).any() else None)
    panel.grid(axis="y", color="#e6e9ed")
    if measure.is_share:
        panel.set_ylim(-4, 104)
    elif not np.isfinite(values).any():
        panel.set_yticks([])
        panel.text(0.5, 0.5, measure.infinite, transform=panel.transAxes, ha="center")
    elif np.nanmin(values) >= 0 > panel.get_ylim()[0]:
        panel.set_ylim(bottom=-0.03 * panel.get_ylim()[1])
    if not levels.numeric:
        labels = list(map(_short, levels.labels))
        panel.set_xticks(levels.positions, labels)
        panel.tick_params(axis="x", labelrotation=90 * (len("".join(labels)) > 32))
        panel.set_xlim(-0.5, len(labels) - 0.5)
    elif not levels.ranged and len(levels.labels) <= 5:
        panel.set_xticks(levels.positions)


def _mark_infinite(panel: Axes, position: float, count: int, colour: str) -> None:
    """A triangle on the top edge, under the number of trials whose value is infinite."""
    if count:
        edge = panel.get_xaxis_transform()
        panel.plot(position, 0.97, "^", color=colour, markersize=4, transform=edge)
        panel.text(position, 1.01, str(count), color=colour, size=7, ha="center", transform=edge)


def _mark_best(panel: Axes, analysis: Analysis, levels: Levels) -> None:
    if analysis.best and levels.key in analysis.best.values:
        position = levels.positions[levels.labels.index(show(analysis.best.values[levels.key]))]
        panel.axvline(position, color="#222222", linestyle=":", linewidth=1, zorder=0, label="best")


def _short(label: str) -> str:
    """The end of a long path tells it from the others."""
    return label if len(label) <= 24 else f"…{label[-23:]}"
