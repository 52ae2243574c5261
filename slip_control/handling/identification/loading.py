"""Turns an experiments file and its recordings into what a fit needs."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import savgol_filter

from slip_control.errors import InputError
from slip_control.handling.identification import free_motion, rotations
from slip_control.handling.identification.description import (
    CUP_KINDS,
    FILE_NAME,
    ExperimentEntry,
    ExperimentsFile,
    TrackerSettings,
    read_description,
)
from slip_control.handling.identification.grip_slide import GripSlide
from slip_control.handling.identification.motion import MotionExperiment, MotionSetup
from slip_control.handling.identification.parameters import Experiment
from slip_control.handling.identification.pose_file import METRES, MIN_ROWS, PoseTable, read_poses
from slip_control.handling.identification.press import Press
from slip_control.handling.identification.rigid import gravity_on_slope
from slip_control.handling.identification.sample import Sample
from slip_control.handling.identification.suction.falls import Release, read_release
from slip_control.handling.identification.suction.hand_file import with_a_cup
from slip_control.handling.identification.suction.hangs import Hang, read_hang
from slip_control.handling.identification.track import Track
from slip_control.sim.pour import GRAVITY
from slip_control.sim.scene import SKIN_STIFFNESS_N_M
from slip_control.trials.scenario import Scenario, load_scenario, shipped_scenarios

_FINDERS = {"slide": free_motion.in_slide, "tilt": free_motion.in_tilt, "drop": free_motion.in_drop}
_Y_UP = rotations.exp(np.array([np.pi / 2, 0, 0]))
_PLATE_WINDOW_S = 0.3
_LONGEST_RUN_M = 10.0
_PLATE_OFF_M = 0.003


class Recorded(NamedTuple):
    """The scenario to start from, the experiments on contacts, and those on a suction cup."""

    scenario: Scenario
    experiments: list[Experiment]
    hangs: list[Hang]
    releases: list[Release]


def load_experiments(path: Path) -> tuple[Scenario, list[Experiment]]:
    """The scenario and the experiments on contacts, as `load_recorded` gives them."""
    return load_recorded(path)[:2]


def load_recorded(path: Path, overrides: Iterable[str] = ()) -> Recorded:
    """Read an experiments file and its recordings.

    Args:
        path: An experiments file, the folder that holds one, or a trial's `recording.mcap`.
        overrides: `KEY=VALUE` changes to its scenario.
    """
    if path.is_dir():
        trial = not (path / FILE_NAME).exists() and (path / "recording.mcap").exists()
        path /= "recording.mcap" if trial else FILE_NAME
    if path.suffix.lower() == ".mcap":
        description = ExperimentsFile(experiments=[ExperimentEntry(kind="grasp", file=path.name)])
    else:
        description = read_description(path)
    name = description.scenario
    scenario = load_scenario(name if name in shipped_scenarios() else path.parent / name, overrides)
    if len({entry.on_table for entry in description.experiments if entry.kind == "drop"}) > 1:
        raise InputError(path, "surface", "there is one restitution, so drop on one surface only")
    experiments = []
    for entry in description.experiments:
        file = path.parent / entry.file.replace("\\", "/")
        try:
            experiments.append(_experiment(entry, file, path.parent, description.tracker, scenario))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(file, f"as a {entry.kind}", str(error)) from error
    if any(entry.kind in CUP_KINDS for entry in description.experiments):
        scenario = with_a_cup(scenario, path)
    return Recorded(
        scenario,
        [one for one in experiments if isinstance(one, Experiment)],
        [one for one in experiments if isinstance(one, Hang)],
        [one for one in experiments if isinstance(one, Release)],
    )


def _experiment(
    entry: ExperimentEntry, file: Path, folder: Path, tracker: TrackerSettings, scenario: Scenario
) -> Experiment | Hang | Release:
    end_s = np.inf if entry.end_s is None else entry.end_s
    if entry.kind == "grasp":
        return GripSlide.from_recording(entry.file, file, entry.start_s, end_s)
    table = read_poses(file, tracker.length_unit, any_rate=entry.kind == "hang")
    rows: slice | np.ndarray = slice(None)
    if entry.start_s or entry.end_s:
        if table.time_s is None:
            raise ValueError("start_s and end_s need a time column")
        rows = np.flatnonzero((table.time_s >= entry.start_s) & (table.time_s <= end_s))
        if len(rows) < MIN_ROWS:
            lasts = f"the file lasts {table.time_s[-1]:g} s"
            raise ValueError(f"start_s and end_s leave only {len(rows)} rows; {lasts}")
    if entry.kind == "release":
        return read_release(entry, table, rows, tracker)
    if entry.kind == "hang":
        tool = folder / entry.tool.replace("\\", "/")
        return read_hang(
            entry, table, rows, read_poses(tool, tracker.length_unit, any_rate=True), tracker
        )
    experiment: Experiment
    if entry.kind == "press":
        positions = table.position if table.travel is None else table.travel[:, None]
        if positions is None or table.force is None:
            raise ValueError("needs force_n, and travel_mm or x_m, y_m and z_m")
        probe_m_n = 1 / SKIN_STIFFNESS_N_M if entry.probe == "fingertip" else 0.0
        experiment = Press.from_stroke(entry.file, positions[rows], table.force[rows], probe_m_n)
    else:
        sample = Sample.described(entry.sample) if entry.sample else Sample.of_scenario(scenario)
        plate = None
        if entry.plate:
            plate = read_poses(folder / entry.plate, tracker.length_unit, any_rate=True)
        experiment = _motion(entry, table, plate, rows, tracker, sample)
    if table.unseen:
        experiment.notes.append(f"{table.unseen} rows with blank values were left out")
    return experiment


def _motion(
    entry: ExperimentEntry,
    table: PoseTable,
    plate: PoseTable | None,
    rows: slice | np.ndarray,
    tracker: TrackerSettings,
    sample: Sample,
) -> MotionExperiment:
    track = _track(table, tracker, np.array(tracker.centre_m))[rows]
    track = Track(
        track.time_s,
        track.position + rotations.rotate(track.rotation, sample.centre),
        track.rotation,
    )
    if plate is None:
        slope = np.full(len(track), np.radians(entry.slope_deg))
        if table.slope is not None:
            width = 2 * track.half_window(_PLATE_WINDOW_S) + 1
            slope = _smoothed(track.time_s, table.slope[rows], width)
        gravity = gravity_on_slope(slope)
    else:
        track, gravity = _on_plate(track, table, plate, tracker)
    half = track.half_window(tracker.window_s)
    if len(track) < 4 * half + 2:
        raise ValueError(f"its {len(track)} rows are too few for tracker.window_s")
    free = _FINDERS[entry.kind](track, sample, gravity, half)
    track = Track(track.time_s, track.position - [0, 0, free.plate_m], track.rotation)
    oriented = table.rotation is not None
    setup = MotionSetup(
        sample=sample,
        gravity=gravity[: free.end],
        segments=free.segments,
        half=half,
        on_table=entry.on_table,
        oriented=oriented,
    )
    motion = MotionExperiment(entry.file, entry.kind, track[: free.end], setup)
    if not oriented:
        motion.notes.append("it has no rotations, so the sample is taken to stay upright")
    if entry.kind == "drop" and abs(free.plate_m) > _PLATE_OFF_M:
        motion.notes.append(f"the sample comes to rest as on a table at z = {free.plate_m:.3f} m")
    return motion


def _track(table: PoseTable, tracker: TrackerSettings, centre_m: np.ndarray) -> Track:
    """With z up, in the world and in the body alike."""
    if table.time_s is None or table.position is None:
        raise InputError(table.path, None, "needs the columns time_s, x_m, y_m and z_m")
    if (run_m := np.ptp(table.position, axis=0).max()) > _LONGEST_RUN_M:
        cause = (
            f"the body moves {run_m:.0f} m; set tracker.length_unit to one of {', '.join(METRES)}"
        )
        raise InputError(table.path, None, cause)
    quaternions = table.rotation
    quaternions = (
        np.tile(rotations.IDENTITY, (len(table.time_s), 1)) if quaternions is None else quaternions
    )
    positions = table.position + rotations.rotate(quaternions, centre_m)
    if tracker.up == "y":
        positions = rotations.rotate(_Y_UP, positions)
        quaternions = rotations.product(
            rotations.product(_Y_UP, quaternions), rotations.inverse(_Y_UP)
        )
    return Track(table.time_s, positions, quaternions)


def _smoothed(time_s: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    """Smoothed on an even grid, as rows may be missing."""
    even_s = np.linspace(time_s[0], time_s[-1], len(time_s))
    even = savgol_filter(np.interp(even_s, time_s, values), min(width, len(time_s)), 1)
    return np.interp(time_s, even_s, even)


def _on_plate(
    track: Track, table: PoseTable, poses: PoseTable, tracker: TrackerSettings
) -> tuple[Track, np.ndarray]:
    """The body, and gravity, in the axes of a plate that was tracked by the same clock."""
    plate = _track(poses, tracker, np.zeros(3))
    if poses.rotation is None or table.rotation is None:
        raise ValueError("with a plate file, both files need rotations")
    time_s = track.time_s + table.first_s - poses.first_s
    if time_s[0] < plate.time_s[0] - 0.1 or time_s[-1] > plate.time_s[-1] + 0.1:
        raise InputError(poses.path, None, f"does not cover the times of {table.path.name}")
    near = np.minimum(np.searchsorted(plate.time_s, time_s), len(plate) - 1)
    states = plate.smooth(near, plate.half_window(_PLATE_WINDOW_S))
    late_s = (time_s - plate.time_s[near])[:, None]
    back = rotations.inverse(
        rotations.product(rotations.exp(states.spin * late_s), states.rotation)
    )
    positions = rotations.rotate(back, track.position - states.position - states.velocity * late_s)
    relative = Track(track.time_s, positions, rotations.product(back, track.rotation))
    return relative, rotations.rotate(back, np.array([0, 0, -GRAVITY]))
