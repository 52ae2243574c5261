"""Scores a detector on labelled recordings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.errors import InputError
from slip_control.experiments.measures import FORESIGHT_S
from slip_control.experiments.replay import Detection, detect
from slip_control.recordings import Label, read_labels


@dataclass(frozen=True)
class Score:
    """Attributes:
    group: None for all the recordings together.
    detected: Slip recordings with an alarm; where there is an onset, from 1 s before it.
    stable_with_alarm: Stable recordings with any alarm.
    median_delay_s: From onset to alarm, over the detected slips that have an onset.
    """

    group: str | None
    slips: int
    detected: int
    stable: int
    stable_with_alarm: int
    median_delay_s: float | None


def evaluate(
    labels_path: Path, changes: Mapping[str, Any], skipped: Callable[[InputError], None]
) -> list[Score]:
    """The score over all recordings, then each group's. Unreadable ones go to `skipped`."""
    found = []
    for label in read_labels(labels_path):
        try:
            found.append((label, detect(label.file, changes)))
        except InputError as error:
            skipped(error)
    if not found:
        raise InputError(labels_path, "file", "none of its recordings could be read")
    groups = sorted({label.group for label, _ in found if label.group})
    return [_score(None, found)] + [
        _score(group, [pair for pair in found if pair[0].group == group]) for group in groups
    ]


def _score(group: str | None, found: list[tuple[Label, Detection]]) -> Score:
    detected, stable_with_alarm, delays = 0, 0, []
    for label, detection in found:
        alarms_s = [event["time_s"] for event in detection.events]
        if label.onset_s is not None:
            alarms_s = [time_s for time_s in alarms_s if time_s >= label.onset_s - FORESIGHT_S]
            delays += [time_s - label.onset_s for time_s in alarms_s[:1]]
        detected += label.slip and bool(alarms_s)
        stable_with_alarm += not label.slip and bool(alarms_s)
    slips = sum(label.slip for label, _ in found)
    delay_s = round(float(np.median(delays)), 6) if delays else None
    return Score(group, slips, detected, len(found) - slips, stable_with_alarm, delay_s)
