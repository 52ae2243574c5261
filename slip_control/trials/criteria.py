"""One trial against the thresholds and objectives of the shipped measures of effectiveness."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import yaml

from slip_control.resources import resource
from slip_control.trials.limits import Limit, parse_limit
from slip_control.trials.measure_table import IN_TIME_S, MEASURES, Measure, as_row
from slip_control.trials.result import TrialResult

Verdict = Literal[
    "objective met", "threshold met", "failed", "not measured", "not needed", "one sample"
]
_PROBABILITIES = ("detected", "false_alarm")
"""Their limits are probabilities, which one trial can neither meet nor miss."""
_OF_AN_ALARM = ("detected", "detection_latency_s")


@dataclass(frozen=True)
class Row:
    """One measure in a trial's table, as text."""

    code: str
    name: str
    value: str
    threshold: str
    objective: str
    verdict: Verdict


@dataclass(frozen=True)
class Criterion:
    """A measure, with the limit that it must meet and the one that it should."""

    code: str
    name: str
    measure: Measure
    threshold: Limit
    objective: Limit


@cache
def shipped_criteria() -> tuple[Criterion, ...]:
    """The `measures` section of the requirements file that `verify` checks."""
    text = resource("config", "requirements.yaml").read_text(encoding="utf-8")
    return tuple(map(_criterion, yaml.safe_load(text)["measures"]))


def judge(result: TrialResult) -> list[Row]:
    """A row for each measure."""
    return [_row(criterion, result) for criterion in shipped_criteria()]


def summary(result: TrialResult) -> str:
    """The outcome in a sentence or two."""
    outcome = "held" if result.held else "dropped"
    if result.crushed:
        outcome += ", and crushed"
    if _stopped_before_an_alarm(result):
        outcome += ": it began to slide, and the grip stopped that before any alarm"
    return (
        f"The object was {outcome}. Added {1e3 * result.added_mass_kg:.0f} g, estimated "
        f"{1e3 * result.estimated_added_mass_kg:.0f} g. The container felt {result.container}."
    )


def _criterion(entry: dict[str, str]) -> Criterion:
    measure = MEASURES[entry["quantity"]]
    return Criterion(
        code=entry["id"],
        name=entry["title"],
        measure=measure,
        threshold=parse_limit(entry["threshold"], measure),
        objective=parse_limit(entry.get("objective", entry["threshold"]), measure),
    )


def _row(criterion: Criterion, result: TrialResult) -> Row:
    measure = criterion.measure
    fields = as_row(result)
    value = measure.of(fields)
    text = _value_text(measure, value, result)
    verdict = _verdict(criterion, value)
    if measure.key in _OF_AN_ALARM and _needed_no_alarm(result):
        text = "prevented" if result.slip_onset_s is None else "no alarm"
        verdict = "not needed"
    return Row(
        code=criterion.code,
        name=criterion.name,
        value=text,
        threshold=_limit_text(measure, criterion.threshold, fields["crush_force_n"]),
        objective=_limit_text(measure, criterion.objective, fields["crush_force_n"]),
        verdict=verdict,
    )


def _verdict(criterion: Criterion, value: float | None) -> Verdict:
    if value is None:
        return "not measured"
    if criterion.measure.key in _PROBABILITIES:
        return "one sample"
    if not criterion.threshold.holds(value):
        return "failed"
    return "objective met" if criterion.objective.holds(value) else "threshold met"


def _value_text(measure: Measure, value: float | None, result: TrialResult) -> str:
    if value is None:
        return "no slip" if measure.key == "detected" else "none"
    if measure.key == "detected" and not value and result.detection_latency_s is not None:
        return "late"
    if measure.key == "false_alarm":
        return str(result.false_alarms)
    if measure.key == "crush_share":
        return MEASURES["peak_force_n"].text(result.peak_force_n)
    if measure.is_share:
        return "yes" if value else "no"
    return measure.text(value)


def _limit_text(measure: Measure, limit: Limit, crush_force_n: float) -> str:
    if measure.key in _PROBABILITIES:
        return ""
    if measure.key == "crush_share":
        return f"{limit.sign} {limit.value * crush_force_n:g} N"
    if measure.is_share:
        return "yes" if measure.wanted else "no"
    return limit.text


def _stopped_before_an_alarm(result: TrialResult) -> bool:
    """The grip that follows the load ended a slip so soon that no alarm was due."""
    stopped = result.held and result.slip_onset_s is not None
    brief = result.correction_time_s is not None and result.correction_time_s <= IN_TIME_S
    in_time = result.detection_latency_s is not None and result.detection_latency_s <= IN_TIME_S
    return stopped and brief and not in_time


def _needed_no_alarm(result: TrialResult) -> bool:
    return result.correction_time_s == 0 or _stopped_before_an_alarm(result)
