"""The fidelity report's figure and page."""

import base64
import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from slip_control.reports.legend import outside_legend
from slip_control.reports.templates import template
from slip_control.stored import save_json
from slip_control.studies.fidelity import statistics as fidelity_statistics
from slip_control.studies.fidelity.report import Comparison, Fidelity
from slip_control.studies.fidelity.statistics import Clip, Signals
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S

FILES = ["fidelity.html", "fidelity.json", "fidelity.png", "signals.png"]
_REAL = "#444b54"
_SIMULATED = "#0072b2"
_GAP = "#c01c28"
_EXAMPLES = (
    ("rest", "Rest", "rest_noise", 2.75),
    ("stable", "Stable touch", "stable_range", 2.75),
    ("slipping", "Slip", "slip_range", 2.75),
    ("slides", "25 mm/s", "slide_pac", 0.5),
    ("rigid", "Rigid squeeze", "rigid_dip", 0.5),
)


def write_report(folder: Path, report: Fidelity, real: Signals, simulated: Signals) -> None:
    """Write `FILES` into `folder`."""
    save_json(folder / "fidelity.json", report)
    images = {}
    figures = {"fidelity": statistics_figure(report), "signals": signals_figure(real, simulated)}
    for name, figure in figures.items():
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=150)
        (folder / f"{name}.png").write_bytes(png.getvalue())
        images[name] = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    page = template("studies/fidelity/fidelity.html")
    (folder / "fidelity.html").write_text(page.render(report=report, **images), encoding="utf-8")


def statistics_figure(report: Fidelity) -> Figure:
    """A small panel a statistic, each with its own scale."""
    rows = [row for row in report.statistics if row.real and row.simulated]
    lines = max(-(-len(rows) // 3), 1)
    figure = Figure(figsize=(11, 0.95 * lines + 0.4), layout="constrained")
    panels = figure.subplots(lines, 3, squeeze=False).ravel()
    for axes, row in zip(panels, rows, strict=False):
        _spreads(axes, row)
    for axes in panels[len(rows) :]:
        axes.set_visible(False)
    keys = {
        "Real: 5th to 95th percentile, and median": _REAL,
        "Simulated": _SIMULATED,
        "Simulated, with the median outside the real span": _GAP,
    }
    handles = [Line2D([], [], color=c, marker="o", lw=2, label=text) for text, c in keys.items()]
    outside_legend(figure, handles, "upper center", frameon=False, fontsize=9)
    return figure


def signals_figure(real: Signals, simulated: Signals) -> Figure:
    """Of each kind of clip, the one with the median statistic: real above, simulated below."""
    shown = [example for example in _EXAMPLES if getattr(real, example[0])]
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    if not shown:
        figure.text(0.5, 0.5, "These sets hold single frames only.", ha="center")
        return figure
    panels = figure.subplots(2, len(shown), sharex="col", sharey="col", squeeze=False)
    by_key = {statistic.key: statistic for statistic in fidelity_statistics.STATISTICS}
    for column, (kind, title, key, span_s) in zip(panels.T, shown, strict=True):
        sides = ((real, "Real", _REAL), (simulated, "Simulated", _SIMULATED))
        for axes, (signals, side, colour) in zip(column, sides, strict=True):
            clips = sorted(getattr(signals, kind), key=lambda c: np.median(by_key[key].measure(c)))
            label = _trace(axes, clips[len(clips) // 2], kind, span_s, colour)
            axes.set_title(f"{side}: {title.lower()}", fontsize=8, loc="left")
            axes.set_ylabel(label, fontsize=8)
            axes.tick_params(labelsize=8)
            axes.spines[["top", "right"]].set_visible(False)
        column[-1].set_xlabel("Time, s", fontsize=8)
    return figure


def _spreads(axes: Axes, row: Comparison) -> None:
    assert row.real is not None
    assert row.simulated is not None
    axes.axvspan(row.real.p5, row.real.p95, color=_REAL, alpha=0.08, lw=0)
    ours = _SIMULATED if row.verdict == "within" else _GAP
    for height, spread, colour in ((1, row.real, _REAL), (0, row.simulated, ours)):
        axes.plot([spread.p5, spread.p95], [height, height], color=colour, lw=2)
        axes.plot(spread.median, height, "o", color=colour, ms=5)
    axes.set_title(f"{row.name}, {row.unit}", fontsize=9, loc="left", pad=2)
    axes.set(ylim=(-0.7, 1.7), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _trace(axes: Axes, clip: Clip, kind: str, span_s: float, colour: str) -> str:
    """Draws the clip, and gives its axis label."""
    frames = round(span_s / FRAME_PERIOD_S)
    if kind == "slides":
        values = clip.pac[:frames].ravel()
        label = "Rectified Pac, counts"
    elif kind == "rigid":
        values = clip.pac[:frames].ravel() - np.median(clip.pac)
        label = "Pac change, counts"
    else:
        values = clip.electrodes[:frames] - np.median(clip.electrodes[:11], axis=0)
        label = "Electrode change, counts"
    shown_s = min(len(clip.pdc), frames) * FRAME_PERIOD_S
    axes.plot(np.linspace(0, shown_s, len(values)), values, color=colour, lw=0.4, alpha=0.7)
    return label
