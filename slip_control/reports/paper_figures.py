"""A run's figures for a paper, each with its data as CSV and a caption to start from."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from slip_control.errors import InputError
from slip_control.files import new_files
from slip_control.reports.figure_files import COLUMN_MM, NARROWEST_MM, WIDEST_MM, save_figure
from slip_control.reports.panels import Mark, Panel, close_up, marks, panels
from slip_control.reports.plots import pads_figure, time_figure
from slip_control.reports.signals import Signals, Span
from slip_control.reports.spreadsheet import write_csv
from slip_control.reports.taxel_map import PadMaps, Snapshot, longest_shear_n

_OVERVIEW = ("grip", "evidence", "drive", "displacement", "weight")
_PAD_COLUMNS = (
    *("moment", "time_s", "pad", "site", "map_right", "map_up", "value", "unit"),
    *("site_shear_right_n", "site_shear_up_n", "normal_n", "shear_right_n", "shear_up_n"),
)


class Drawn(NamedTuple):
    """A figure, and the table of what it plots."""

    name: str
    figure: Figure
    caption: str
    header: Sequence[str]
    rows: list[Any]


def draw_figures(
    signals: Signals, width_mm: float = COLUMN_MM, span_s: Span | None = None
) -> Iterator[Drawn]:
    """Each panel alone; the main ones together; the close-ups; and the pads' maps.

    Args:
        span_s: The time to show, by default all. The close-ups and the maps keep their own.
    """
    if not NARROWEST_MM <= width_mm <= WIDEST_MM:
        raise InputError("width", None, f"must be from {NARROWEST_MM} to {WIDEST_MM} mm")
    whole, lines = panels(signals), marks(signals)
    shown = [panel.during(span_s) for panel in whole] if span_s else whole
    if span_s and len(shown[0].time_s) < 2:
        cause = f"holds fewer than two frames; the run lasts {signals.time_s[-1]:.2f} s"
        raise InputError("span", None, cause)
    for panel in shown:
        yield _against_time(panel.name, panel.title, [panel], lines, width_mm)
    main = [panel for panel in shown if panel.name in _OVERVIEW]
    yield _against_time("overview", "Overview", main, lines, width_mm)
    for focus in signals.focuses():
        if near := close_up(whole, focus.span_s):
            yield _against_time(focus.name, focus.title, near, lines, width_mm)
    if signals.fingers:
        maps = PadMaps(signals)
        shots = maps.around_the_slip()
        figure = pads_figure(signals, maps, shots, width_mm)
        caption = f"The pads. {maps.note(longest_shear_n(shots))}"
        yield Drawn("pads", figure, caption, _PAD_COLUMNS, [*_pad_rows(signals, maps, shots)])


def save_figures(
    folder: Path,
    signals: Signals,
    formats: Sequence[str],
    width_mm: float = COLUMN_MM,
    span_s: Span | None = None,
) -> None:
    """Write a new folder, whole or not at all."""
    origin = "Simulated." if signals.truth else "From a recording."
    moments = [(round(at_s, 6), mark.label) for mark in marks(signals) for at_s in mark.times_s]
    captions = []
    with new_files(folder.parent, [folder.name]) as parent:
        scratch = parent / folder.name
        for drawn in draw_figures(signals, width_mm, span_s):
            save_figure(drawn.figure, scratch / drawn.name, formats)
            write_csv(scratch / f"{drawn.name}.csv", drawn.header, drawn.rows)
            captions.append(f"{drawn.name}: {drawn.caption} {origin}\n")
        write_csv(scratch / "marks.csv", ("time_s", "mark"), sorted(moments))
        (scratch / "captions.txt").write_text("\n".join(captions), encoding="utf-8")


def _against_time(
    name: str, title: str, shown: list[Panel], lines: list[Mark], width_mm: float
) -> Drawn:
    columns = {"time_s": shown[0].time_s}
    for series in (series for panel in shown for series in panel.series):
        columns[series.column] = series.values
        if series.spread is not None:
            columns[f"{series.column}_2sd"] = series.spread
    rows = np.column_stack(list(columns.values())).round(6).tolist()
    caption = " ".join([f"{title}.", *(panel.meaning for panel in shown)])
    return Drawn(name, time_figure(shown, lines, width_mm), caption, list(columns), rows)


def _pad_rows(signals: Signals, maps: PadMaps, shots: list[Snapshot]) -> Iterator[list[Any]]:
    for shot in shots:
        for pad in signals.fingers:
            sites = maps.maps[pad].sites()
            unknown = np.full_like(sites, np.nan)
            taxel_n = unknown if shot.taxel_shear_n is None else shot.taxel_shear_n[pad]
            numbers = np.column_stack((sites, shot.values[pad], taxel_n)).astype(float).round(6)
            forces_n = np.round([shot.normal_n[pad], *shot.shear_n[pad]], 6).tolist()
            start = [shot.caption, round(shot.time_s, 6), signals.hand.pad_names[pad]]
            for site, row in enumerate(numbers.tolist(), 1):
                yield [*start, site, *row[:3], maps.unit, *row[3:], *forces_n]
