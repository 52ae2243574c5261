"""A `hang`: the poses in which a payload hung still under the inclined tool."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.errors import InputError
from slip_control.handling.identification import rotations
from slip_control.handling.identification.description import ExperimentEntry, TrackerSettings
from slip_control.handling.identification.pose_file import PoseTable
from slip_control.handling.identification.track import Track, noise_std
from slip_control.sim.pour import GRAVITY

_BLOCK_S = 0.25
"""A pose is still if it does not change over this long."""
_LEAST_ROWS = 3
_STILL = np.repeat([2e-4, np.radians(0.15)], 3)
"""What a still pose may vary by beyond its noise, m and rad."""
_LONGEST_CUP_M = 2.0
_TO_Z_DEG = {
    "z": (0, 0, 0),
    "-z": (180, 0, 0),
    "x": (0, -90, 0),
    "-x": (0, 90, 0),
    "y": (90, 0, 0),
    "-y": (-90, 0, 0),
}


@dataclass(frozen=True)
class Hang:
    """One recording's still poses, in the tool's axes turned so that the cup points along z.

    Attributes:
        attachment: Equal for the recordings in which the payload sat at one place on the lip.
        centre_m: From the middle of the lip to the centre of mass, in the payload's axes.
        down: The direction of gravity, shape (n, 3).
        lip_m: The middle of the lip, from the tool's tracked origin, shape (n, 3).
        rotation: The payload's, as quaternions, shape (n, 4).
        noise: What the tracker's noise leaves in one of these poses, m and rad.
    """

    name: str
    attachment: object
    mass_kg: float
    centre_m: np.ndarray
    down: np.ndarray
    lip_m: np.ndarray
    rotation: np.ndarray
    noise: tuple[float, float]

    @property
    def weight_n(self) -> np.ndarray:
        return self.mass_kg * GRAVITY * self.down

    @property
    def inclination_deg(self) -> np.ndarray:
        """Of the cup's axis from straight down."""
        return np.degrees(np.arccos(np.clip(self.down[:, 2], -1, 1)))


def read_hang(
    entry: ExperimentEntry,
    payload: PoseTable,
    rows: slice | np.ndarray,
    tool: PoseTable,
    tracker: TrackerSettings,
) -> Hang:
    """Find the still poses in `rows` of the payload's file. Raises `ValueError`."""
    held, carrier = _at_same_times(_track(payload)[rows], payload, tool)
    to_z = rotations.exp(np.radians(_TO_Z_DEG[tracker.cup_axis]))
    back = rotations.product(to_z, rotations.inverse(carrier.rotation))
    lip = held.position + rotations.rotate(held.rotation, np.array(entry.lip_m))
    relative = Track(
        held.time_s,
        rotations.rotate(back, lip - carrier.position),
        rotations.product(back, held.rotation),
    )
    if (apart_m := np.linalg.norm(relative.position, axis=1).min()) > _LONGEST_CUP_M:
        raise ValueError(f"it is {apart_m:.0f} m from the tool; set tracker.length_unit")
    down = rotations.rotate(back, -np.eye(3)["xyz".index(tracker.up)])
    if len(held) < 4 or held.period_s > _BLOCK_S:  # A table with a row for each pose.
        stills = list(np.arange(len(held))[:, None])
        noise = (0.0, 0.0)
    else:
        stills = _stills([carrier, relative])
        if not stills:
            raise ValueError("the payload is never still; keep each inclination for 1 s or more")
        root = np.sqrt(np.median([len(still) for still in stills]))
        noise = (relative.noise[0] / root, relative.noise[1] / root)
    downs = np.array([down[still].mean(axis=0) for still in stills])
    centre_m = np.subtract(entry.centre_m, entry.lip_m)
    return Hang(
        name=entry.file,
        attachment=entry.attachment or (entry.mass_kg, entry.centre_m, entry.lip_m),
        mass_kg=entry.mass_kg,
        centre_m=centre_m,
        down=downs / np.linalg.norm(downs, axis=1, keepdims=True),
        lip_m=np.array([relative.position[still].mean(axis=0) for still in stills]),
        rotation=np.array([mean_rotation(relative.rotation[still]) for still in stills]),
        noise=noise,
    )


def mean_rotation(quaternions: np.ndarray) -> np.ndarray:
    """Of quaternions with w first, shape (n, 4)."""
    return np.roll(Rotation.from_quat(np.roll(quaternions, -1, axis=1)).mean().as_quat(), 1)


def _track(table: PoseTable) -> Track:
    if table.time_s is None or table.position is None or table.rotation is None:
        cause = "needs the columns time_s, x_m, y_m, z_m, qw, qx, qy and qz for a hang"
        raise InputError(table.path, None, cause)
    return Track(table.time_s, table.position, table.rotation)


def _at_same_times(held: Track, payload: PoseTable, tool: PoseTable) -> tuple[Track, Track]:
    """The payload's rows at which the tool was seen too, and the tool's nearest rows."""
    carrier = _track(tool)
    time_s = held.time_s + payload.first_s - tool.first_s
    nearest = np.interp(time_s, carrier.time_s, np.arange(len(carrier))).round().astype(int)
    seen = np.abs(carrier.time_s[nearest] - time_s) <= min(carrier.period_s, _BLOCK_S)
    if seen.mean() < 0.5:
        cause = f"does not cover the times of {payload.path.name}; record both by one clock"
        raise InputError(tool.path, None, cause)
    near = carrier[nearest[seen]]
    return held[seen], Track(held.time_s[seen], near.position, near.rotation)


def _stills(tracks: Sequence[Track]) -> list[np.ndarray]:
    """The rows of each stretch in which none of the tracks moves by more than its noise."""
    first = tracks[0]
    poses = np.hstack([_coordinates(track) for track in tracks])
    noise = [noise_std(steps) for steps in np.diff(poses, axis=0).T]
    most = np.hypot(1.7 * np.array(noise), np.tile(_STILL, len(tracks)))
    width = max(round(_BLOCK_S / first.period_s), _LEAST_ROWS)
    runs: list[list[np.ndarray]] = [[]]
    for block in np.array_split(np.arange(len(first)), max(len(first) // width, 1)):
        if runs[-1] and (poses[np.r_[runs[-1][0], block]].std(axis=0) > most).any():
            runs.append([])
        if (poses[block].std(axis=0) <= most).all():
            runs[-1].append(block)
    # A lone block may be a swing's turning point, and the ends of a run border on motion.
    whole = sum(map(len, runs[0])) == len(first)
    return [
        np.concatenate(run if whole or len(run) < 3 else run[1:-1])
        for run in runs
        if len(run) > 1 or whole
    ]


def _coordinates(track: Track) -> np.ndarray:
    """Positions, and turns summed from row to row, so that no angle wraps. Shape (n, 6)."""
    turns = rotations.difference(track.rotation[1:], track.rotation[:-1])
    return np.hstack([track.position, np.pad(turns, ((1, 0), (0, 0))).cumsum(axis=0)])
