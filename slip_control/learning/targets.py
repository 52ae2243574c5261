"""What a label says of each frame."""

import math

import numpy as np

from slip_control.detection.learned.feature_sequence import QUIET, SLIP, UNKNOWN, WEAK_SLIP
from slip_control.errors import InputError
from slip_control.rates import TIME_TOLERANCE_S
from slip_control.recordings import Label
from slip_control.recordings.series_times import milliseconds_hint
from slip_control.trials.measures import FORESIGHT_S

SLIP_S = 0.25
"""This much after a recording's onset is labelled as slip. Later, the object may be gone."""
_PAST_THE_END_S = 0.2
"""A stretch may end this long after the last frame, which lasts a while itself."""


def within(label: Label, time_s: np.ndarray) -> np.ndarray:
    """Which of those times the label speaks of."""
    start_s, end_s = label.span_s
    return (time_s >= start_s - TIME_TOLERANCE_S) & (time_s < end_s - TIME_TOLERANCE_S)


def quiet_until_s(label: Label) -> float:
    """An alarm in the second before an onset is a warning, so that second is not quiet."""
    if not label.slip:
        return label.span_s[1]
    return -math.inf if label.onset_s is None else label.onset_s - FORESIGHT_S


def frame_targets(label: Label, time_s: np.ndarray) -> np.ndarray:
    """A stretch slips to its end. A whole recording without an onset is a weak label."""
    onset_s = label.slips_from_s
    target = np.where(time_s < quiet_until_s(label), QUIET, UNKNOWN)
    if onset_s is not None:
        lasts_s = math.inf if label.is_stretch else SLIP_S
        target[(time_s >= onset_s - TIME_TOLERANCE_S) & (time_s - onset_s <= lasts_s)] = SLIP
    elif label.slip:
        target[:] = WEAK_SLIP
    return np.where(within(label, time_s), target, UNKNOWN)


def check_times(label: Label, duration_s: float) -> None:
    """Refuse a label that reaches past its recording's last frame."""
    slack_s = {"onset_s": 0.0, "start_s": TIME_TOLERANCE_S, "end_s": _PAST_THE_END_S}
    for column, allowed_s in slack_s.items():
        if (time_s := getattr(label, column)) is not None and time_s > duration_s + allowed_s:
            hint = "; leave it empty to label up to the end" * (column == "end_s")
            hint = milliseconds_hint(time_s, duration_s) or hint
            cause = f"is {time_s:g} s, but the recording lasts {duration_s:.2f} s{hint}"
            raise InputError(label.file, column, cause)


def check_held(label: Label, target: np.ndarray, duration_s: float) -> None:
    """Refuse a label that speaks of no frame in which a pad holds on. `target` is of those."""
    if label.onset_s is not None and not (target == SLIP).any():
        cause = f"when nothing is held; the recording lasts {duration_s:.2f} s"
        hint = milliseconds_hint(label.onset_s, duration_s)
        raise InputError(label.file, "onset_s", f"is {label.onset_s:g} s, {cause}{hint}")
    check_times(label, duration_s)
    if (target == UNKNOWN).all():
        cause = f"is {label.span_s[0]:g} s, but nothing is held in that stretch"
        raise InputError(label.file, "start_s", cause)
