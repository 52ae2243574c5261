"""What a requirement can measure in one trial.

A trial that gives no value because something went wrong (a missed slip, a slip that never
stopped, a crash) takes the worst value, so it can never improve a figure by dropping out.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]
"""A trial's result fields and its `crush_force_n`; or, if it crashed, an `error`."""

IN_TIME_S = 0.2


@dataclass(frozen=True)
class Quantity:
    """`read` gives None for a trial to which it does not apply. Limits are written in `unit`.

    Attributes:
        wanted: For a yes or no, the good answer. None for a number, of which less is better.
        scale: From SI, or from a fraction, to `unit`.
    """

    meaning: str
    read: Callable[[Row], float | None]
    unit: str = "%"
    scale: float = 100
    wanted: bool | None = None

    def of(self, row: Row) -> float | None:
        """In SI; 1 or 0 for a yes or no."""
        if row.get("error"):
            return math.inf if self.wanted is None else float(not self.wanted)
        value = self.read(row)
        return None if value is None else float(value)


def _or_worst(field: str) -> Callable[[Row], float]:
    return lambda row: math.inf if row[field] is None else row[field]


def _never_slipped(row: Row) -> bool:
    return row["slip_onset_s"] is None and row["held"]


def _delay_s(row: Row) -> float | None:
    return None if _never_slipped(row) else _or_worst("detection_latency_s")(row)


def _detected(row: Row) -> bool | None:
    delay_s = _delay_s(row)
    return None if delay_s is None else delay_s <= IN_TIME_S


def _correction_s(row: Row) -> float | None:
    return row["correction_time_s"] if _never_slipped(row) else _or_worst("correction_time_s")(row)


def _weight_error(row: Row) -> float | None:
    added_kg = row["added_mass_kg"]
    return abs(row["estimated_added_mass_kg"] / added_kg - 1) if added_kg else None


QUANTITIES = {
    "detected": Quantity("slips detected within 0.2 s", _detected, wanted=True),
    "false_alarm": Quantity(
        "trials with a false alarm", lambda row: row["false_alarms"] > 0, wanted=False
    ),
    "held": Quantity("objects held", lambda row: row["held"], wanted=True),
    "crushed": Quantity("objects crushed", lambda row: row["crushed"], wanted=False),
    "detection_delay": Quantity("detection delay", _delay_s, "ms", 1e3),
    "correction_time": Quantity("correction time", _correction_s, "ms", 1e3),
    "displacement": Quantity("displacement", _or_worst("displacement_m"), "mm", 1e3),
    "rotation": Quantity("rotation", _or_worst("rotation_deg"), "°", 1),
    "peak_force": Quantity("peak fingertip force", lambda row: row["peak_force_n"], "N", 1),
    "crush_share": Quantity(
        "peak force over crush force", lambda row: row["peak_force_n"] / row["crush_force_n"]
    ),
    "grip_ratio": Quantity("grip ratio", lambda row: row["grip_ratio"], "", 1),
    "weight_error": Quantity("weight error", _weight_error),
}
