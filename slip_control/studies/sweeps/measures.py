"""The measures that a sweep reports, each read from a row of `trials.csv`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slip_control.errors import InputError
from slip_control.studies.sweeps.sweep import Row
from slip_control.trials.criteria import IN_TIME_S
from slip_control.trials.statistics import Interval, mean_interval, proportion_interval


@dataclass(frozen=True)
class Measure:
    """Attributes:
    key: Its name in files and for `--goal`. Values there are in SI units, and shares from 0 to 1.
    unit: As plots show it, which is `scale` times the value. A unit of % marks a share of trials.
    read: By default the column `key`. None where a trial has no value.
    """

    key: str
    name: str
    unit: str
    scale: float = 1.0
    more_is_better: bool = False
    read: Callable[[Row], float | None] | None = None

    @property
    def is_share(self) -> bool:
        return self.unit == "%"

    @property
    def label(self) -> str:
        return f"{self.name}, {self.unit}" if self.unit else self.name

    def column(self, rows: list[Row]) -> np.ndarray:
        """A value for each row; NaN where it has none."""
        return np.array([self.read(row) if self.read else row.get(self.key) for row in rows], float)

    def interval(self, values: np.ndarray) -> Interval:
        """The share or the mean of those that are not NaN, with its 95 % limits."""
        known = values[np.isfinite(values)]
        if self.is_share:
            return proportion_interval(int(known.sum()), known.size)
        mean = mean_interval(known)
        never_negative = np.isfinite(mean.low) and self.key != "detection_latency_s"
        return mean._replace(low=max(mean.low, 0.0)) if never_negative else mean

    def show(self, interval: Interval) -> str:
        """Such as `90 (55 to 100)`, in `unit`."""
        if np.isnan(interval.estimate):
            return "none"
        middle, low, high = (
            f"{value:.0f}" if self.is_share or abs(value) >= 100 else f"{value:.3g}"
            for value in self.scale * np.array(interval)
        )
        return f"{middle} ({low} to {high})" if np.isfinite(interval.low) else middle


def _detected(row: Row) -> float | None:
    if row.get("slip_onset_s") is None:
        return None
    return row.get("detection_latency_s") is not None and row["detection_latency_s"] <= IN_TIME_S


def _false_alarm(row: Row) -> float | None:
    return None if row.get("false_alarms") is None else row["false_alarms"] > 0


def _mass_error(row: Row) -> float | None:
    true, estimate = row.get("added_mass_kg"), row.get("estimated_added_mass_kg")
    return None if true is None or estimate is None else abs(estimate - true)


INTACT = Measure(
    "intact", "Held uncrushed", "%", 100, True, lambda row: row["held"] and not row.get("crushed")
)
MEASURES = (
    Measure("held", "Held (OH)", "%", 100, True),
    Measure("displacement_m", "Displacement (OD)", "mm", 1e3),
    Measure("rotation_deg", "Rotation (OR)", "°"),
    Measure("peak_force_n", "Peak force (MGF)", "N"),
    Measure("correction_time_s", "Time to correct (TOC)", "ms", 1e3),
    Measure("grip_ratio", "Grip ratio", ""),
    Measure("crushed", "Crushed", "%", 100),
    Measure("detected", "Slip detected in time (PDS)", "%", 100, True, _detected),
    Measure("detection_latency_s", "Time to detect (TOS)", "ms", 1e3),
    Measure("false_alarm", "Any false alarm (PFS)", "%", 100, read=_false_alarm),
    Measure("force_cap_reached", "Force cap reached", "%", 100),
    Measure("mass_error_kg", "Error of the added mass", "g", 1e3, read=_mass_error),
)
DEFAULT_GOAL = "displacement_m"


def find_measure(key: str) -> Measure:
    for measure in MEASURES:
        if measure.key == key:
            return measure
    choices = ", ".join(measure.key for measure in MEASURES)
    raise InputError("--goal", key, f"is not a measure; choose from {choices}")
