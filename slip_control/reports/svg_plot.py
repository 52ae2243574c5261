"""Plots and pad maps for a page, as plain numbers and SVG paths. `zoom.js` makes them zoomable.

A path holds its line's data: whole milliseconds across, and whole `quantum`s downwards. The view
box alone scales it, so the page needs no script to show it, and the script no second copy.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slip_control.reports.panels import Mark, Panel, Series
from slip_control.reports.signals import Span
from slip_control.reports.taxel_map import Shape

_STEPS_PER_DECADE = 1000
_MAP_UNITS = 1000


class Tick(NamedTuple):
    """`percent` counts from the axis's low end."""

    percent: float
    text: str


class Line(NamedTuple):
    """A series, with the paths of its line and of its band."""

    series: Series
    path: str
    band: str


@dataclass(frozen=True)
class Plot:
    """One panel, ready for the page."""

    panel: Panel
    limits: Span
    quantum: float
    view_box: str
    lines: list[Line]
    ticks: list[Tick]

    def percent(self, value: float) -> float:
        return round(100 * (value - self.limits[0]) / (self.limits[1] - self.limits[0]), 2)


@dataclass(frozen=True)
class Chart:
    """Plots over one time axis.

    Attributes:
        marks: Each kind of upright line within the span, and its path in a view box of height 1.
        jumps: Spans of time by the captions of their buttons.
    """

    span_s: Span
    plots: list[Plot]
    ticks: list[Tick]
    marks: list[tuple[Mark, str]]
    jumps: dict[str, Span]

    @property
    def marks_box(self) -> str:
        return f"{1e3 * self.span_s[0]:.0f} 0 {1e3 * (self.span_s[1] - self.span_s[0]):.0f} 1"


def chart(panels: list[Panel], marks: list[Mark], jumps: dict[str, Span] | None = None) -> Chart:
    first_s, last_s = panels[0].time_s[[0, -1]].tolist()
    span_s = first_s, max(last_s, first_s + 0.01)
    lines = []
    for mark in marks:
        if times_s := [time_s for time_s in mark.times_s if span_s[0] <= time_s <= span_s[1]]:
            lines.append((mark, "".join(f"M{1e3 * time_s:.0f} 0v1" for time_s in times_s)))
    plots = [_plot(panel, span_s) for panel in panels]
    return Chart(span_s, plots, ticks(span_s, 10), lines, jumps or {})


def ticks(limits: Span, most: int) -> list[Tick]:
    """Round values, at most about that many."""
    low, high = limits
    decade = 10.0 ** np.floor(np.log10((high - low) / most))
    step = next(s * decade for s in (1, 2, 5, 10) if (high - low) / (s * decade) <= most * 1.001)
    values = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return [
        Tick(round(100 * (value - low) / (high - low), 2), f"{value:z.10g}".replace("-", "−"))
        for value in values.tolist()
    ]


def polygon_points(shape: Shape) -> str:
    """For a view box from -1000 to 1000."""
    corners = np.rint(shape.corners * (_MAP_UNITS, -_MAP_UNITS)).astype(int)
    return " ".join(map(str, corners.ravel().tolist()))


def _plot(panel: Panel, span_s: Span) -> Plot:
    low, high = panel.limits()
    quantum = float(10.0 ** np.floor(np.log10(high - low)) / _STEPS_PER_DECADE)
    width_ms = 1e3 * (span_s[1] - span_s[0])
    box = (1e3 * span_s[0], -high / quantum, width_ms, (high - low) / quantum)
    across = np.rint(1e3 * panel.time_s)
    lines = []
    for series in panel.series:
        down = -series.values / quantum
        band = "" if series.spread is None else _band(across, down, series.spread / quantum)
        path = "".join(_path(across[run], down[run]) for run in _runs(down))
        lines.append(Line(series, path, band))
    view_box = " ".join(f"{number:.0f}" for number in box)
    return Plot(panel, (low, high), quantum, view_box, lines, ticks((low, high), 5))


def _band(across: np.ndarray, down: np.ndarray, half: np.ndarray) -> str:
    def outline(run: slice) -> str:
        edges = np.concatenate(((down - half)[run], (down + half)[run][::-1]))
        return _path(np.concatenate((across[run], across[run][::-1])), edges)

    return "".join(map(outline, _runs(down + half)))


def _runs(values: np.ndarray) -> list[slice]:
    """The stretches without a gap."""
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def _path(across: np.ndarray, down: np.ndarray) -> str:
    """A move to the first point, and relative steps to the others, which are shorter to write."""
    points = np.rint(np.clip(np.column_stack((across, down)), -1e12, 1e12)).astype(np.int64)
    steps = np.diff(points, axis=0).ravel().tolist() or [0, 0]
    return f"M{points[0, 0]} {points[0, 1]}l{' '.join(map(str, steps))}"
