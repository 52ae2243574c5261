"""Which of the measures a sweep reports, and may take as its goal."""

from slip_control.errors import InputError
from slip_control.trials import measure_table
from slip_control.trials.measure_table import Measure

_KEYS = (
    *("held", "displacement_m", "rotation_deg", "peak_force_n", "correction_time_s", "grip_ratio"),
    *("crushed", "detected", "detection_latency_s", "false_alarm", "force_cap_reached"),
    "mass_error_kg",
)
MEASURES = tuple(measure_table.MEASURES[key] for key in _KEYS)
INTACT = measure_table.MEASURES["intact"]
DEFAULT_GOAL = "displacement_m"


def find_measure(key: str) -> Measure:
    """One of `MEASURES`, by either of its names."""
    measure = measure_table.MEASURES.get(key)
    if measure is None or measure not in MEASURES:
        cause = f"is not a measure that a sweep reports; choose from {', '.join(_KEYS)}"
        raise InputError("--goal", key, cause)
    return measure
