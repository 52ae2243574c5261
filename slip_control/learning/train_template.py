"""Trains a template on labelled recordings, and sets its threshold from their quiet parts."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from slip_control.detection.correlation import COURSE_TRACE
from slip_control.detection.template import Template
from slip_control.detection.training import (
    LEAD_IN,
    UNCALIBRATED_THRESHOLD,
    average_template,
    principal_course,
)
from slip_control.errors import InputError
from slip_control.learning.targets import quiet_until_s
from slip_control.recordings import Label, open_recording
from slip_control.recordings.series_times import milliseconds_hint
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S
from slip_control.tactile.registry import set_up_sensor
from slip_control.trials.replay import perceive, recorded_perception

_THRESHOLD_PERCENTILE = 97
"""The threshold is what this percentage of the recordings stay under, away from their slip."""
_LOWEST_THRESHOLD = 3.0


def train_template(
    labels: Sequence[Label],
    samples_before: int,
    samples_after: int,
    warn: Callable[[str], None],
    source: str,
    *,
    plain: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> tuple[Template, list[Label]]:
    """Average the slips that have an onset. A recording that cannot be used is skipped and named.

    Gives the template, and the recordings that went into it.

    Args:
        warn: Told of each skipped recording.
        source: How the template and errors name the data.
        plain: Keep the pattern of a rising load in the template and give it no course, as the
            thesis does.
        settings: By dotted key. The recordings are replayed with them.
    """
    settings = settings or {}
    _require_biotacs(labels, settings)
    if not any(label.slips_from_s is not None for label in labels):
        cause = "no slip has one, and a template is made of recordings aligned on their onsets"
        raise InputError(source, "onset_s", cause)
    windows: list[np.ndarray] = []
    used = []
    lead_ins = []
    for label in labels:
        try:
            if label.slip:
                window = _window(label, -samples_before, samples_after, settings)
                if windows and window.shape != windows[0].shape:
                    counts = (
                        f"{window.shape[2]} electrodes a finger, the others {windows[0].shape[2]}"
                    )
                    raise InputError(label.file, None, f"has {counts}")
                windows.append(window)
                with suppress(InputError):  # A recording may well start later than that.
                    lead_ins += [] if plain else [_window(label, *LEAD_IN, settings)]
            used.append(label)
        except InputError as error:
            warn(f"skipped {error}")
    if not windows:
        raise InputError(source, "file", "none of its slips could be used")
    trained_on = {"source": source, "slips": len(windows)}
    template = average_template(windows, samples_before, trained_on, lead_ins)
    if not template.window().any():
        raise InputError(source, "onset_s", "no electrode moves above its noise at the onsets")

    peaks, commanded = [], []
    for label in used:
        if label.is_stretch and quiet_until_s(label) < label.span_s[0]:
            continue
        try:
            peak = _highest_quiet(label, template, "correlation_score", settings)
            peaks.append(UNCALIBRATED_THRESHOLD * peak)
            start = islice(open_recording(label.file, settings), 100)
            commanded += [label] * any(hand for _, hand in start)
        except InputError as error:
            warn(f"skipped {error}")
    if not any(peaks):
        warn("no recording has a quiet stretch to set the threshold by; using the default")
        return template, used
    template = template.model_copy(update={"threshold": threshold_above(peaks)})
    if commanded and not plain:
        template = template.model_copy(update={"course": principal_course(windows)})
        peaks = [_highest_quiet(label, template, COURSE_TRACE, settings) for label in commanded]
        template = with_course_above(template, peaks, _THRESHOLD_PERCENTILE)
    return template, used


def with_course_above(template: Template, peaks: Sequence[float], percentile: float) -> Template:
    """Raise its course's threshold to that percentile of the recordings' highest quiet matches."""
    assert template.course is not None
    threshold = max(round(float(np.percentile(peaks, percentile)), 2), template.course.threshold)
    course = template.course.model_copy(update={"threshold": threshold})
    return template.model_copy(update={"course": course})


def threshold_above(peaks: Sequence[float] | np.ndarray) -> float:
    """From each recording's highest quiet score, in standard deviations."""
    return round(max(float(np.percentile(peaks, _THRESHOLD_PERCENTILE)), _LOWEST_THRESHOLD), 2)


def _require_biotacs(labels: Sequence[Label], settings: Mapping[str, Any]) -> None:
    """Judged by the first recording that opens."""
    for label in labels:
        try:
            rig = open_recording(label.file, settings).rig
        except InputError:
            continue
        if rig.channels:
            cause = f"correlation needs a BioTac; for {rig.sensor.name}, use --detector learned"
            raise InputError("--detector", None, cause)
        return


def _window(label: Label, first: int, last: int, settings: Mapping[str, Any]) -> np.ndarray:
    """The electrodes over those 10 ms samples from the onset; NaN for a finger not working."""
    if (onset_s := label.slips_from_s) is None:
        raise InputError(label.file, "onset_s", "is empty")
    grid = onset_s + FRAME_PERIOD_S * np.arange(first, last + 1)
    recording = open_recording(label.file, settings)
    if recording.rig.channels:
        raise InputError(label.file, None, f"is from {recording.rig.sensor.name}, not a BioTac")
    sensor = set_up_sensor(recording.rig.sensor, recording.rig.robot.hand).build()
    start_s = None
    now_s = 0.0
    times = []
    rows = []
    for frame, _ in recording:
        start_s = frame.time_s if start_s is None else start_s
        working = sensor.update(frame, ~sensor.contact, with_shear=False).working
        now_s = frame.time_s - start_s
        if now_s > grid[0] - 0.1:
            times.append(now_s)
            rows.append(np.where(working[:, None], frame.electrodes, np.nan))
            if times[-1] > grid[-1]:
                break
    slack = 0.51 * FRAME_PERIOD_S
    if not times or times[0] > grid[0] + slack or times[-1] < grid[-1] - slack:
        need = f"{-first} samples before {onset_s:g} s and {last} after"
        need += milliseconds_hint(onset_s, now_s)
        raise InputError(label.file, "onset_s", f"the recording does not hold {need}")
    return np.array(rows)[np.searchsorted(times, grid + slack) - 1]


def _highest_quiet(
    label: Label, template: Template, trace: str, settings: Mapping[str, Any]
) -> float:
    """That trace's highest value in the label's quiet time."""
    recording = open_recording(label.file, settings)
    defaults = ("samples_before", "samples_after", "correlation_threshold")
    changes = {"detector.name": "correlation"} | {f"detector.{key}": None for key in defaults}
    perception, _ = recorded_perception(recording, {**settings, **changes}, template)
    quiet_s = quiet_until_s(label)
    highest = 0.0
    for time_s, _, percept in perceive(recording, perception):
        if time_s > quiet_s:
            break
        if time_s >= label.span_s[0]:
            highest = max(highest, percept.evidence.traces.get(trace, 0.0))
    return highest
