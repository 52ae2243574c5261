"""Scores a detector on labelled recordings, as it is or trained afresh without each group."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from slip_control.detection.learned.model import STABLE
from slip_control.detection.template import Template
from slip_control.errors import InputError
from slip_control.grip.percept import Percept
from slip_control.learning.feature_sequences import SLIP_S
from slip_control.learning.scores import Outcome, Score, scores
from slip_control.learning.train import Trainer, TrainingOptions, fingerprint
from slip_control.recordings import Label, Sample, read_labels
from slip_control.trials.measures import FORESIGHT_S
from slip_control.trials.replay import Detection, detect

WINDOW_S = 0.05
"""Direction is scored at the end of each window of this length."""
NO_DIRECTION = "none"

Skipped = Callable[[InputError], None]


def evaluate(
    labels_path: Path, changes: Mapping[str, Any], skipped: Skipped, within_s: float = math.inf
) -> list[Score]:
    """The score over all recordings, then each group's. See `replay_labels`."""
    return scores(replay_labels(labels_path, changes, skipped, within_s))


def replay_labels(
    labels_path: Path, changes: Mapping[str, Any], skipped: Skipped, within_s: float = math.inf
) -> list[Outcome]:
    """What the detector does on each recording.

    Args:
        changes: Settings by dotted key, such as `{"detector.name": "learned"}`.
        skipped: Told of each recording that cannot be read.
        within_s: An alarm later than this after an onset is a miss.
    """
    labels = _distinct(read_labels(labels_path))
    changes = _with_direction_output(labels, changes)
    return _checked(labels_path, _outcomes(labels, changes, skipped, within_s, None))


def cross_validate(
    labels_path: Path,
    changes: Mapping[str, Any],
    skipped: Skipped,
    within_s: float = math.inf,
    options: TrainingOptions | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> list[Outcome]:
    """As `replay_labels`, but each group meets a model trained on the other groups alone.

    Args:
        changes: Their `detector.name`, by default `learned`, is the one trained.
        say: Told of progress, and of what training had to leave out.
    """
    labels = _distinct(read_labels(labels_path))
    groups = sorted({label.group or "" for label in labels})
    if len(groups) < 2 or "" in groups:
        cause = "cross-validation needs one for every recording, and two different ones at least"
        raise InputError(labels_path, "group", cause)
    changes = {"detector.name": "learned", **_with_direction_output(labels, changes)}
    changes |= {"detector.model": "control"}  # Whatever a recording names is not used.
    trainer = Trainer(changes["detector.name"], labels, options or TrainingOptions(), say)
    outcomes = []
    for number, group in enumerate(groups, 1):
        say(f"leaving out {group}, {number} of {len(groups)}")
        model = trainer.fit(f"{labels_path} without {group}", without=group)
        held_out = [label for label in labels if label.group == group]
        outcomes += _outcomes(held_out, changes, skipped, within_s, model)
    return _checked(labels_path, outcomes)


def seen_in_training(outcomes: Sequence[Outcome], model: Template) -> int:
    """How many of the recordings the model was trained on, whatever they are called now."""
    known = set()
    for trained_on in (model.trained_on, model.learned.trained_on if model.learned else {}):
        listed = trained_on.get("recordings")
        known |= set(map(str, listed)) if isinstance(listed, list) else set()
    return sum(fingerprint(one.label.file) in known for one in outcomes) if known else 0


def _distinct(labels: list[Label]) -> list[Label]:
    return list(dict.fromkeys(labels))


def _with_direction_output(labels: list[Label], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {"detector.always_direction": any(label.direction for label in labels), **changes}


def _checked(labels_path: Path, outcomes: list[Outcome]) -> list[Outcome]:
    """Directions are scored only if the detector names them in the labels' words."""
    if not outcomes:
        raise InputError(labels_path, "file", "none of its recordings could be read")
    named = {name for one in outcomes for _, name in one.directions} - {STABLE}
    labelled = {one.label.direction for one in outcomes} - {None}
    if labelled and 2 * len(named & labelled) >= len(labelled):
        return outcomes
    return [replace(one, directions=Counter()) for one in outcomes]


def _outcomes(
    labels: list[Label],
    changes: Mapping[str, Any],
    skipped: Skipped,
    within_s: float,
    model: Template | None,
) -> list[Outcome]:
    outcomes = []
    for label in labels:
        tracker = _OutcomeTracker(label, within_s)
        try:
            detection = detect(label.file, changes, tracker, model)
            if label.onset_s is not None and label.onset_s > detection.duration_s:
                cause = (
                    f"is {label.onset_s:g} s, but the recording lasts {detection.duration_s:.2f} s"
                )
                raise InputError(label.file, "onset_s", cause)
            if not detection.fingers:
                raise InputError(label.file, None, "has no working fingertip to score")
        except InputError as error:
            skipped(error)
            continue
        outcomes.append(tracker.outcome(detection))
    return outcomes


class _OutcomeTracker:
    """Follows one replay, frame by frame, in constant memory."""

    def __init__(self, label: Label, within_s: float) -> None:
        self._label = label
        onset_s = label.onset_s
        self._direction = label.direction if label.slip else STABLE
        self._quiet_until_s = -math.inf if label.slip else math.inf
        self._late_s = math.inf
        self._directed_s = -math.inf, math.inf
        if onset_s is not None:
            self._quiet_until_s = onset_s - FORESIGHT_S
            self._late_s = onset_s + within_s + 1e-6
            self._directed_s = onset_s, onset_s + SLIP_S
        self._start_s: float | None = None
        self._time_s = 0.0
        self._windows = 0
        self._peaks: list[float | None] = [None, None]
        self._directions: Counter[tuple[str, str]] = Counter()

    def __call__(self, sample: Sample, percept: Percept) -> None:
        evidence = percept.evidence
        self._start_s = sample.frame.time_s if self._start_s is None else self._start_s
        time_s = self._time_s = round(sample.frame.time_s - self._start_s, 6)
        if time_s <= self._late_s:
            # A detector that gives no score still has the one point of its own alarms.
            score = float(evidence.score or evidence.slipping)
            in_slip_window = time_s >= self._quiet_until_s
            self._peaks[in_slip_window] = max(
                self._peaks[in_slip_window] or 0.0, score if math.isfinite(score) else 0
            )
        if (windows := int((time_s + 0.015) / WINDOW_S)) > self._windows:
            self._windows = windows
            if self._direction and self._directed_s[0] <= time_s <= self._directed_s[1]:
                named = evidence.direction or (NO_DIRECTION if evidence.slipping else STABLE)
                self._directions[self._direction, named] += 1

    def outcome(self, detection: Detection) -> Outcome:
        onset_s = self._label.onset_s
        alarms_s = [event["time_s"] for event in detection.events]
        true_s = [time_s for time_s in alarms_s if self._quiet_until_s <= time_s <= self._late_s]
        return Outcome(
            label=self._label,
            detector=detection.detector,
            detected=bool(true_s),
            delay_s=round(true_s[0] - onset_s, 6) if true_s and onset_s is not None else None,
            false_alarms=sum(time_s < self._quiet_until_s for time_s in alarms_s),
            quiet_s=max(min(self._quiet_until_s, self._time_s), 0.0),
            quiet_peak=self._peaks[0],
            slip_peak=self._peaks[1],
            directions=self._directions,
        )
