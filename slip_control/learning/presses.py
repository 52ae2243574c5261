"""Reads from a recording the electrodes' strain under each known load."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.grip.perception import REWIND_S
from slip_control.recordings import Recording
from slip_control.recordings.biotac.loads import Load
from slip_control.recordings.series_times import milliseconds_hint
from slip_control.tactile.biotac.frame import SP_ELECTRODES
from slip_control.tactile.registry import set_up_sensor
from slip_control.tactile.sensor import SensorSetup

TARE_S = 0.5
FIRM_N, MIN_PRESS_STRAIN = 0.5, 0.025
"""A load of this much changes some electrode by at least that; it is about 15 counts."""
EDGE = 0.15
"""This share of a press is left out at each end, since times are noted by hand."""
_CLEAR_S = 1.0
_MIN_FRAMES = 10
_REST_FRAMES = 20
_LOOK_BACK_FRAMES = 300


@dataclass(frozen=True)
class Press:
    """One calibration press: a known load and the electrodes' response to it.

    Attributes:
        strain: The median over the press, shape (24,).
        variation: How much the strain's size changed meanwhile, as a share of it.
    """

    load: Load
    strain: np.ndarray
    variation: float


def measure_presses(
    recording: Recording, loads: list[Load], table: Path, setup: SensorSetup | None = None
) -> list[Press]:
    """The strains are tared and kept free of drift just as the loop's are. Errors name `table`."""
    setup = setup or set_up_sensor()
    fingers = np.array([setup.pads.index(load.finger) for load in loads])
    start_s, end_s = np.array([(load.start_s, load.end_s) for load in loads]).T
    if start_s.min() < TARE_S:
        cause = f"the fingertips must be untouched for the first {TARE_S:g} s, to take the tare"
        raise InputError(table, f"line {loads[start_s.argmin()].line}, column start_s", cause)
    edge_s = EDGE * (end_s - start_s)
    strains_by_load: list[list[np.ndarray]] = [[] for _ in loads]
    faults: dict[int, str] = {}
    rests: dict[int, np.ndarray] = {}
    recent: deque[np.ndarray] = deque(maxlen=_LOOK_BACK_FRAMES)
    sensor = setup.build()
    first_s = 0.0
    now_s = 0.0
    for frame, _ in recording:
        if frame.electrodes.shape[1] != SP_ELECTRODES:
            cause = "is from the older BioTac; only the BioTac SP's force can be calibrated"
            raise InputError(recording.path, None, cause)
        if sensor.baseline is None:
            first_s = frame.time_s
        if frame.time_s - first_s < now_s - REWIND_S:
            cause = f"time runs backwards after {now_s:.1f} s, so the loads' times are unclear"
            raise InputError(recording.path, None, cause)
        now_s = frame.time_s - first_s
        untouched = ~sensor.contact
        if now_s >= TARE_S:  # A weak sensor's light load may pass for no contact.
            untouched[fingers[(start_s - _CLEAR_S < now_s) & (now_s < end_s + _CLEAR_S)]] = False
        touch = sensor.update(frame, untouched, with_shear=False)
        tared = touch.tared
        recent.append(touch.strain)
        for index in np.flatnonzero(
            (start_s + edge_s <= now_s) & (now_s <= end_s - edge_s)
        ).tolist():
            finger = fingers[index]
            if index not in rests:
                rests[index] = _rest_strain(np.array(recent)[:, finger])
            if touch.working[finger] and tared[finger]:
                strains_by_load[index].append(touch.strain[finger])
            else:
                faults[index] = touch.faults[finger] or "it was never tared"
    if sensor.baseline is None:
        raise InputError(recording.path, None, "holds no tactile frames")

    presses = []
    for index, (load, strains) in enumerate(zip(loads, strains_by_load, strict=True)):
        if load.end_s - edge_s[index] > now_s:
            cause = f"is {load.end_s:g}, but {recording.path} ends at {now_s:.1f} s"
            cause += milliseconds_hint(load.end_s, now_s)
            raise InputError(table, f"line {load.line}, column end_s", cause)
        if len(strains) < _MIN_FRAMES:
            why = faults.get(index, "frames are missing")
            cause = f"{load.finger} cannot be read in {recording.path} at that time: {why}"
            raise InputError(table, f"line {load.line}", cause)
        presses.append(_press(load, np.array(strains) - rests[index], table))
    return presses


def _rest_strain(before: np.ndarray) -> np.ndarray:
    """The drift left in the frames before a press; 0 if the finger was never clear in them.

    The tare follows drift only through seconds of stillness, which quick presses do not leave.
    Drift moves all the electrodes alike, whereas a contact makes a few stand out.
    """
    whole = len(before) // _REST_FRAMES * _REST_FRAMES
    blocks = np.median(
        before[len(before) - whole :].reshape(-1, _REST_FRAMES, SP_ELECTRODES), axis=1
    )
    peaks = blocks.max(axis=1) - np.median(blocks, axis=1)
    clear = peaks < min(peaks.min(initial=np.inf) + MIN_PRESS_STRAIN / 4, MIN_PRESS_STRAIN)
    return blocks[clear].mean(axis=0) if clear.any() else np.zeros(SP_ELECTRODES)


def _press(load: Load, strains: np.ndarray, table: Path) -> Press:
    strain = np.median(strains, axis=0)
    if load.force_n >= FIRM_N and strain.max() < MIN_PRESS_STRAIN:
        cause = (
            f"{load.finger} felt no press from {load.start_s:g} to {load.end_s:g} s; check the "
            "finger and the times, and that nothing touched it as the recording began"
        )
        raise InputError(table, f"line {load.line}", cause)
    size = max(float(np.linalg.norm(strain)), 1e-9)
    low, high = np.percentile(strains @ strain / size, (10, 90))
    return Press(load, strain, float(high - low) / max(size, 8 * MIN_PRESS_STRAIN))
