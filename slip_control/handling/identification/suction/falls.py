"""A `release`: how far a payload has dropped at each time since the command to let it go."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import savgol_filter

from slip_control.errors import InputError
from slip_control.handling.identification import rotations
from slip_control.handling.identification.description import ExperimentEntry, TrackerSettings
from slip_control.handling.identification.pose_file import PoseTable
from slip_control.handling.identification.track import noise_std

STEP_S = 0.0025
_WINDOW = 11
"""Steps of a cubic Savitzky-Golay filter: short enough to keep the bellows' push."""
_FOLLOWED_M = 0.1
"""The falls are compared until the slowest has dropped this far."""
_LEAST_M = 0.03
_REST_S = 0.2
_LONGEST_S = 2.0
_LONGEST_GAP_S = 0.035
_SAME_MASS = 1.02
_FASTEST_M_S = 30.0
_LANDED_M_S = 0.3


@dataclass(frozen=True)
class Release:
    """One recording. `drop_m` is at every `STEP_S` from the command, until the payload lands."""

    name: str
    mass_kg: float
    drop_m: np.ndarray


@dataclass(frozen=True)
class Falls:
    """The smoothed mean fall of each mass, lightest first. `drop_m` has a row a mass."""

    masses_kg: np.ndarray
    repeats: list[int]
    drop_m: np.ndarray

    @property
    def time_s(self) -> np.ndarray:
        return STEP_S * np.arange(self.drop_m.shape[1])

    @classmethod
    def of(cls, releases: Sequence[Release]) -> "Falls":
        groups: list[list[Release]] = []
        for release in sorted(releases, key=lambda one: one.mass_kg):
            if not groups or release.mass_kg > _SAME_MASS * groups[-1][0].mass_kg:
                groups.append([])
            groups[-1].append(release)
        steps = min(len(release.drop_m) for release in releases)
        means = [np.mean([one.drop_m[:steps] for one in group], axis=0) for group in groups]
        smooth = savgol_filter(np.pad(means, ((0, 0), (_WINDOW, 0))), _WINDOW, 3)[:, _WINDOW:]
        beyond = np.flatnonzero(smooth.min(axis=0) >= _FOLLOWED_M)
        return cls(
            masses_kg=np.array([np.mean([one.mass_kg for one in group]) for group in groups]),
            repeats=[len(group) for group in groups],
            drop_m=smooth[:, : beyond.min(initial=steps) + 1],
        )

    def without(self, index: int) -> "Falls":
        repeats = self.repeats[:index] + self.repeats[index + 1 :]
        return Falls(np.delete(self.masses_kg, index), repeats, np.delete(self.drop_m, index, 0))


def read_release(
    entry: ExperimentEntry, table: PoseTable, rows: slice | np.ndarray, tracker: TrackerSettings
) -> Release:
    """Raises `ValueError` unless the payload hangs still until the command, and then falls."""
    if table.time_s is None or table.position is None:
        raise InputError(table.path, None, "needs the columns time_s, x_m, y_m and z_m")
    position = table.position
    if table.rotation is not None:
        position = position + rotations.rotate(table.rotation, np.array(entry.centre_m))
    height_m = position[rows, "xyz".index(tracker.up)]
    time_s = table.time_s[rows] - entry.command_s
    if time_s[-1] < 2 * _WINDOW * STEP_S:
        lasts = f"the recording ends at {table.time_s[rows][-1]:g} s"
        raise ValueError(f"command_s counts from the file's first row, and {lasts}")
    if np.abs(np.diff(height_m) / np.diff(time_s)).max() > _FASTEST_M_S:
        raise ValueError(f"it moves at over {_FASTEST_M_S:g} m/s; check tracker.length_unit")
    before = height_m[(time_s <= 0) & (time_s > -_REST_S)]
    if len(before) < 5:
        raise ValueError("needs 5 rows or more of the payload at rest before command_s")
    if before.std() > 2 * noise_std(np.diff(height_m[time_s <= 0])) + 3e-4:
        raise ValueError("it is not at rest before command_s; check that time, and hold the tool")
    grid_s = np.arange(0, min(time_s[-1], _LONGEST_S), STEP_S)
    drop_m = np.interp(grid_s, time_s, before.mean() - height_m)
    drop_m = drop_m[: _landing(drop_m)]
    if len(drop_m) < _WINDOW or drop_m[-1] < _LEAST_M:
        cause = f"it must fall {1e3 * _LEAST_M:g} mm or more after command_s"
        raise ValueError(f"{cause}; check that time and tracker.up")
    followed_s = grid_s[np.flatnonzero(drop_m >= _FOLLOWED_M).min(initial=len(drop_m) - 1)]
    gaps_s = np.diff(time_s)[(time_s[1:] > 0) & (time_s[:-1] < followed_s)]
    if gaps_s.max() > _LONGEST_GAP_S:
        cause = f"it is unseen for {1e3 * gaps_s.max():.0f} ms of the release"
        raise ValueError(f"{cause}; track it at 100 Hz or more")
    return Release(entry.file, entry.mass_kg, drop_m)


def _landing(drop_m: np.ndarray) -> int:
    """The step before which the payload has hit nothing."""
    speed = savgol_filter(drop_m, _WINDOW, 2, deriv=1, delta=STEP_S)
    slowed = (np.maximum.accumulate(speed) - speed > _LANDED_M_S) & (drop_m > _LEAST_M)
    return int(speed[: slowed.argmax()].argmax()) if slowed.any() else len(drop_m)
