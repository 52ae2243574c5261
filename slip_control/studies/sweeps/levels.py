"""Groups a sweep's trials by the value of one setting, or by ranges of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from slip_control.studies.sweeps.axes import Axis, show
from slip_control.studies.sweeps.sweep import Row

_MOST_VALUES = 40
_MOST_RANGES = 10


@dataclass(frozen=True)
class Levels:
    """A sweep's trials, grouped by the value of one setting or by ranges of it.

    Attributes:
        codes: Each trial's level, shape (trials,).
        positions: Each level's place on a plot's axis: its value, its range's mean, or its index.
        points: Each trial's place on that axis.
    """

    key: str
    labels: list[str]
    codes: np.ndarray
    positions: np.ndarray
    points: np.ndarray
    numeric: bool
    ranged: bool = False


def levels_of(axis: Axis, rows: list[Row], may_pool: bool = True) -> Levels:
    """A level for each value. Draws, and with `may_pool` fine or unrepeated grids, get ranges."""
    values = [row[axis.key] for row in rows]
    if not all(map(_is_number, values)):
        shown = list(map(show, values))
        present = set(shown)
        labels = [label for label in map(show, axis.values) if label in present]
        codes = np.array([labels.index(label) for label in shown])
        return Levels(
            key=axis.key,
            labels=labels,
            codes=codes,
            positions=np.arange(len(labels)),
            points=codes,
            numeric=False,
        )
    points = np.array(values, dtype=float)
    distinct, codes = np.unique(points, return_inverse=True)
    crowded = distinct.size > _MOST_VALUES or (distinct.size > 3 and 2 * distinct.size > len(rows))
    if not crowded or (axis.values and not may_pool):
        labels = list(map(show, distinct.tolist()))
        return Levels(
            key=axis.key,
            labels=labels,
            codes=codes,
            positions=distinct,
            points=points,
            numeric=True,
        )
    count = int(np.clip(np.sqrt(len(rows)) / 2, 2, _MOST_RANGES))
    edges = np.quantile(points, np.linspace(0, 1, count + 1)[1:-1])
    codes = np.unique(np.searchsorted(edges, points), return_inverse=True)[1]
    groups = [points[codes == code] for code in range(codes.max() + 1)]
    labels = [f"{group.min():.4g} to {group.max():.4g}" for group in groups]
    positions = np.array([group.mean() for group in groups])
    return Levels(
        key=axis.key,
        labels=labels,
        codes=codes,
        positions=positions,
        points=points,
        numeric=True,
        ranged=True,
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
