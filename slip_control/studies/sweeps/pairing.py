"""Paired differences between the grid points of a sweep in which every point has the same seeds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from slip_control.studies.sweeps.axes import show
from slip_control.studies.sweeps.sweep import Sweep
from slip_control.trials.measure_table import Measure
from slip_control.trials.statistics import Interval, paired_interval


class Difference(NamedTuple):
    """One measure at one level of a setting, less the same at the setting's first level.

    Attributes:
        where: The grid's other settings, which both levels share; empty if it has none.
        pairs: The seeds at which the measure applies to both levels.
        interval: The difference of the shares, or the median of the seeds' differences.
        higher, lower: In how many pairs the level's value lies above or below the reference's.
    """

    key: str
    level: str
    reference: str
    where: str
    measure: Measure
    pairs: int
    interval: Interval
    higher: int
    lower: int

    @property
    def clear(self) -> bool:
        return excludes_zero(self.interval)

    @property
    def text(self) -> str:
        """In the measure's unit, such as `-1.2 (-2 to -0.4)`."""
        if math.isnan(self.interval.estimate):
            return "none"
        estimate, low, high = (self._signed(value) for value in self.interval)
        is_open = (self.interval.low, self.interval.high) == (-math.inf, math.inf)
        return estimate if is_open else f"{estimate} ({low} to {high})"

    def _signed(self, value: float) -> str:
        size = "∞" if math.isinf(value) else self.measure.show(Interval(abs(value), -math.inf, 0))
        return size if size == "0" else "-+"[value > 0] + size


def excludes_zero(interval: Interval) -> bool:
    return interval.low > 0 or interval.high < 0


class Pairing:
    """Matches the trials of two grid points by their seeds. A point is its values by key."""

    def __init__(self, sweep: Sweep) -> None:
        self._grid = sweep.plan.grid
        self._rows = sweep.rows
        self._at: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
        for index, row in enumerate(sweep.rows):
            self._at[self._name(row)][row["seed"]] = index

    def pairs(
        self, column: np.ndarray, point: Mapping[str, Any], reference: Mapping[str, Any]
    ) -> np.ndarray:
        """The column's values at both points where neither is NaN; shape (2, pairs)."""
        ours = self._at.get(self._name(point), {})
        theirs = self._at.get(self._name(reference), {})
        rows = [(index, theirs[seed]) for seed, index in ours.items() if seed in theirs]
        values = column[np.array(rows, dtype=int).reshape(-1, 2).T]
        return values[:, ~np.isnan(values).any(axis=0)]

    def differences(self, columns: Mapping[Measure, np.ndarray]) -> Iterator[Difference]:
        """The other settings are never pooled, since pairs that share a seed are dependent."""
        points = [self._rows[next(iter(seeds.values()))] for seeds in self._at.values()]
        for axis in self._grid:
            first = axis.values[0]
            others = [other.key for other in self._grid if other is not axis]
            for point in (point for point in points if point[axis.key] != first):
                for measure, column in columns.items():
                    values, reference = self.pairs(column, point, point | {axis.key: first})
                    yield Difference(
                        key=axis.key,
                        level=show(point[axis.key]),
                        reference=show(first),
                        where=", ".join(f"{key}={show(point[key])}" for key in others),
                        measure=measure,
                        pairs=values.size,
                        interval=paired_interval(measure.statistic, values, reference),
                        higher=int(np.sum(values > reference)),
                        lower=int(np.sum(values < reference)),
                    )

    def _name(self, point: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(show(point[axis.key]) for axis in self._grid)
