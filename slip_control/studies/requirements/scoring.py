"""From trials to figures, as counted. `verdicts` adds the confidence bounds."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from slip_control.trials.measure_table import Row, values_of
from slip_control.trials.statistics import statistic_of

if TYPE_CHECKING:
    from slip_control.trials.result import TrialResult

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
