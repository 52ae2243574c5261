"""From rows of trials to tables of figures with confidence intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from slip_control.studies.comparison.trials import DETECTOR, GRIP
from slip_control.studies.requirements.quantities import QUANTITIES, Row
from slip_control.studies.requirements.scoring import LEVELS, statistic_of, values_of
from slip_control.trials.statistics import proportion_interval, quantile_interval


class Cell(BaseModel):
    """A figure in its column's unit, with its 95 % limits. What is infinite or unknown is None.

    Attributes:
        count: The trials or recordings behind it.
    """

    value: float | None
    low: float | None
    high: float | None
    count: int
    text: str


class Column(BaseModel):
    key: str
    title: str
    unit: str


class Table(BaseModel):
    """`rows` has a cell for each column's key, by contender."""

    key: str
    title: str
    note: str
    columns: list[Column]
    rows: dict[str, dict[str, Cell]]


def share_cell(successes: int, count: int) -> Cell:
    if not count:
        return Cell(value=None, low=None, high=None, count=0, text="n/a")
    value, low, high = (round(100 * x, 2) for x in proportion_interval(successes, count))
    return Cell(value=value, low=low, high=high, count=count, text=f"{successes} of {count}")


def level_cell(values: Sequence[float], statistic: str, decimals: int, endless: str) -> Cell:
    """A quantile of sorted values. `endless` is the text for an infinite one."""
    value = statistic_of(statistic, values)
    if value is None:
        return share_cell(0, 0)
    _, low, high = quantile_interval(values, LEVELS[statistic])
    text = endless if math.isinf(value) else f"{value:z.{decimals}f}".replace("-", "−")
    kept = [round(x, 4) if math.isfinite(x) else None for x in (value, low, high)]
    return Cell(value=kept[0], low=kept[1], high=kept[2], count=len(values), text=text)


@dataclass(frozen=True)
class _Measure:
    """One of `QUANTITIES`, or a field in N, over the rows that `among` accepts."""

    title: str
    quantity: str
    statistic: str = "share"
    among: Callable[[Row], bool] = lambda row: True
    decimals: int = 0
    endless: str = "dropped"

    def column(self) -> Column:
        unit = QUANTITIES[self.quantity].unit if self.quantity in QUANTITIES else "N"
        key = self.quantity if self.statistic == "share" else f"{self.quantity}_{self.statistic}"
        return Column(key=key, title=self.title, unit=unit)

    def cell(self, rows: Sequence[Row]) -> Cell:
        rows = [_as_scored(row) for row in rows if self.among(row)]
        if self.quantity not in QUANTITIES:
            values = sorted(row[self.quantity] for row in rows if row.get(self.quantity))
        elif self.statistic == "share":
            values = values_of(self.quantity, rows)
            return share_cell(round(sum(values)), len(values))
        else:
            values = [x * QUANTITIES[self.quantity].scale for x in values_of(self.quantity, rows)]
        return level_cell(values, self.statistic, self.decimals, self.endless)


def _as_scored(row: Row) -> Row:
    """How far a dropped cup got before the trial ended says nothing about the grip."""
    return row if row.get("held") else {**row, "displacement_m": None, "rotation_deg": None}


def _slips(row: Row) -> bool:
    return row["campaign"] == "slipping"


def _bearable(row: Row) -> bool:
    return "overloaded" not in row["case"]


_MEAN_GRIP = _Measure("Mean grip", "mean_grip_n", "median", decimals=1)
_DETECTION = (
    _Measure("Slips detected", "detected", among=_slips),
    _Measure("Trials with a false alarm", "false_alarm"),
    _Measure("Delay, median", "detection_delay", "median", _slips, endless="missed"),
    _Measure("Delay, 95th", "detection_delay", "p95", _slips, endless="missed"),
)
_RIGID = (
    _Measure("Held", "held"),
    _Measure("Correction, median", "correction_time", "median"),
    _Measure("Displacement, median", "displacement", "median", decimals=1),
    _Measure("Displacement, 95th", "displacement", "p95", decimals=1),
    _Measure("Rotation, 95th", "rotation", "p95", decimals=1),
    _Measure("Grip ratio", "grip_ratio", "median", lambda row: bool(row.get("held")), 2),
    _MEAN_GRIP,
)
_SOFT = (
    _Measure("Held, if not overloaded", "held", among=_bearable),
    _Measure("Crushed", "crushed"),
    _Measure("Peak force over crush force, worst", "crush_share", "worst"),
    _MEAN_GRIP,
)
_TABLES = (
    (
        "detection",
        "Detectors, simulated",
        "Correction is off. A slip is detected if the alarm comes within 0.2 s; a negative delay "
        "is a warning. False alarms count in the slipping and the no-slip trials.",
        lambda row: row["kind"] == DETECTOR,
        _DETECTION,
    ),
    (
        "rigid",
        "Grips on rigid cups, simulated",
        "The detectors' slipping trials again. Mean grip is the fingertips' summed force from the "
        "lift on; it and the grip ratio, which a grip that is never outgrown lacks, are medians.",
        lambda row: row["kind"] == GRIP and row["campaign"] != "fragile",
        _RIGID,
    ),
    (
        "soft",
        "Grips on soft and paper cups, simulated",
        "Half of the cups are overloaded: they cannot be held without being crushed.",
        lambda row: row["kind"] == GRIP and row["campaign"] == "fragile",
        _SOFT,
    ),
)


def simulated_tables(rows: Sequence[Row]) -> list[Table]:
    """Contenders keep the order in which `rows` first names them."""
    tables = []
    for key, title, note, belongs, measures in _TABLES:
        by_name: dict[str, list[Row]] = {}
        for row in filter(belongs, rows):
            by_name.setdefault(row["name"], []).append(row)
        cells = {
            name: {measure.column().key: measure.cell(own) for measure in measures}
            for name, own in by_name.items()
        }
        columns = [measure.column() for measure in measures]
        tables.append(Table(key=key, title=title, note=note, columns=columns, rows=cells))
    return tables
