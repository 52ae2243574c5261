"""`calibrate --guided`: the steps of the routine, and its calibration from a recording."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from slip_control.recordings import open_recording
from slip_control.tactile.calibration import Calibration
from slip_control.trials.guided import RoutineMeter
from slip_control.trials.replay import perceive, recorded_perception

STEPS = """\
The guided routine takes about a minute, and needs no force gauge.
  1. Weigh about 300 g of what you will pour, and fill the funnel with it.
  2. Stand an empty rigid cup where the hand grasps.
  3. ros2 launch slip_control slip_control.launch.py backend:=real scenario:=guided
     (add your robot's addresses; on another robot, use reflex.launch.py record:=FILE instead)
  4. Call task/start, open the funnel when the task says so, and call task/finish once it is empty.
  5. slip-control calibrate RECORDING --guided --poured-g GRAMS --out FILE"""


def fit_routine(
    path: Path,
    poured_kg: float,
    earlier: Calibration,
    warn: Callable[[str], None],
    settings: Mapping[str, Any] | None = None,
) -> Calibration:
    """`earlier`, with what a recording of the routine shows."""
    recording = open_recording(path, settings)
    perception, _ = recorded_perception(recording, settings)
    meter = RoutineMeter(perception)
    for _, sample, percept in perceive(recording, perception):
        meter.add(percept, sample.hand)
    for message in recording.warnings:
        warn(f"{path}: {message}")
    return meter.measured(poured_kg, str(path), earlier)
