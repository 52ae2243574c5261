"""From trials to figures, as counted. `verdicts` adds the confidence bounds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from slip_control.studies.requirements.quantities import QUANTITIES, Row

if TYPE_CHECKING:
    from slip_control.trials.result import TrialResult

LEVELS = {"median": 0.5, "p95": 0.95, "worst": 1.0}
_FIGURES = {
    "pds": ("detected", "share", "slipping"),
    "pfs": ("false_alarm", "share", "slipping", "no_slip"),
    "delay_median_s": ("detection_delay", "median", "slipping"),
    "delay_p95_s": ("detection_delay", "p95", "slipping"),
    "held": ("held", "share", "corrected"),
    "correction_median_s": ("correction_time", "median", "corrected"),
    "correction_p95_s": ("correction_time", "p95", "corrected"),
    "displacement_p95_m": ("displacement", "p95", "corrected"),
    "rotation_p95_deg": ("rotation", "p95", "corrected"),
    "grip_ratio_median": ("grip_ratio", "median", "corrected"),
    "weight_error_median": ("weight_error", "median", "corrected"),
    "crushed": ("crushed", "share", "fragile"),
    "pour_weight_error_median": ("weight_error", "median", "pours"),
}


def as_row(result: "TrialResult") -> dict[str, Any]:
    """The result's plain fields, and the crush force that it ran with."""
    fields = result.model_dump(mode="json", exclude={"format", "version"})
    row = {key: value for key, value in fields.items() if not isinstance(value, dict | list)}
    return row | {
        "crush_force_n": result.settings["object"]["crush_force_n"],
        "warnings": "; ".join(result.warnings),
    }


def values_of(quantity: str, trials: Iterable["TrialResult | Row"]) -> list[float]:
    """One of `QUANTITIES` in each trial to which it applies, in SI and in rising order."""
    rows = (trial if isinstance(trial, Mapping) else as_row(trial) for trial in trials)
    return sorted(value for row in rows if (value := QUANTITIES[quantity].of(row)) is not None)


def statistic_of(statistic: str, values: Sequence[float]) -> float | None:
    """`share`, or one of `LEVELS`, of sorted values. As NumPy's quantile, but takes infinities."""
    if not values:
        return None
    if statistic == "share":
        return sum(values) / len(values)
    place = LEVELS[statistic] * (len(values) - 1)
    low, high = values[math.floor(place)], values[math.ceil(place)]
    return high if math.isinf(high) else low + (place % 1) * (high - low)


def score(results: Mapping[str, Sequence["TrialResult | Row"]]) -> dict[str, float]:
    """The headline figures, in SI and fractions, of the campaigns that `results` has by name.

    A missed slip has an infinite delay, and a slip that never stopped an infinite correction time.
    """
    figures = {}
    for name, (quantity, statistic, *campaigns) in _FIGURES.items():
        trials = [trial for campaign in campaigns for trial in results.get(campaign, ())]
        if (value := statistic_of(statistic, values_of(quantity, trials))) is not None:
            figures[name] = value
    return figures
