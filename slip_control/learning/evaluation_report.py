"""The files of `slip-control evaluate --out`: figures, tables and a page."""

import base64
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from slip_control.files import new_files
from slip_control.learning.scores import (
    Limits,
    Outcome,
    Score,
    by_group,
    frame_roc_curve,
    roc_curve,
)
from slip_control.reports import figure_files
from slip_control.reports.plots import FINGER_COLOURS, STYLE, as_svg
from slip_control.reports.spreadsheet import write_csv
from slip_control.reports.templates import template

TABLES = ["scores.json", "recordings.csv", "roc.csv", "report.html"]
FIGURES = {
    "roc": "ROC curves",
    "frame_roc": "ROC curves over frames",
    "delay": "Delay",
    "direction": "Direction, in 50 ms windows",
}
HEADINGS = (
    "Group",
    "Slips detected",
    "With a false alarm",
    "False alarms a minute",
    "Median delay, ms",
    "Delay, 95th, ms",
    "ROC area",
    "ROC area, frames",
    "Direction right, %",
)
_MAX_LEGEND_GROUPS = 10


def table(scores: Sequence[Score]) -> list[list[tuple[str, str]]]:
    """The headings, each group and the total. A cell is a figure and its interval, as text."""
    rows = [[(heading, "") for heading in HEADINGS]]
    for one in (*scores[1:], scores[0]):
        found = f"{one.detected} of {one.slips}" if one.slips else ""
        false = f"{one.quiet_with_alarm} of {one.quiet}" if one.quiet else ""
        rows.append(
            [
                (one.group or "all", ""),
                (found, _interval_text(one.detection_interval, 100, 1, " %")),
                (false, _interval_text(one.false_alarm_interval, 100, 1, " %")),
                _cell(one.false_alarms_per_minute, one.per_minute_interval, 1, 2),
                _cell(one.median_delay_s, one.median_delay_interval, 1000, 0),
                _cell(one.p95_delay_s, one.p95_delay_interval, 1000, 0),
                _cell(one.roc_area, one.roc_area_interval, 1, 3),
                _cell(one.frame_roc_area, one.frame_roc_area_interval, 1, 3),
                _cell(one.direction_accuracy, one.direction_interval, 100, 1),
            ]
        )
    return [[cell for cell, total in zip(row, rows[-1], strict=True) if total[0]] for row in rows]


def write_evaluation(
    folder: Path,
    outcomes: Sequence[Outcome],
    scores: Sequence[Score],
    content: dict[str, Any],
    formats: Sequence[str] = (),
) -> list[str]:
    """Write the files together, and give their names. `content` goes into `scores.json`."""
    with rc_context(STYLE | {"text.parse_math": False}):
        drawn = {
            "roc": _roc_figure(outcomes, scores),
            "frame_roc": _frame_roc_figure(outcomes, scores),
            "delay": _delay_figure(outcomes),
            "direction": _confusion_figure(outcomes),
        }
        figures = {name: figure for name, figure in drawn.items() if figure}
        names = TABLES + [f"{name}.{kind}" for name in figures for kind in ("png", "svg")]
        names += [figure_files.FIGURES] * bool(formats and figures)
        with new_files(folder, names) as scratch:
            images = []
            for name, figure in figures.items():
                figure.savefig(scratch / f"{name}.png", dpi=150)
                (scratch / f"{name}.svg").write_bytes(svg := as_svg(figure))
                figure_files.save_figure(figure, scratch / figure_files.FIGURES / name, formats)
                images.append((FIGURES[name], base64.b64encode(svg).decode()))
            (scratch / "scores.json").write_text(json.dumps(content, indent=2) + "\n", "utf-8")
            _write_tables(scratch, outcomes)
            page = template("learning/evaluation.html")
            text = page.render(content, rows=table(scores), images=images)
            (scratch / "report.html").write_text(text, encoding="utf-8", errors="replace")
    return names


def _cell(value: float | None, limits: Limits, scale: float, digits: int) -> tuple[str, str]:
    return "" if value is None else f"{scale * value:.{digits}f}", _interval_text(
        limits, scale, digits
    )


def _interval_text(limits: Limits, scale: float, digits: int, unit: str = "") -> str:
    if limits is None or limits == (None, None):
        return ""
    low, high = ("?" if limit is None else f"{scale * limit:.{digits}f}" for limit in limits)
    return f"{low} to {high}{unit}"


def _write_tables(folder: Path, outcomes: Sequence[Outcome]) -> None:
    fields = ("detected", "delay_s", "false_alarms", "quiet_s", "quiet_peak", "slip_peak")
    rows = [
        [one.label.file, "slip" if one.label.slip else "stable", one.label.group]
        + [getattr(one, name) for name in fields]
        + [one.label.start_s, one.label.end_s]
        for one in outcomes
    ]
    write_csv(
        folder / "recordings.csv", ("file", "label", "group", *fields, "start_s", "end_s"), rows
    )
    curves = by_group(outcomes).items()
    points = [[group, *row] for group, part in curves for row in roc_curve(part)[1:]]
    header = ("group", "threshold", "false_alarm_share", "detection_share")
    write_csv(folder / "roc.csv", header, points)


