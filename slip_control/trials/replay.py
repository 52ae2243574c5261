"""Runs the loop's perception over a recording."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.detection.factory import DETECTORS, DetectorSettings
from slip_control.detection.learned.model import shipped_learned_model
from slip_control.detection.template import Template, load_template
from slip_control.errors import InputError
from slip_control.grip.notices import Notices
from slip_control.grip.perception import Percept, Perception
from slip_control.recordings import Recording, Sample, open_recording
from slip_control.tactile.biotac.calibration import Calibration, load_calibration
from slip_control.tactile.biotac.frame import FINGERS
from slip_control.trials.scenario import Scenario, scenario_from_dict


@dataclass(frozen=True)
class Detection:
    """What was found in one recording. Event times count from its first frame.

    Attributes:
        fingers: Those that worked for most of it and at its end.
    """

    file: str
    frames: int
    duration_s: float
    fingers: list[str]
    events: list[dict[str, Any]]
    warnings: list[str]
    detector: str

    def summary(self) -> str:
        count = sum(event.get("kind") != "incipient" for event in self.events)
        slips = {0: "no slip", 1: "1 slip"}.get(count, f"{count} slips")
        if warned := len(self.events) - count:
            slips += f" and {warned} warning{'s' * (warned > 1)} of one"
        fingers = " ".join(self.fingers) or "none"
        return (
            f"{slips} in {self.frames} frames ({self.duration_s:.1f} s); working fingers: {fingers}"
        )


def trial_metadata(scenario: Scenario, seed: int | None, template: Template) -> dict[str, Any]:
    """What a recording must keep for a replay to give the same events, on any machine."""
    calibration = load_calibration(scenario.grip.calibration)
    if template.learned is None and scenario.detector.name in ("learned", "fused"):
        template = template.model_copy(update={"learned": shipped_learned_model()})
    models = {"template": template.model_dump(), "calibration": calibration.model_dump()}
    return {"scenario": scenario.as_dict(), "seed": seed, **models}


def recorded_perception(
    recording: Recording, changes: Mapping[str, Any] | None = None, template: Template | None = None
) -> tuple[Perception, DetectorSettings]:
    """Perception as it was when the recording was made, or the default; then with `changes`."""
    changes, stored = changes or {}, recording.metadata
    scenario = _recorded_scenario(recording, warn="detector.name" not in changes)
    if "detector.model" in changes:  # The recorded trimming belongs to the recorded template.
        changes = {"detector.samples_before": None, "detector.samples_after": None, **changes}
    scenario = scenario.with_settings(changes)
    if template is None and "template" in stored and "detector.model" not in changes:
        try:
            template = Template.model_validate(stored["template"])
        except ValueError as error:
            raise InputError(recording.path, "template", "the stored one is damaged") from error
    template = template or load_template(scenario.detector.model)
    if "calibration" in stored and "grip.calibration" not in changes:
        try:
            calibration = Calibration.model_validate(stored["calibration"])
        except ValueError as error:
            raise InputError(recording.path, "calibration", "the stored one is damaged") from error
    else:
        calibration = load_calibration(scenario.grip.calibration)
    perception = Perception(scenario.detector, scenario.pour.rate_kg_s, template, calibration)
    return perception, scenario.detector


def _recorded_scenario(recording: Recording, *, warn: bool) -> Scenario:
    """Its settings, but only with a detector of ours: a recording must never import code."""
    content = recording.metadata.get("scenario", {})
    if not isinstance(content, dict):
        raise InputError(recording.path, "scenario", "the stored one is damaged")
    detector = content.get("detector")
    name = content.get(
        "detector.name", detector.get("name") if isinstance(detector, dict) else None
    )
    default = DetectorSettings().name
    ours = name if isinstance(name, str) and name in DETECTORS else default
    if warn and name not in (None, ours):
        recording.warnings.append(
            f"it was made with the detector {name!r}, which is loaded only if you name it with "
            f"--detector; using {default}"
        )
    if isinstance(detector, dict):
        content = content | {"detector": detector | {"name": ours}}
    # Last, so that it wins however the recording spells the key.
    content = {key: value for key, value in content.items() if key != "detector.name"}
    return scenario_from_dict(content | {"detector.name": ours}, str(recording.path))


def perceive(
    recording: Recording, perception: Perception
) -> Iterator[tuple[float, Sample, Percept]]:
    """Each sample with its time from the first frame, and what perception makes of it."""
    start_s = None
    for sample in recording:
        start_s = sample.frame.time_s if start_s is None else start_s
        yield sample.frame.time_s - start_s, sample, perception.update(*sample)


def detect(
    path: str | Path,
    changes: Mapping[str, Any] | None = None,
    observe: Callable[[Sample, Percept], None] | None = None,
    template: Template | None = None,
) -> Detection:
    """Find the slips in a recording.

    Args:
        changes: Settings by dotted key, such as `{"detector.name": "vibration"}`.
        observe: Called for every frame.
        template: Stands in for the one that the settings name.
    """
    recording = open_recording(Path(path))
    perception, settings = recorded_perception(recording, changes, template)
    notices, events, last_s = Notices(), [], 0.0
    frames_with: dict[bytes, int] = defaultdict(int)  # By the fingers that worked.
    for time_s, sample, percept in perceive(recording, perception):
        frames_with[percept.touch.working.tobytes()] += 1
        if time_s < last_s - 0.1:
            notices.add("time runs backwards in it; the loop started afresh there")
        last_s = time_s
        notices.note(percept)
        if percept.event:
            events.append(percept.event.as_dict(sample.frame.time_s - time_s))
        if observe:
            observe(sample, percept)
    if not (frames := sum(frames_with.values())):
        raise InputError(path, None, "holds no tactile frames")
    if percept.evidence.limitation:
        notices.add(percept.evidence.limitation)
    if last_s < 0.3:
        notices.add("it is shorter than 0.3 s, too short to find a slip in")
    worked = sum(count * np.frombuffer(key, bool) for key, count in frames_with.items())
    working = percept.touch.working & (2 * worked > frames)
    fingers = [name for name, works in zip(FINGERS, working, strict=True) if works]
    if not fingers:
        notices.add("no fingertip works, so no slip could be found")
    warnings = recording.warnings + notices.messages
    return Detection(str(path), frames, round(last_s, 6), fingers, events, warnings, settings.name)
