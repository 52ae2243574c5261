"""Writes what a sweep found: the report, its figures and tables, and the best scenario."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from slip_control.reports.figure_files import figure_bytes
from slip_control.reports.spreadsheet import write_csv
from slip_control.reports.templates import template
from slip_control.studies.run_folder import replacing
from slip_control.studies.sweeps import plots
from slip_control.studies.sweeps import sweep as files
from slip_control.studies.sweeps.analysis import Analysis, count_infinite, describe
from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.measures import INTACT
from slip_control.studies.sweeps.pairing import Difference
from slip_control.studies.sweeps.plan import scenario_of
from slip_control.trials.statistics import UNKNOWN, Interval

_SUMMARY = (
    *("setting", "level", "measure", "trials", "estimate", "low_95", "high_95"),
    *("statistic", "infinite", "mean", "mean_low_95", "mean_high_95"),
)
_SENSITIVITY = ("rank", "setting", "measure", "variance_share", "p_value")
_DIFFERENCES = (
    *("setting", "level", "reference", "where", "measure", "pairs"),
    *("difference", "low_95", "high_95", "statistic", "higher", "lower"),
)


def write_report(analysis: Analysis, formats: Sequence[str] = ()) -> None:
    """They are made from the journal alone, so they replace those of an earlier run."""
    sweep = analysis.sweep
    with replacing(sweep.folder / files.SUMMARY) as scratch:
        write_csv(scratch, _SUMMARY, _summary(analysis))
    with replacing(sweep.folder / files.SENSITIVITY) as scratch:
        write_csv(scratch, _SENSITIVITY, _sensitivity(analysis))
    if sweep.plan.paired:
        with replacing(sweep.folder / files.DIFFERENCES) as scratch:
            write_csv(scratch, _DIFFERENCES, _differences(analysis))
    if analysis.best and sweep.plan.grid:
        best = scenario_of(sweep.plan.settings(analysis.best.values))
        _write(sweep.folder / files.BEST, _as_yaml(best.as_dict()).encode())
    figures = {levels.key: plots.curves(analysis, levels) for levels in analysis.levels}
    if ranking := plots.ranking(analysis):
        figures["sensitivity"] = ranking
    images = {}
    for name, figure in figures.items():
        svg = plots.rendered(figure)
        stem = re.sub(r"[^\w.]", "_", name)
        saved = {"svg": svg} | {kind: figure_bytes(figure, kind) for kind in formats}
        for kind, content in saved.items():
            _write(sweep.folder / files.FIGURES / f"{stem}.{kind}", content)
        images[name] = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    _write(sweep.report, _page(analysis, images).encode(errors="replace"))


def _page(analysis: Analysis, images: dict[str, str]) -> str:
    sweep = analysis.sweep
    tables: dict[str, dict[str, list[str]]] = {}
    for key, level, measure, chosen in analysis.groups():
        values = analysis.columns[measure][chosen]
        cell = describe(measure, analysis.interval(measure, chosen), count_infinite(values))
        if values.size:
            cell += f", n = {values.size}"
        tables.setdefault(key, {}).setdefault(level, []).append(cell)
    differences: dict[str, dict[str, list[Difference]]] = {}
    for one in analysis.differences:
        row = f"{one.level} minus {one.reference}" + f", at {one.where}" * bool(one.where)
        differences.setdefault(one.key, {}).setdefault(row, []).append(one)
    return template("studies/sweeps/sweep.html").render(
        title=f"Sweep of {', '.join(sweep.plan.scenarios)}",
        sweep=sweep,
        plan=sweep.plan,
        analysis=analysis,
        rivals={rival.label for rival in analysis.rivals},
        intact=INTACT,
        show=show,
        describe=describe,
        tables=tables,
        differences=differences,
        images=images,
        settings=[_as_yaml(settings) for settings in sweep.plan.scenarios.values()],
    )


def _summary(analysis: Analysis) -> Iterator[list[Any]]:
    for key, level, measure, chosen in analysis.groups():
        values = analysis.columns[measure][chosen]
        interval = analysis.interval(measure, chosen) if values.size else UNKNOWN
        mean = UNKNOWN if measure.is_share else analysis.mean(measure, chosen)
        yield [
            *(key, level, measure.key, values.size, *_cells(interval)),
            *(measure.statistic, count_infinite(values), *_cells(mean)),
        ]


def _differences(analysis: Analysis) -> Iterator[list[Any]]:
    for one in analysis.differences:
        yield [
            *(one.key, one.level, one.reference, one.where, one.measure.key, one.pairs),
            *(*_cells(one.interval), one.measure.statistic, one.higher, one.lower),
        ]


def _cells(interval: Interval) -> list[float | None]:
    """An infinite estimate is written as `inf`; a limit that the trials leave open is empty."""
    estimate = interval.estimate if math.isinf(interval.estimate) else _rounded(interval.estimate)
    return [estimate, _rounded(interval.low), _rounded(interval.high)]


def _sensitivity(analysis: Analysis) -> Iterator[list[Any]]:
    for rank, ranked in enumerate(analysis.ranking, 1):
        yield [rank, ranked.key, "mean", _rounded(ranked.share), None]
        for key, effect in ranked.effects.items():
            yield [rank, ranked.key, key, *map(_rounded, effect)]


def _rounded(value: float) -> float | None:
    return float(f"{value:.6g}") if math.isfinite(value) else None


def _as_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
