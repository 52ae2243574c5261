"""One trial's measures against the thresholds and objectives that the thesis sets."""

from dataclasses import dataclass
from typing import Literal

from slip_control.experiments.result import TrialResult

Verdict = Literal["objective met", "threshold met", "failed", "not measured"]

IN_TIME_S = 0.2
SAFETY_MARGIN = 0.9
"""The thesis gives its margin below the crush force no size; this is ours."""


@dataclass(frozen=True)
class Row:
    code: str
    name: str
    value: str
    threshold: str
    objective: str
    verdict: Verdict


def judge(result: TrialResult) -> list[Row]:
    """A row for each of the eight measures. PDS and PFS need many trials; this one is a sample."""
    crush_n = result.settings["object"]["crush_force_n"]
    slipped, latency_s = result.slip_onset_s is not None, result.detection_latency_s
    in_time = latency_s is not None and latency_s <= IN_TIME_S
    detected = (
        "no slip" if not slipped else "yes" if in_time else "no" if latency_s is None else "late"
    )
    if not slipped and result.correction_time_s == 0:
        detected = "prevented"
    never = float("inf") if slipped else None
    correction_s = never if result.correction_time_s is None else result.correction_time_s
    return [
        Row(
            "PDS", "Slip detected", detected, "> 97 %", "> 99 %", _yes(in_time if slipped else None)
        ),
        Row(
            "PFS",
            "False alarms",
            str(result.false_alarms),
            "< 3 %",
            "< 1 %",
            _yes(not result.false_alarms),
        ),
        _below(
            "TOS", "Time to detect", never if latency_s is None else latency_s, 5, 2, 1e3, "ms", 0
        ),
        _below("TOC", "Time to correct", correction_s, 0.2, 0.1, 1e3, "ms", 0),
        _below("OD", "Displacement", result.displacement_m, 0.1, 0.05, 1e3, "mm", 1),
        _below("OR", "Rotation", result.rotation_deg, 45, 20, 1, "°", 1),
        _below(
            "MGF", "Peak force", result.peak_force_n, crush_n, SAFETY_MARGIN * crush_n, 1, "N", 1
        ),
        Row("OH", "Object held", "yes" if result.held else "no", "yes", "yes", _yes(result.held)),
    ]


def summary(result: TrialResult) -> str:
    """The outcome in a sentence or two."""
    outcome = "held" if result.held else "dropped"
    crushed = ", and crushed" if result.crushed else ""
    return (
        f"The object was {outcome}{crushed}. Added {1e3 * result.added_mass_kg:.0f} g, estimated "
        f"{1e3 * result.estimated_added_mass_kg:.0f} g. The container felt {result.container}."
    )


def _yes(met: bool | None) -> Verdict:
    return "not measured" if met is None else "objective met" if met else "failed"


def _below(
    code: str,
    name: str,
    value: float | None,
    threshold: float,
    objective: float,
    scale: float,
    unit: str,
    digits: int,
) -> Row:
    limits = (f"< {scale * limit:g} {unit}" for limit in (threshold, objective))
    if value is None:
        return Row(code, name, "none", next(limits), next(limits), "not measured")
    shown = "never" if value == float("inf") else f"{scale * value:.{digits}f} {unit}"
    verdict: Verdict = (
        "objective met" if value < objective else "threshold met" if value < threshold else "failed"
    )
    return Row(code, name, shown, next(limits), next(limits), verdict)
