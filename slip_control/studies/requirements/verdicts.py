"""Holds a requirement against trials: the figure as counted, its confidence bound, the verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from slip_control.studies.requirements.catalogue import Requirement
from slip_control.studies.requirements.limits import Limit, shown
from slip_control.studies.requirements.quantities import QUANTITIES, Quantity, Row
from slip_control.studies.requirements.scoring import LEVELS, statistic_of, values_of
from slip_control.trials.statistics import (
    proportion_interval,
    quantile_interval,
    trials_to_show,
)

OBJECTIVE_MET, THRESHOLD_MET, MET = "objective met", "threshold met", "met"
NOT_SHOWN, FAILED = "not shown", "failed"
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


class _Range(NamedTuple):
    """The one-sided 95 % bounds on the bad and on the good side, and the trials that they need."""

    cautious: float
    hopeful: float
    trials_needed: int


def unverified(entry: Requirement) -> Finding:
    """How it would be checked, without a verdict."""
    method = "test" if entry.quantity else "demonstration" if entry.demonstration else "none"
    finding = Finding(requirement=entry, method=method, verdict="", evidence="")
    if entry.quantity:
        threshold, objective = entry.limits()
        finding.threshold, finding.objective = threshold.text, objective.text if objective else ""
    return finding


def judge_trials(entry: Requirement, rows: Sequence[Row]) -> Finding:
    """The finding for an entry that has a quantity, from the rows of its campaigns."""
    quantity, statistic = QUANTITIES[str(entry.quantity)], entry.statistic or "share"
    threshold, objective = entry.limits()
    finding = unverified(entry)
    finding.verdict = NOT_SHOWN
    finding.evidence = f"No trial of {' or '.join(entry.campaigns)} gave a value."
    values = values_of(str(entry.quantity), rows)
    if (value := statistic_of(statistic, values)) is None:
        return finding
    count = len(values)
    span = _range(values, value, statistic, quantity, threshold)
    needed = max(span.trials_needed, entry.min_trials or 1)
    finding.every_trial = _is_absolute(statistic, threshold)
    if finding.every_trial:
        needed = entry.min_trials or needed

    finding.as_counted = _best_met(value, threshold, objective) or "missed"
    clearly = statistic == "share" and abs(value - threshold.value) > CLEAR_MISS
    if threshold.holds(span.cautious) and count >= needed:
        finding.verdict = str(_best_met(span.cautious, threshold, objective))
    elif not threshold.holds(value) and (
        not threshold.holds(span.hopeful) or clearly or count >= max(needed, ENOUGH_TRIALS)
    ):
        finding.verdict = FAILED

    finding.trials, finding.value = count, value if math.isfinite(value) else None
    finding.figure = shown(value, quantity)
    if statistic == "share":
        finding.figure = f"{round(sum(values))} of {count} ({finding.figure})"
        parts = [f"{quantity.meaning.capitalize()}: {finding.figure}"]
    else:
        trials = f"{count} trial{'s' * (count > 1)}"
        parts = [f"{_STATISTIC_NAMES[statistic]} {quantity.meaning}: {finding.figure} in {trials}"]
    if not finding.every_trial and math.isfinite(span.cautious):
        finding.bound = span.cautious
        finding.bound_figure = f"{'≥' if quantity.wanted else '≤'} {shown(span.cautious, quantity)}"
    if not finding.every_trial and not threshold.holds(span.hopeful):
        parts.append(f"no better than {shown(span.hopeful, quantity)} with 95 % confidence")
    elif finding.bound_figure:
        parts.append(f"{finding.bound_figure} with 95 % confidence")
    if finding.verdict == NOT_SHOWN:
        parts.append(f"it takes {needed} trials or more" if count < needed else "run more trials")
    finding.evidence = "; ".join(parts) + "."
    finding.worst_seeds = _worst_seeds(rows, quantity, threshold)
    return finding


def _is_absolute(statistic: str, threshold: Limit) -> bool:
    """Whether it speaks of every trial. No bound can show that, and one trial can refute it."""
    return statistic == "worst" or (statistic == "share" and threshold.value in (0, 1))


def _range(
    values: list[float], value: float, statistic: str, quantity: Quantity, threshold: Limit
) -> _Range:
    if _is_absolute(statistic, threshold):
        return _Range(value, value, ENOUGH_TRIALS)
    if statistic != "share":
        _, low, high = quantile_interval(values, LEVELS[statistic], _BOTH_SIDES)
        return _Range(high, low, trials_to_show(LEVELS[statistic]))
    _, low, high = proportion_interval(round(sum(values)), len(values), _BOTH_SIDES)
    if quantity.wanted:
        return _Range(low, high, trials_to_show(threshold.value))
    return _Range(high, low, trials_to_show(1 - threshold.value))


def _best_met(value: float, threshold: Limit, objective: Limit | None) -> str | None:
    if not threshold.holds(value):
        return None
    return MET if objective is None else OBJECTIVE_MET if objective.holds(value) else THRESHOLD_MET


def _worst_seeds(rows: Sequence[Row], quantity: Quantity, threshold: Limit) -> list[int]:
    measured = [(quantity.of(row), row["seed"]) for row in rows]
    missed = [(-v, seed) for v, seed in measured if v is not None and not threshold.holds(v)]
    return [seed for _, seed in sorted(missed)[:5]]
