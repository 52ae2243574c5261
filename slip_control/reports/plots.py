"""The Matplotlib figures of a run, sized for a paper."""

import io
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from slip_control.reports.figure_files import COLUMN_MM
from slip_control.reports.figure_files import STYLE as STYLE
from slip_control.reports.panels import TIME_LABEL, Mark, Panel, marks, panels
from slip_control.reports.signals import FINGER_COLOURS as FINGER_COLOURS
from slip_control.reports.signals import Signals, Span
from slip_control.reports.signals import Truth as Truth
from slip_control.reports.taxel_map import PadMaps, Scale, Snapshot, longest_shear_n

PAPER_STYLE: Any = STYLE | {
    "font.size": 8,
    "legend.fontsize": 7,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "text.parse_math": False,
}
_MM_PER_INCH = 25.4
_PANEL_IN, _LEGEND_ROW_IN, _TIME_AXIS_IN = 1.15, 0.135, 0.38
_KEY_IN, _LETTER_IN = 0.36, 0.054
"""The width of a legend's entry, without its text and for each letter."""
_MAP_PITCH, _MAP_ROW = 2.3, 2.75
"""Between maps, in their own radii."""


def overview(signals: Signals, span_s: Span | None = None, width_mm: float = COLUMN_MM) -> Figure:
    """Every panel that has something to show, over the whole run or over `span_s`."""
    shown = [panel.during(span_s) if span_s else panel for panel in panels(signals)]
    return time_figure(shown, marks(signals), width_mm)


def time_figure(shown: list[Panel], lines: list[Mark], width_mm: float = COLUMN_MM) -> Figure:
    """The panels over one time axis, each under its legend."""
    first_s, last_s = shown[0].time_s[[0, -1]]
    lines = [mark for mark in lines if any(first_s <= one <= last_s for one in mark.times_s)]
    width_in = width_mm / _MM_PER_INCH
    with rc_context(PAPER_STYLE):
        figure = Figure(layout="constrained")
        column = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        legend_rows = 0
        for axes, panel in zip(column, shown, strict=True):
            keys = _draw_panel(axes, panel)
            mark_keys = [_draw_mark(axes, mark) for mark in lines]
            legend_rows += _legend(axes, keys + mark_keys * (axes is column[0]), width_in - 0.55)
        column[-1].set(xlabel=TIME_LABEL, xlim=(first_s, max(last_s, first_s + 0.01)))
        figure.align_ylabels()
        panels_in = _PANEL_IN * max(len(shown), 1.3)
        figure.set_size_inches(width_in, panels_in + _LEGEND_ROW_IN * legend_rows + _TIME_AXIS_IN)
    return figure


def pads_figure(
    signals: Signals, maps: PadMaps, shots: list[Snapshot], width_mm: float = COLUMN_MM
) -> Figure:
    """A row for each snapshot and a column for each pad, in blocks where the pads are many."""
    pads, arrow_n = signals.fingers, longest_shear_n(shots)
    across = max(round(width_mm / 17), 2)
    blocks = [pads[start : start + across] for start in range(0, len(pads), across)]
    margin = 2.5
    width = margin + _MAP_PITCH * across
    shift = (width - margin - _MAP_PITCH * len(blocks[0])) / 2
    text: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7}
    with rc_context(PAPER_STYLE):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        shapes, top = [], 0.0
        for block in blocks:
            lefts = shift + margin + _MAP_PITCH * (np.arange(len(block)) + 0.5)
            for left, pad in zip(lefts, block, strict=True):
                name = signals.hand.pads[pad].title or signals.label(pad)
                axes.text(left, top - 0.35, name, **text)
            top -= 0.7
            for shot in shots:
                caption = f"{shot.caption}\n{shot.when}"
                axes.text(shift + margin / 2, top - 1, caption, **text)
                for left, pad in zip(lefts, block, strict=True):
                    axes.text(left, top - 2.32, shot.forces_text(pad), **text)
                    for shape in maps.shapes(shot, pad, arrow_n):
                        placed = np.add(shape.corners, (left, top - 1))
                        shapes.append(shape._replace(corners=placed))
                top -= _MAP_ROW
        corners, colours, edges = zip(*shapes, strict=True)
        axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors=edges, lw=0.25))
        scales = list(dict.fromkeys(shot.scale for shot in shots))
        for index, scale in enumerate(scales):
            _colour_bar(axes, scale, width * (index + 0.5) / len(scales), top - 0.9, 0.38 * width)
        height = 1.9 - top
        axes.set(xlim=(0, width), ylim=(-height, 0))
        axes.set_axis_off()
        figure.set_size_inches(np.array([1, height / width]) * width_mm / _MM_PER_INCH)
    return figure


