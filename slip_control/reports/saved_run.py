"""The signals of a trial's folder or of any recording, found again by replaying it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings import Recording, open_recording
from slip_control.reports.signals import Signals, adhesion_signals, detection_signals, trial_signals
from slip_control.reports.traces import Traces
from slip_control.sim import truth
from slip_control.sim.adhesion.truth import COLUMNS
from slip_control.stored import load_json
from slip_control.trials import replay
from slip_control.trials.outputs import RECORDING, RESULT
from slip_control.trials.result import TrialResult


def saved_signals(path: Path, changes: Mapping[str, Any]) -> tuple[Signals, list[str]]:
    """With the replay's warnings. A simulated trial has its truth, if its result lies beside it."""
    path = path / RECORDING if (path / RECORDING).is_file() else path
    recording = open_recording(path, changes)
    rig = recording.rig
    if rig.robot.hand.adhesion:
        return _of_a_face(recording), []
    traces = Traces(rig.robot.hand, rig.sensor)
    found = replay.detect(path, changes, lambda sample, felt: traces.add(sample.frame, felt))
    result_path = path.with_name(RESULT) if path.name == RECORDING else None
    if not (result_path and result_path.is_file() and (known := recording.truth())):
        return detection_signals(found, traces), found.warnings
    result = load_json(result_path, TrialResult).model_copy(update={"events": found.events})
    zeros = np.zeros_like(known["time_s"])  # For what older releases did not record.
    rows = np.column_stack([known.get(name, zeros) for name in truth.columns(rig.pads)])
    start_s = next(iter(recording)).frame.time_s
    return trial_signals(result, traces, rows, start_s), found.warnings


def _of_a_face(recording: Recording) -> Signals:
    result = load_json(recording.path.with_name(RESULT), TrialResult)
    known = recording.truth()
    frames = [sample.frame for sample in recording]
    if not (frames and known.keys() >= set(COLUMNS)):
        raise InputError(recording.path, None, "does not hold a whole simulated trial")
    rows = np.column_stack([known[name] for name in COLUMNS])
    return adhesion_signals(result, recording.rig.robot.hand, frames, rows)