def _roc_figure(outcomes: Sequence[Outcome], scores: Sequence[Score]) -> Figure | None:
    total = scores[0]
    if total.roc_area is None:
        return None
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    lines = []
    names = []
    curves = []
    for index, (score, part) in enumerate(zip(scores, by_group(outcomes).values(), strict=True)):
        if score.roc_area is not None:
            style, named = _line_style(index, len(scores))
            curves.append(100 * roc_curve(part)[:, 1:])
            line = axes.plot(*curves[-1].T, **style)
            if named:
                lines += line
                names.append(f"{(score.group or 'all')[:24]} (area {score.roc_area:.3f})")
    point = np.array([total.false_alarm_share, total.detection_share], float)
    limits = np.array([total.false_alarm_interval, total.detection_interval], float)
    x_error, y_error = 100 * np.abs(limits - point[:, None])[..., None]
    marker = axes.errorbar(
        100 * point[0],
        100 * point[1],
        y_error,
        x_error,
        "D",
        color="#222222",
        mfc="white",
        lw=1,
        capsize=3,
        zorder=4,
    )
    axes.legend([*lines, marker], [*names, "its threshold, 95 % limits"], loc=(1.02, 0))
    # Below the lowest point at which a curve leaves the left edge, there is nothing to see.
    lowest = min(100 * limits[1, 0], *(curve[curve[:, 0] == 0, 1].max() for curve in curves))
    bottom = max(10 * (lowest // 10) - 10, 0)
    axes.set(xlim=(-2, 100), ylim=(bottom, 102 - bottom / 50), ylabel="Slips detected, %")
    unit = "Stretches" if any(one.label.is_stretch for one in outcomes) else "Recordings"
    axes.set_xlabel(f"{unit} with a false alarm, %")
    axes.grid(alpha=0.25)
    return figure


def _line_style(index: int, curves: int) -> tuple[dict[str, Any], bool]:
    """Of the total, which comes first, or of a group; and whether the legend names it."""
    if not index:
        return {"color": "#222222", "linewidth": 2.2, "zorder": 3}, True
    named = curves <= _MAX_LEGEND_GROUPS + 1
    return {"color": colormaps["tab10"](index - 1) if named else "#bbbbbb", "linewidth": 1}, named


def _frame_roc_figure(outcomes: Sequence[Outcome], scores: Sequence[Score]) -> Figure | None:
    """Only stretches say of each frame whether it slips."""
    if scores[0].frame_roc_area is None or not any(one.label.is_stretch for one in outcomes):
        return None
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    lines = []
    names = []
    for index, (score, part) in enumerate(zip(scores, by_group(outcomes).values(), strict=True)):
        if score.frame_roc_area is not None:
            style, named = _line_style(index, len(scores))
            line = axes.plot(*(100 * frame_roc_curve(part)[:, 1:]).T, **style)
            if named:
                lines += line
                names.append(f"{(score.group or 'all')[-24:]} (area {score.frame_roc_area:.3f})")
    axes.legend(lines, names, loc=(1.02, 0))
    axes.set(xlim=(-2, 100), ylim=(0, 102), ylabel="Slipping frames over the threshold, %")
    axes.set_xlabel("Stable frames over the threshold, %")
    axes.grid(alpha=0.25)
    return figure


def _delay_figure(outcomes: Sequence[Outcome]) -> Figure | None:
    timed = [one for one in outcomes if one.label.slips_from_s is not None]
    delays_ms = np.sort([1000 * one.delay_s for one in timed if one.delay_s is not None])
    if not len(delays_ms):
        return None
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    edges = np.r_[min(delays_ms[0], 0) - 10, delays_ms, max(delays_ms[-1], 0) + 10]
    shares = 100 * np.arange(len(delays_ms) + 1) / len(timed)
    axes.stairs(shares, edges, baseline=None, color=FINGER_COLOURS[0], linewidth=2)
    axes.axvline(0, color="#222222", linestyle="--", linewidth=1)
    axes.set(xlabel="Time from the labelled onset, ms", ylim=(0, 102))
    axes.set_ylabel(f"Detected by then, % of {len(timed)} slips")
    axes.grid(alpha=0.25)
    return figure


def _confusion_figure(outcomes: Sequence[Outcome]) -> Figure | None:
    tally = sum((one.directions for one in outcomes), Counter[tuple[str, str]]())
    if not tally:
        return None
    rows = sorted({labelled for labelled, _ in tally})
    columns = rows + sorted({named for _, named in tally} - set(rows))
    counts = np.array([[tally[labelled, named] for named in columns] for labelled in rows])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    figure = Figure(figsize=(7, min(1.6 + 0.35 * len(rows), 9)), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 55 else "#222222"
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour)
    slant = 30 * (max(map(len, columns)) > 6)
    axes.set_xticks(range(len(columns)), [name[:16] for name in columns], rotation=slant)
    axes.set_yticks(range(len(rows)), [name[:16] for name in rows])
    axes.set(xlabel="Named by the detector", ylabel="Labelled")
    figure.colorbar(image, label="% of the row's windows")
    return figure
