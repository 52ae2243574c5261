"""One trial against the thresholds and objectives of the shipped measures."""

from dataclasses import dataclass
from typing import Literal

from slip_control.studies.requirements.catalogue import Requirement, shipped_requirements
from slip_control.studies.requirements.limits import shown
from slip_control.studies.requirements.quantities import IN_TIME_S, QUANTITIES
from slip_control.studies.requirements.scoring import as_row
from slip_control.trials.result import TrialResult

__all__ = ["IN_TIME_S", "Row", "Verdict", "judge", "summary"]

Verdict = Literal[
    "objective met", "threshold met", "failed", "not measured", "not needed", "one sample"
]
_SHARES = ("detected", "false_alarm")
"""Their limits are probabilities, which one trial can neither meet nor miss."""


@dataclass(frozen=True)
class Row:
    code: str
    name: str
    value: str
    threshold: str
    objective: str
    verdict: Verdict


def judge(result: TrialResult) -> list[Row]:
    """A row for each measure."""
    measures = (entry for entry in shipped_requirements() if entry.section == "measures")
    return [_row(entry, result) for entry in measures if entry.quantity]


def summary(result: TrialResult) -> str:
    """The outcome in a sentence or two."""
    outcome = "held" if result.held else "dropped"
    crushed = ", and crushed" if result.crushed else ""
    if _stopped_before_an_alarm(result):
        crushed += ": it began to slide, and the grip stopped that before any alarm"
    return (
        f"The object was {outcome}{crushed}. Added {1e3 * result.added_mass_kg:.0f} g, estimated "
        f"{1e3 * result.estimated_added_mass_kg:.0f} g. The container felt {result.container}."
    )


def _row(entry: Requirement, result: TrialResult) -> Row:
    quantity, fields = QUANTITIES[str(entry.quantity)], as_row(result)
    threshold, objective = entry.limits()
    limits = threshold, objective or threshold
    value, texts = quantity.of(fields), [limit.text for limit in limits]
    text = "none" if value is None else shown(value, quantity)
    if entry.quantity == "detected":
        text = _detection(result, value)
    elif entry.quantity == "false_alarm":
        text = str(result.false_alarms)
    elif quantity.wanted is not None:
        text, texts = "yes" if value else "no", ["yes" if quantity.wanted else "no"] * 2
    elif entry.quantity == "crush_share":
        text = f"{result.peak_force_n:.1f} N"
        texts = [f"{one.sign} {one.value * fields['crush_force_n']:g} N" for one in limits]
    verdict: Verdict = "not measured"
    if entry.quantity in ("detected", "detection_delay") and _needed_no_alarm(result):
        text, verdict = (
            "prevented" if result.slip_onset_s is None else "no alarm",
            "not needed",
        )
    elif value is not None and entry.quantity in _SHARES:
        verdict = "one sample"
    elif value is not None:
        verdict = "threshold met" if threshold.holds(value) else "failed"
        if threshold.holds(value) and limits[1].holds(value):
            verdict = "objective met"
    if entry.quantity in _SHARES:
        texts = ["", ""]
    return Row(entry.id, entry.title, text, texts[0], texts[1], verdict)


def _detection(result: TrialResult, in_time: float | None) -> str:
    if in_time is None:
        return "no slip"
    return "yes" if in_time else "no" if result.detection_latency_s is None else "late"


def _stopped_before_an_alarm(result: TrialResult) -> bool:
    """The grip that follows the load ended a slip so soon that no alarm was due."""
    stopped = result.held and result.slip_onset_s is not None
    brief = result.correction_time_s is not None and result.correction_time_s <= IN_TIME_S
    in_time = result.detection_latency_s is not None and result.detection_latency_s <= IN_TIME_S
    return stopped and brief and not in_time


def _needed_no_alarm(result: TrialResult) -> bool:
    return result.correction_time_s == 0 or _stopped_before_an_alarm(result)
