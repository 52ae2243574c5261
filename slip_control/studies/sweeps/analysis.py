"""What a sweep found: each measure at each level, the settings in order of effect, and the best."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.levels import Levels, levels_of
from slip_control.studies.sweeps.measures import (
    DEFAULT_GOAL,
    INTACT,
    MEASURES,
    Measure,
    find_measure,
)
from slip_control.studies.sweeps.sensitivity import Effect, effects
from slip_control.studies.sweeps.sweep import Sweep
from slip_control.trials.statistics import Interval


class Candidate(NamedTuple):
    """A grid point, or a range of one drawn setting.

    Attributes:
        values: By key: the grid's value, or the range as text.
        intact: The share of its trials that held the object without crushing it.
        goal: The goal's share or mean.
    """

    values: dict[str, Any]
    trials: int
    intact: Interval
    goal: Interval

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={show(value)}" for key, value in self.values.items())


class Ranked(NamedTuple):
    """Attributes:
    share: The mean of its effects, over the measures that varied; NaN if none can be told.
    effects: By the measure's key.
    """

    key: str
    share: float
    effects: dict[str, Effect]


@dataclass(frozen=True)
class Analysis:
    """Attributes:
    columns: Each measure's value in each trial, NaN for none; only measures that have a value.
    ranking: The varied settings, the most influential first.
    candidates: The best first. Without a grid, they are the ranges of the first-ranked setting.
    """

    sweep: Sweep
    goal: Measure
    columns: dict[Measure, np.ndarray]
    levels: list[Levels]
    ranking: list[Ranked]
    candidates: list[Candidate]

    @property
    def best(self) -> Candidate | None:
        """None when nothing was varied, or every trial failed."""
        return self.candidates[0] if self.candidates else None

    @property
    def rivals(self) -> list[Candidate]:
        """The other candidates whose intervals both overlap the best one's."""
        best = self.candidates[:1]
        return [
            other
            for other in self.candidates[1:]
            if _overlap(other.intact, best[0].intact) and _overlap(other.goal, best[0].goal)
        ]

    def verdict(self) -> str:
        """The best candidate and how sure that is, in words."""
        if (best := self.best) is None:
            return "No trial gave a result." if self.sweep.plan.axes else "Nothing was varied."
        held, goal = round(best.intact.estimate * best.trials), self.goal
        text = (
            f"Best: {best.label}. It held {held} of {best.trials} uncrushed; "
            f"{goal.label}: {goal.show(best.goal)}."
        )
        if not any(one.intact.estimate for one in self.candidates):
            text = f"No trial held its object uncrushed. {text}"
        if rivals := self.rivals:
            others = len(self.candidates) - 1
            which = "any other" if len(rivals) == others else f"{len(rivals)} of the other {others}"
            text += f" These trials cannot tell it from {which}."
        return text

    def summary(self) -> Iterator[tuple[str, str, Measure, int, Interval]]:
        """Key, level, measure, number of values and interval; first for all trials together."""
        groups = [("", "", np.ones(len(self.sweep.rows), dtype=bool))]
        for levels in self.levels:
            groups += [(levels.key, one, levels.codes == i) for i, one in enumerate(levels.labels)]
        for key, label, chosen in groups:
            for measure, values in self.columns.items():
                count = int(np.isfinite(values[chosen]).sum())
                yield key, label, measure, count, measure.interval(values[chosen])


def analyse(sweep: Sweep, goal: str = DEFAULT_GOAL) -> Analysis:
    """The best holds most often without crushing; among equals, it is the best by `goal`."""
    rows, chosen = sweep.rows, find_measure(goal)
    axes = sweep.plan.axes if rows else []
    columns = {measure: measure.column(rows) for measure in MEASURES}
    columns = {measure: values for measure, values in columns.items() if np.isfinite(values).any()}
    ranking = _rank([levels_of(axis, rows) for axis in axes], columns)
    levels = [levels_of(axis, rows, may_pool=False) for axis in axes]
    points: list[dict[str, Any]]
    if len(sweep.failures) == len(rows):
        points = []
    elif grid := sweep.plan.grid:
        points = [{axis.key: row[axis.key] for axis in grid} for row in rows]
    else:
        first = [one for one in levels if one.key == ranking[0].key]
        points = [{one.key: one.labels[code]} for one in first for code in one.codes]
    return Analysis(sweep, chosen, columns, levels, ranking, _candidates(sweep, points, chosen))


def _rank(levels: list[Levels], columns: dict[Measure, np.ndarray]) -> list[Ranked]:
    codes = [one.codes for one in levels]
    by_measure = {measure.key: effects(codes, values) for measure, values in columns.items()}
    ranking = []
    for index, one in enumerate(levels):
        own = {key: found[index] for key, found in by_measure.items()}
        shares = [effect.share for effect in own.values() if not math.isnan(effect.share)]
        ranking.append(Ranked(one.key, float(np.mean(shares)) if shares else math.nan, own))
    return sorted(ranking, key=lambda ranked: -np.nan_to_num(ranked.share, nan=-1))


def _candidates(sweep: Sweep, points: list[dict[str, Any]], goal: Measure) -> list[Candidate]:
    groups = defaultdict(list)
    for index, point in enumerate(points):
        groups[repr(point)].append(index)
    intact, values = INTACT.column(sweep.rows), goal.column(sweep.rows)
    candidates = [
        Candidate(points[at[0]], len(at), INTACT.interval(intact[at]), goal.interval(values[at]))
        for at in groups.values()
    ]

    def cost(candidate: Candidate) -> tuple[float, float]:
        value = candidate.goal.estimate * (-1 if goal.more_is_better else 1)
        return -candidate.intact.estimate, math.inf if math.isnan(value) else value

    return sorted(candidates, key=cost)


def _overlap(first: Interval, second: Interval) -> bool:
    return first.low <= second.high and second.low <= first.high
