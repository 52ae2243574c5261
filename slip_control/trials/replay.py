"""Runs the loop's perception over a recording."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from slip_control.detection.factory import DETECTORS, DetectorSettings
from slip_control.detection.template import Template
from slip_control.errors import InputError
from slip_control.estimation.load_sources import LOAD_SOURCES
from slip_control.grip.notices import Notices
from slip_control.grip.percept import Percept
from slip_control.grip.perception import Perception
from slip_control.recordings import Recording, Sample, open_recording
from slip_control.recordings.choice import STAND_IN
from slip_control.recordings.rig import RigSpec, require_pads
from slip_control.robot.robot import Robot
from slip_control.stored import Model, load_json
from slip_control.tactile.biotac.frame import TactileFrame
from slip_control.tactile.biotac.mapped_pads import MAY_START_IN_CONTACT
from slip_control.tactile.biotac.sensor import ALWAYS_SHEAR
from slip_control.tactile.calibration import NONE, SIMULATED, Calibration, load_calibration
from slip_control.tactile.contact_state import ELECTRODES
from slip_control.tactile.registry import DRIVERS, load_sensor
from slip_control.trials.event_log import EventLog
from slip_control.trials.frame_table import FrameTable
from slip_control.trials.loop import build_perception
from slip_control.trials.measures import is_alarm
from slip_control.trials.scenario import Scenario, scenario_from_dict, setting_fields

_NOT_REPLAYED = ("robot", "grasp", "object", "lab")
_MAY_NAME_CODE: dict[str, tuple[str, Container[str], str]] = {
    "detector.name": ("detector", DETECTORS, "--detector"),
    "grip.load_source": ("load source", LOAD_SOURCES, "--set"),
}


@dataclass(frozen=True)
class Detection:
    """What was found in one recording. Event times count from its first frame.

    Attributes:
        fingers: Those that worked for most of it and at its end.
        events: The slips, and the warnings of one.
        contacts: In a recording without the hand's state: each `contact`, `release` and `motion`
            of the hand, such as a lift, with `time_s`, `kind` and `fingers`. None is a slip.
    """

    file: str
    frames: int
    duration_s: float
    fingers: list[str]
    events: list[dict[str, Any]]
    warnings: list[str]
    detector: str
    contacts: list[dict[str, Any]] = field(default_factory=list)

    def timeline(self) -> list[dict[str, Any]]:
        """The events and the contacts together, by time."""
        return list(heapq.merge(self.contacts, self.events, key=itemgetter("time_s")))

    def summary(self) -> str:
        alarms = list(filter(is_alarm, self.events))
        count = sum(event.get("kind", "slip") == "slip" for event in alarms)
        slips = {0: "no slip", 1: "1 slip"}.get(count, f"{count} slips")
        if warned := len(alarms) - count:
            slips += f" and {warned} warning{'s' * (warned > 1)} of one"
        fingers = " ".join(self.fingers) or "none"
        return (
            f"{slips} in {self.frames} frames ({self.duration_s:.1f} s); working fingers: {fingers}"
        )


def recorded_perception(
    recording: Recording,
    changes: Mapping[str, Any] | None = None,
    template: Template | None = None,
    *,
    with_shear: bool = False,
) -> tuple[Perception, DetectorSettings]:
    """Perception as it was when the recording was made, or the default; then with `changes`.

    Args:
        with_shear: Estimate shear even if the detector does not read it.
    """
    changes, stored = changes or {}, recording.metadata
    scenario = _recorded_scenario(recording, changes)
    if "detector.model" in changes:  # The recorded trimming belongs to the recorded template.
        changes = {"detector.samples_before": None, "detector.samples_after": None, **changes}
    scenario = scenario.with_settings(changes)
    if template is None and "template" in stored and "detector.model" not in changes:
        template = _stored(recording, "template", Template)
    calibration = None
    if "calibration" in stored and "grip.calibration" not in changes:
        calibration = _stored(recording, "calibration", Calibration)
    rig = _recorded_rig(recording, scenario, changes)
    options = {ALWAYS_SHEAR: True} if with_shear else {}
    calibration = calibration or _calibration(scenario.grip.calibration, rig)
    if calibration.force_maps and _is_bare(recording, calibration, rig.pads):
        options[MAY_START_IN_CONTACT] = True
    if options and rig.sensor.driver == "biotac":
        sensor = rig.sensor.model_copy(update={"options": options | rig.sensor.options})
        rig = replace(rig, sensor=sensor)
    perception = build_perception(scenario, rig=rig, template=template, calibration=calibration)
    return perception, scenario.detector


def _calibration(name: str, rig: RigSpec) -> Calibration:
    """A table may hold only some of the pads, and a lone one is merely named after its file."""
    if rig.robot.hand.name != STAND_IN or name in (NONE, SIMULATED) or not Path(name).is_file():
        return load_calibration(name, rig.pads)
    whole = load_json(Path(name), Calibration)
    fitted = {pad: sensor for pad, sensor in whole.fitted.items() if pad in rig.pads}
    if len(rig.pads) == len(whole.fitted) == 1:
        fitted = dict(zip(rig.pads, whole.fitted.values(), strict=True))
    return (
        whole.model_copy(update={"fitted": fitted}) if fitted else load_calibration(name, rig.pads)
    )


def _is_bare(recording: Recording, calibration: Calibration, pads: Sequence[str]) -> bool:
    """Whether it lacks the hand's state. Refuses force maps that are of another sensor."""
    frame, hand = next(iter(recording), (None, None))
    if isinstance(frame, TactileFrame) and len(frame.electrodes) == len(pads):
        for pad, model in calibration.maps_by_pad(pads).items():
            if cause := model.mismatch(frame.electrodes.shape[1]):
                raise InputError(recording.path, "grip.calibration", f"{pads[pad]}: {cause}")
    return hand is None


