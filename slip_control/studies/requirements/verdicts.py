"""Holds a requirement against trials: the figure as counted, its confidence bound, the verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from slip_control.studies.requirements.catalogue import Requirement
from slip_control.trials.limits import Limit
from slip_control.trials.measure_table import Measure, Row, values_of
from slip_control.trials.statistics import (
    LEVELS,
    statistic_interval,
    statistic_of,
    trials_to_show,
)

OBJECTIVE_MET = "objective met"
THRESHOLD_MET = "threshold met"
MET = "met"
NOT_SHOWN = "not shown"
FAILED = "failed"
PASSED = (OBJECTIVE_MET, THRESHOLD_MET, MET)

ENOUGH_TRIALS = trials_to_show(0.95)
"""59, the fewest that can bound a 95th percentile."""
CLEAR_MISS = 0.1
"""A share that is counted this far past its threshold fails, however few the trials."""
_BOTH_SIDES = 0.9  # Each end of a 90 % interval is a one-sided 95 % bound.
_STATISTIC_NAMES = {"median": "Median", "p95": "95th percentile of", "worst": "Largest"}


class Finding(BaseModel):
    """A row of the verification matrix.

    Attributes:
        verdict: One of the five above, or `needs` and what was missing.
        as_counted: The verdict without any confidence bound: one of `PASSED`, or `missed`.
        value, bound: In SI or as fractions; None where there is none, or it is infinite.
        figure, bound_figure: The same for people to read.
        every_trial: The limit is on every trial, so there is no bound.
        worst_seeds: Up to five trials that missed the threshold, the worst first.
    """

    requirement: Requirement
    method: str
    verdict: str
    evidence: str
    threshold: str = ""
    objective: str = ""
    as_counted: str = ""
    figure: str = ""
    bound_figure: str = ""
    value: float | None = None
    bound: float | None = None
    trials: int = 0
    every_trial: bool = False
    worst_seeds: list[int] = []


class _Bounds(NamedTuple):
    """The one-sided 95 % bounds on the bad and on the good side, and the trials that they need."""

    worst: float
    best: float
    trials_needed: int


def unverified(entry: Requirement) -> Finding:
    """How it would be checked, without a verdict."""
    method = "test" if entry.quantity else "demonstration" if entry.demonstration else "none"
    finding = Finding(requirement=entry, method=method, verdict="", evidence="")
    if entry.quantity:
        threshold, objective = entry.limits()
        finding.threshold = threshold.text
        finding.objective = objective.text if objective else ""
    return finding


def judge_trials(entry: Requirement, rows: Sequence[Row]) -> Finding:
    """The finding for an entry that has a quantity, from the rows of its campaigns."""
    measure = entry.measure
    statistic = entry.statistic or "share"
    threshold, objective = entry.limits()
    finding = unverified(entry)
    finding.verdict = NOT_SHOWN
    finding.evidence = f"No trial of {' or '.join(entry.campaigns)} gave a value."
    values = values_of(measure.key, rows)
    if (value := statistic_of(statistic, values)) is None:
        return finding
    count = len(values)
    bounds = _bounds(values, value, statistic, measure, threshold)
    needed = max(bounds.trials_needed, entry.min_trials or 1)
    finding.every_trial = _is_absolute(statistic, threshold)
    if finding.every_trial:
        needed = entry.min_trials or needed

    finding.as_counted = _best_met(value, threshold, objective) or "missed"
    clearly = statistic == "share" and abs(value - threshold.value) > CLEAR_MISS
    if threshold.holds(bounds.worst) and count >= needed:
        finding.verdict = str(_best_met(bounds.worst, threshold, objective))
    elif not threshold.holds(value) and (
        not threshold.holds(bounds.best) or clearly or count >= max(needed, ENOUGH_TRIALS)
    ):
        finding.verdict = FAILED

    finding.trials = count
    finding.value = value if math.isfinite(value) else None
    finding.figure = measure.text(value)
    if statistic == "share":
        finding.figure = f"{round(sum(values))} of {count} ({finding.figure})"
        parts = [f"{measure.meaning.capitalize()}: {finding.figure}"]
    else:
        trials = f"{count} trial{'s' * (count > 1)}"
        parts = [f"{_STATISTIC_NAMES[statistic]} {measure.meaning}: {finding.figure} in {trials}"]
    if not finding.every_trial and math.isfinite(bounds.worst):
        finding.bound = bounds.worst
        finding.bound_figure = f"{'≥' if measure.wanted else '≤'} {measure.text(bounds.worst)}"
    if not finding.every_trial and not threshold.holds(bounds.best):
        parts.append(f"no better than {measure.text(bounds.best)} with 95 % confidence")
    elif finding.bound_figure:
        parts.append(f"{finding.bound_figure} with 95 % confidence")
    if finding.verdict == NOT_SHOWN:
        parts.append(f"it takes {needed} trials or more" if count < needed else "run more trials")
    finding.evidence = "; ".join(parts) + "."
    finding.worst_seeds = _worst_seeds(rows, measure, threshold)
    return finding


def _is_absolute(statistic: str, threshold: Limit) -> bool:
    """Whether it speaks of every trial. No bound can show that, and one trial can refute it."""
    return statistic == "worst" or (statistic == "share" and threshold.value in (0, 1))


def _bounds(
    values: list[float], value: float, statistic: str, measure: Measure, threshold: Limit
) -> _Bounds:
    if _is_absolute(statistic, threshold):
        return _Bounds(worst=value, best=value, trials_needed=ENOUGH_TRIALS)
    _, low, high = statistic_interval(statistic, values, _BOTH_SIDES)
    if measure.more_is_better:
        return _Bounds(worst=low, best=high, trials_needed=trials_to_show(threshold.value))
    probability = 1 - threshold.value if measure.is_share else LEVELS[statistic]
    return _Bounds(worst=high, best=low, trials_needed=trials_to_show(probability))


def _best_met(value: float, threshold: Limit, objective: Limit | None) -> str | None:
    if not threshold.holds(value):
        return None
    return MET if objective is None else OBJECTIVE_MET if objective.holds(value) else THRESHOLD_MET


def _worst_seeds(rows: Sequence[Row], measure: Measure, threshold: Limit) -> list[int]:
    measured = [(measure.of(row), row["seed"]) for row in rows]
    missed = [(-v, seed) for v, seed in measured if v is not None and not threshold.holds(v)]
    return [seed for _, seed in sorted(missed)[:5]]
