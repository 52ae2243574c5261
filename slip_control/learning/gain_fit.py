"""Fits the normal gain of any sensor but a BioTac to known loads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.learning.presses import EDGE, FIRM_N, TARE_S
from slip_control.learning.reported_forces import ReportedForces
from slip_control.recordings.biotac.loads import Load
from slip_control.recordings.series_times import milliseconds_hint

_FEWEST_FRAMES = 3
_FELT = 5.0
"""A firm press stands out by so many standard deviations of the untouched pad."""
_LEAST_SHARE = 0.05
"""It also reads this share of what the others would have it read, which hysteresis does not."""
_CLEAR_S, _REST_S = 0.3, 3.0


class GainPress(NamedTuple):
    """A known load, the median force that the pad reported, and by what share that varied."""

    load: Load
    reported_n: float
    variation: float


def measure_gain_presses(
    reported: ReportedForces, pad: int, loads: list[Load], path: Path, table: Path
) -> list[GainPress]:
    """One pad's presses, each against its last reading without a load. Errors name `table`."""
    time_s, force_n = reported.time_s, reported.force_n[:, pad, 2]
    working = reported.working[:, pad]
    free = working.copy()
    for load in loads:
        free &= (time_s < load.start_s - _CLEAR_S) | (time_s > load.end_s + _CLEAR_S)
    noise_n = float(force_n[time_s < TARE_S].std())
    presses = []
    for load in loads:
        where, edge_s = f"line {load.line}", EDGE * (load.end_s - load.start_s)
        if load.start_s < TARE_S:
            cause = f"the pads must be untouched for the first {TARE_S:g} s, to take the tare"
            raise InputError(table, f"{where}, column start_s", cause)
        if load.end_s - edge_s > time_s[-1]:
            cause = f"is {load.end_s:g}, but {path} ends at {time_s[-1]:.1f} s"
            cause += milliseconds_hint(load.end_s, time_s[-1])
            raise InputError(table, f"{where}, column end_s", cause)
        during = working & (time_s >= load.start_s + edge_s) & (time_s <= load.end_s - edge_s)
        if during.sum() < _FEWEST_FRAMES:
            cause = "its values are missing, frozen or out of range"
            raise InputError(table, where, f"{load.finger} cannot be read in {path} then: {cause}")
        before = free & (time_s < load.start_s) & (time_s > load.start_s - _REST_S)
        rest_n = float(np.quantile(force_n[before], 0.25)) if before.any() else 0.0
        low_n, middle_n, high_n = np.percentile(force_n[during], (10, 50, 90))
        # Between stacked weights the pad is not free, though no row speaks of that time.
        pressed_n = middle_n - (rest_n if abs(rest_n) < 0.1 * middle_n else 0.0)
        variation = (high_n - low_n) / max(pressed_n, 4 * _FELT * noise_n, 1e-9)
        presses.append(GainPress(load, float(pressed_n), float(variation)))
    usual = float(np.median([press.reported_n / press.load.force_n for press in presses]))
    for load, pressed_n, _ in presses:
        least_n = max(_FELT * noise_n, _LEAST_SHARE * usual * load.force_n)
        if load.force_n >= FIRM_N and pressed_n <= least_n:
            cause = (
                f"{load.finger} felt no press from {load.start_s:g} to {load.end_s:g} s; check the "
                "pad, the times, its sign, and that nothing touched it as the recording began"
            )
            raise InputError(table, f"line {load.line}", cause)
    return presses


def fit_gain(reported_n: np.ndarray, loads_n: np.ndarray) -> float:
    """What the pad reports of a newton: the median over the firm presses."""
    firm = loads_n >= min(FIRM_N, loads_n.max())
    return float(np.median(reported_n[firm] / loads_n[firm]))


def cross_validate_gain(reported_n: np.ndarray, loads_n: np.ndarray) -> np.ndarray:
    """Each press, as read with the gain of the others."""
    others = [(np.delete(reported_n, one), np.delete(loads_n, one)) for one in range(len(loads_n))]
    return reported_n / np.maximum([fit_gain(*pair) for pair in others], 1e-9)