def _stored(recording: Recording, key: str, model: type[Model]) -> Model:
    try:
        return model.model_validate(recording.metadata[key])
    except ValueError as error:
        raise InputError(recording.path, key, "the stored one is damaged") from error


def _recorded_scenario(recording: Recording, changes: Mapping[str, Any]) -> Scenario:
    """Its settings, but only with classes of ours: a recording must never import code."""
    content = recording.metadata.get("scenario", {})
    if not isinstance(content, dict):
        raise InputError(recording.path, "scenario", "the stored one is damaged")
    # The embedded rig stands in for the robot's files, and a replay has no scene and no policy.
    flat = {
        key: value
        for key, value in _by_key(content).items()
        if key.partition(".")[0] not in _NOT_REPLAYED and key != "grip.rule"
    }
    for key, (noun, ours, option) in _MAY_NAME_CODE.items():
        name = flat.get(key)
        if name is not None and not (isinstance(name, str) and name in ours):
            del flat[key]
            if key not in changes:
                recording.warnings.append(
                    f"it was made with the {noun} {name!r}, which is loaded only if you name it "
                    f"with {option}; using {setting_fields()[key].default}"
                )
    return scenario_from_dict(flat, str(recording.path))


def _by_key(content: Mapping[Any, Any]) -> dict[str, Any]:
    """A scenario's groups as dotted keys, however it spells them."""
    flat: dict[str, Any] = {}
    for group, value in content.items():
        inner = value.items() if isinstance(value, dict) and "." not in str(group) else None
        flat |= {group: value} if inner is None else {f"{group}.{k}": v for k, v in inner}
    return flat


def replayed_rig(recording: Recording, changes: Mapping[str, Any]) -> RigSpec:
    """The robot and the sensor with which `recorded_perception` would replay it."""
    robot = {key: value for key, value in changes.items() if key.startswith("robot.")}
    return _recorded_rig(recording, Scenario().with_settings(robot), changes)


