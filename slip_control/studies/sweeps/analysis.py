"""What a sweep found: each measure at each level, the settings in order of effect, and the best."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slip_control.studies.sweeps.axes import Axis, show
from slip_control.studies.sweeps.levels import Levels, levels_of
from slip_control.studies.sweeps.measures import (
    DEFAULT_GOAL,
    INTACT,
    MEASURES,
    Measure,
    find_measure,
)
from slip_control.studies.sweeps.pairing import Difference, Pairing, excludes_zero
from slip_control.studies.sweeps.sensitivity import Effect, effects, seed_effects
from slip_control.studies.sweeps.sweep import Sweep
from slip_control.trials.statistics import (
    Interval,
    dependent_interval,
    mean_interval,
    paired_interval,
)


class Candidate(NamedTuple):
    """A grid point, or a range of one drawn setting.

    Attributes:
        values: By key: the grid's value, or the range as text.
        intact: The share of its trials that held the object without crushing it.
        goal: The goal's share or median.
        infinite: How many of its trials have an infinite value of the goal.
    """

    values: dict[str, Any]
    trials: int
    intact: Interval
    goal: Interval
    infinite: int = 0

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={show(value)}" for key, value in self.values.items())


class Ranked(NamedTuple):
    """A varied setting, with its effect on each measure.

    Attributes:
        share: The mean of its effects, over the measures that varied; NaN if none can be told.
        effects: By the measure's key.
    """

    key: str
    share: float
    effects: dict[str, Effect]


@dataclass(frozen=True)
class Analysis:
    """What a sweep found: the measures, the settings in order of effect, and the best point.

    Attributes:
        columns: Each measure's value in each trial: NaN where it does not apply, and infinite
            for a slip that was missed or never stopped, a dropped object or a failed trial.
            Measures that apply to no trial are left out.
        ranking: The varied settings, the most influential first.
        candidates: The best first. Without a grid, the ranges of the first-ranked setting.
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

    @cached_property
    def differences(self) -> list[Difference]:
        """Each level of the grid against its setting's first; empty unless the sweep is paired."""
        return list(Pairing(self.sweep).differences(self.columns)) if self.sweep.plan.paired else []

    @property
    def rivals(self) -> list[Candidate]:
        """The other candidates whose intervals both overlap the best one's.

        In a paired sweep, those whose two paired differences from it may both be 0.
        """
        best = self.candidates[:1]
        if self.sweep.plan.paired:
            return self._paired_rivals()
        return [
            other
            for other in self.candidates[1:]
            if _overlap(other.intact, best[0].intact) and _overlap(other.goal, best[0].goal)
        ]

    def verdict(self) -> str:
        """The best candidate and how sure that is, in words."""
        if (best := self.best) is None:
            return "No trial gave a result." if self.sweep.plan.axes else "Nothing was varied."
        held = round(best.intact.estimate * best.trials)
        goal = self.goal
        text = (
            f"Best: {best.label}. It held {held} of {best.trials} uncrushed; "
            f"{goal.label}: {describe(goal, best.goal, best.infinite)}."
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
        for key, level, measure, chosen in self.groups():
            yield key, level, measure, int(chosen.sum()), self.interval(measure, chosen)

    def samples(self) -> Iterator[tuple[str, str, Measure, np.ndarray]]:
        """Key, level, measure, and its values in the trials to which it applies, in that order."""
        for key, level, measure, chosen in self.groups():
            yield key, level, measure, self.columns[measure][chosen]

    def groups(self) -> Iterator[tuple[str, str, Measure, np.ndarray]]:
        """As `samples`, but with a mask of the trials in place of their values."""
        groups = [("", "", np.ones(len(self.sweep.rows), dtype=bool))]
        for levels in self.levels:
            groups += [(levels.key, one, levels.codes == i) for i, one in enumerate(levels.labels)]
        for key, level, chosen in groups:
            for measure, values in self.columns.items():
                yield key, level, measure, chosen & ~np.isnan(values)

    def interval(self, measure: Measure, chosen: np.ndarray) -> Interval:
        """The share or median of the trials in that mask. Those with one seed count as one."""
        chosen = chosen & ~np.isnan(self.columns[measure])
        seeds = np.unique(self._seeds[chosen]).size
        return dependent_interval(measure.statistic, self.columns[measure][chosen], seeds)

    def mean(self, measure: Measure, chosen: np.ndarray) -> Interval:
        """Over the seeds in that mask, of each seed's own mean."""
        seeds = np.unique(self._seeds[chosen], return_inverse=True)[1]
        return mean_interval(np.bincount(seeds, self.columns[measure][chosen]) / np.bincount(seeds))

    @cached_property
    def _seeds(self) -> np.ndarray:
        if not self.sweep.plan.paired:
            return np.arange(len(self.sweep.rows))
        return np.array([row["seed"] for row in self.sweep.rows])

    def _paired_rivals(self) -> list[Candidate]:
        pairing = Pairing(self.sweep)
        rivals = self.candidates[1:]
        for measure in (INTACT, self.goal):
            column = measure.column(self.sweep.rows)
            pairs = [pairing.pairs(column, one.values, self.candidates[0].values) for one in rivals]
            gaps = [paired_interval(measure.statistic, *both) for both in pairs]
            rivals = [one for one, gap in zip(rivals, gaps, strict=True) if not excludes_zero(gap)]
        return rivals


def describe(measure: Measure, interval: Interval, infinite: int) -> str:
    """A figure and how many of its values are infinite, such as `40 (35 to 80), 2 never`."""
    parts = [] if math.isinf(interval.estimate) else [measure.show(interval)]
    if infinite:
        parts.append(f"{infinite} {measure.infinite}")
    return ", ".join(parts)


def count_infinite(values: np.ndarray) -> int:
    return int(np.isinf(values).sum())


def analyse(sweep: Sweep, goal: str = DEFAULT_GOAL) -> Analysis:
    """The best holds most often without crushing; among equals, it is the best by `goal`."""
    rows = sweep.rows
    chosen = find_measure(goal)
    axes = sweep.plan.axes if rows else []
    columns = {measure: measure.column(rows) for measure in MEASURES}
    columns = {measure: values for measure, values in columns.items() if not np.isnan(values).all()}
    ranking = _rank(axes, sweep, columns)
    levels = [levels_of(axis, rows, may_pool=False) for axis in axes]
    points: list[dict[str, Any]]
    if len(sweep.failures) == len(rows):
        points = []
    elif grid := sweep.plan.grid:
        points = [{axis.key: row[axis.key] for axis in grid} for row in rows]
    else:
        first = [one for one in levels if one.key == ranking[0].key]
        points = [{one.key: one.labels[code]} for one in first for code in one.codes]
    return Analysis(
        sweep=sweep,
        goal=chosen,
        columns=columns,
        levels=levels,
        ranking=ranking,
        candidates=_candidates(sweep, points, chosen),
    )


def _rank(axes: list[Axis], sweep: Sweep, columns: dict[Measure, np.ndarray]) -> list[Ranked]:
    codes = [levels_of(axis, sweep.rows).codes for axis in axes]
    by_measure = {measure.key: effects(codes, values) for measure, values in columns.items()}
    if sweep.plan.paired and (drawn := [index for index, axis in enumerate(axes) if axis.drawn]):
        seeds = [row["seed"] for row in sweep.rows]
        _, firsts, indices = np.unique(seeds, return_index=True, return_inverse=True)
        codes = [levels_of(axes[index], [sweep.rows[at] for at in firsts]).codes for index in drawn]
        for measure, values in columns.items():
            for index, effect in zip(drawn, seed_effects(codes, values, indices), strict=True):
                by_measure[measure.key][index] = effect
    ranking = []
    for index, one in enumerate(axes):
        own = {key: found[index] for key, found in by_measure.items()}
        shares = [effect.share for effect in own.values() if not math.isnan(effect.share)]
        share = float(np.mean(shares)) if shares else math.nan
        ranking.append(Ranked(key=one.key, share=share, effects=own))
    return sorted(ranking, key=lambda ranked: -np.nan_to_num(ranked.share, nan=-1))


def _candidates(sweep: Sweep, points: list[dict[str, Any]], goal: Measure) -> list[Candidate]:
    groups = defaultdict(list)
    for index, point in enumerate(points):
        groups[repr(point)].append(index)
    intact = INTACT.column(sweep.rows)
    values = goal.column(sweep.rows)
    candidates = [
        Candidate(
            values=points[at[0]],
            trials=len(at),
            intact=INTACT.interval(intact[at]),
            goal=goal.interval(values[at]),
            infinite=count_infinite(values[at]),
        )
        for at in groups.values()
    ]

    def cost(candidate: Candidate) -> tuple[float, float, float]:
        value = candidate.goal.estimate * (-1 if goal.more_is_better else 1)
        value = math.inf if math.isnan(value) else value
        return -candidate.intact.estimate, value, candidate.infinite / candidate.trials

    return sorted(candidates, key=cost)


def _overlap(first: Interval, second: Interval) -> bool:
    return first.low <= second.high and second.low <= first.high