def as_svg(figure: Figure) -> bytes:
    """For a page: text and axes stay vectors, and dense traces are drawn at 200 dots an inch."""
    out = io.BytesIO()
    with rc_context(STYLE):
        figure.savefig(out, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return out.getvalue()


def _draw_panel(axes: Axes, panel: Panel) -> list[Line2D]:
    """Gives the lines that the legend should name."""
    lines = []
    for one in panel.series:
        style: dict[str, Any] = {"color": one.colour, "linewidth": 0.9 * one.width}
        lines += axes.plot(
            panel.time_s, one.values, "--" if one.dashed else "-", label=one.label, **style
        )
        if one.spread is not None:
            edges = one.values - one.spread, one.values + one.spread
            axes.fill_between(panel.time_s, *edges, color=one.colour, alpha=0.15, linewidth=0)
    if panel.threshold:
        axes.axhline(panel.threshold, color="#222222", linewidth=0.6, linestyle=":")
    axes.tick_params(labelsize=7, width=0.6)
    label = panel.axis_label
    axes.set(ylabel=label.replace(" (", "\n(") if len(label) > 18 else label, ylim=panel.limits())
    return lines if len(lines) > 1 or panel.series[0].spread is not None else []


def _draw_mark(axes: Axes, mark: Mark) -> Line2D:
    dashes: Any = (0, mark.dashes) if mark.dashes else "-"
    style: dict[str, Any] = {"color": mark.colour, "linestyle": dashes, "linewidth": 0.7}
    axes.vlines(mark.times_s, 0, 1, transform=axes.get_xaxis_transform(), zorder=1, **style)
    return Line2D([], [], label=mark.label, **style)


def _legend(axes: Axes, keys: list[Line2D], width_in: float) -> int:
    """Put it above the axes in as few rows as fit, and give their number."""
    if not keys:
        return 0
    labels = [str(key.get_label()) for key in keys]
    for rows in range(1, len(keys) + 1):
        parts = np.array_split([len(label) for label in labels], -(-len(keys) // rows))
        if sum(_KEY_IN + _LETTER_IN * part.max() for part in parts) <= width_in:
            break
    tight = {"borderpad": 0, "borderaxespad": 0.3, "columnspacing": 1.0, "labelspacing": 0.25}
    tight |= {"handlelength": 1.6, "handletextpad": 0.5}
    axes.legend(keys, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(parts), **tight)
    return rows


def _colour_bar(axes: Axes, scale: Scale, middle: float, top: float, length: float) -> None:
    colours = scale.ramp(64)
    left, bottom = middle - length / 2, top - 0.3
    edges = np.linspace(left, left + length, len(colours) + 1)
    strips = [
        [(low, bottom), (high, bottom), (high, top), (low, top)] for low, high in pairwise(edges)
    ]
    axes.add_collection(PolyCollection(strips, facecolors=colours, edgecolors=colours, lw=0.2))
    axes.text(middle, top + 0.12, scale.label, ha="center", va="bottom", fontsize=6.5)
    for share, text in scale.ticks():
        axes.text(left + share * length, bottom - 0.12, text, ha="center", va="top", fontsize=6.5)