def _recorded_rig(recording: Recording, scenario: Scenario, changes: Mapping[str, Any]) -> RigSpec:
    """The recording's rig, with the parts that `changes` names in place of its own."""
    require_pads(recording.rig.robot.hand, recording.path)
    if recording.follows_settings:
        return _fitted_rig(recording, scenario, changes)
    robot, sensor, chosen = recording.rig.robot, recording.rig.sensor, scenario.robot
    if changes.keys() & {"robot.hand", "robot.arm"}:
        named = chosen.load()
        arm = named.arm if "robot.arm" in changes else robot.arm
        robot = Robot(arm, named.hand if "robot.hand" in changes else robot.hand)
    if "robot.sensor" in changes and not (chosen.sensor == sensor.driver not in DRIVERS):
        sensor = load_sensor(chosen.sensor)
    elif "robot.sensor" not in changes and sensor.driver not in DRIVERS:
        cause = f"it was made with the sensor {sensor.driver!r}, which is loaded only if you name"
        raise InputError(recording.path, None, f"{cause} it with --set robot.sensor=...")
    if chosen.sensor_rate_hz:
        sensor = sensor.model_copy(update={"rate_hz": chosen.sensor_rate_hz})
    return RigSpec.of(robot, sensor)


def _fitted_rig(recording: Recording, scenario: Scenario, changes: Mapping[str, Any]) -> RigSpec:
    """The rig that was fitted to a recording when it was opened. `changes` may not gainsay it."""
    rig, chosen = recording.rig, scenario.robot
    other_sensor = "robot.sensor" in changes and load_sensor(chosen.sensor).name != rig.sensor.name
    if other_sensor or ("robot.hand" in changes and chosen.load().hand.name != rig.robot.hand.name):
        cause = "was opened with another sensor or hand; pass these settings to read_recording too"
        raise InputError(recording.path, None, cause)
    return rig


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
    frames_file: TextIO | None = None,
) -> Detection:
    """Find the slips in a recording.

    Args:
        changes: Settings by dotted key, such as `{"detector.name": "vibration"}`.
        observe: Called for every frame.
        template: Stands in for the one that the settings name.
        frames_file: Gets a `FrameTable`, row by row.
    """
    recording = open_recording(path, changes)
    perception, settings = recorded_perception(
        recording, changes, template, with_shear=frames_file is not None
    )
    table = None if frames_file is None else FrameTable(frames_file, perception.setup)
    notices = Notices(perception.setup.pads)
    log = _event_log(perception, settings)
    last_s = latest_s = 0.0
    frames_with: dict[bytes, int] = defaultdict(int)  # By the fingers that worked.
    for time_s, sample, percept in perceive(recording, perception):
        frames_with[percept.touch.working.tobytes()] += 1
        if time_s < last_s - 0.1:
            notices.add("time runs backwards in it; the loop started afresh there")
            latest_s = max(latest_s, last_s)
        last_s = time_s
        notices.note(percept)
        log.add(time_s, percept, sample.hand is not None)
        if table:
            table.add(sample, percept)
        if observe:
            observe(sample, percept)
    if not (frames := sum(frames_with.values())):
        raise InputError(path, None, "holds no tactile frames")
    if percept.evidence.limitation:
        notices.add(percept.evidence.limitation)
    if table and table.lacks_shear:
        notices.add("there is no estimate of shear for this sensor, so its columns hold 0")
    duration_s = max(latest_s, last_s)
    if duration_s < 0.3:
        notices.add("it is shorter than 0.3 s, too short to find a slip in")
    worked = sum(count * np.frombuffer(key, bool) for key, count in frames_with.items())
    working = percept.touch.working & (2 * worked > frames)
    fingers = [name for name, works in zip(perception.setup.pads, working, strict=True) if works]
    if not fingers:
        notices.add("no fingertip works, so no slip could be found")
    log.finish()
    return Detection(
        file=str(path),
        frames=frames,
        duration_s=round(duration_s, 6),
        fingers=fingers,
        events=log.events,
        warnings=recording.warnings + notices.messages,
        detector=settings.name,
        contacts=log.contacts,
    )


def _event_log(perception: Perception, settings: DetectorSettings) -> EventLog:
    """A model that was trained on the user's own recordings has already met their motions."""
    has_electrodes = ELECTRODES in perception.setup.provides
    is_shipped = settings.name == "fused" and not perception.template.is_users
    return EventLog(
        perception.setup.pads,
        has_electrodes=has_electrodes,
        hears_motion=has_electrodes and is_shipped,
    )
