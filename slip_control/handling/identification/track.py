"""A tracked body's poses over time, and Savitzky-Golay smoothing of them on SO(3)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slip_control.handling.identification import rotations

MIN_WINDOW = 5


class States(NamedTuple):
    """Smoothed motion at some instants, in the track's axes. The leading axis is the instant."""

    position: np.ndarray
    rotation: np.ndarray
    velocity: np.ndarray
    spin: np.ndarray
    acceleration: np.ndarray

    def packed(self) -> np.ndarray:
        """Position, quaternion, velocity and spin, shape (n, 13)."""
        return np.hstack(self[:4])


@dataclass(frozen=True)
class Track:
    """A rigid body's poses over time.

    Attributes:
        time_s: Shape (n,), rising, not always evenly.
        position: Shape (n, 3), m.
        rotation: Shape (n, 4), quaternions with w first.
    """

    time_s: np.ndarray
    position: np.ndarray
    rotation: np.ndarray

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | np.ndarray) -> "Track":
        return Track(self.time_s[rows], self.position[rows], self.rotation[rows])

    @cached_property
    def period_s(self) -> float:
        return float(np.median(np.diff(self.time_s)))

    def half_window(self, window_s: float) -> int:
        """The samples on either side of the middle of a window of about that length."""
        return max(round(window_s / self.period_s / 2), MIN_WINDOW // 2)

    def smooth(self, middles: np.ndarray, half: int, degree: int = 2) -> States:
        """Fit polynomials to the `2 half + 1` samples around each of the rows `middles`.

        Rotations are fitted as rotation vectors from the window's middle one, so no angle wraps and
        no pose is singular; a window must turn by less than a full turn. The samples' own times are
        used, and at the track's ends the window moves inwards. `degree` is 2 or more.
        """
        width = min(2 * half + 1, len(self))
        rows = np.clip(middles - half, 0, len(self) - width)[:, None] + np.arange(width)
        since_s = self.time_s[rows] - self.time_s[middles, None]
        span_s = np.abs(since_s).max(axis=1)[:, None, None]
        powers = (since_s[..., None] / span_s) ** np.arange(degree + 1)
        turns = rotations.difference(self.rotation[rows], self.rotation[middles, None])
        values = np.concatenate([self.position[rows], turns], axis=-1)
        transposed = powers.transpose(0, 2, 1)
        fitted = np.linalg.solve(transposed @ powers, transposed @ values)
        fitted /= span_s ** np.arange(degree + 1)[:, None]
        turn = fitted[:, 0, 3:]
        rate = fitted[:, 1, 3:]
        # The exponential map's derivative, by its series: `turn` is only as large as the noise.
        once = np.cross(turn, rate)
        return States(
            position=fitted[:, 0, :3],
            rotation=rotations.product(rotations.exp(turn), self.rotation[middles]),
            velocity=fitted[:, 1, :3],
            spin=rate + once / 2 + np.cross(turn, once) / 6,
            acceleration=2 * fitted[:, 2, :3],
        )

    @cached_property
    def noise(self) -> tuple[float, float]:
        """The noise's standard deviation in one coordinate, m, and in one angle, rad."""
        turns = rotations.difference(self.rotation[1:], self.rotation[:-1])
        return noise_std(np.diff(self.position, axis=0)), noise_std(turns)

    def noisy(self, noise_m: float, noise_rad: float, rng: np.random.Generator) -> "Track":
        """A copy with white noise added."""
        shifts, turns = rng.standard_normal((2, len(self), 3))
        turned = rotations.product(rotations.exp(noise_rad * turns), self.rotation)
        return replace(self, position=self.position + noise_m * shifts, rotation=turned)


def noise_std(steps: np.ndarray) -> float:
    """The standard deviation of white noise on a smooth signal, from its first differences.

    It is 1.4826 median|third difference| / sqrt(20): a median, so that impacts do not sway it.
    """
    return float(np.median(np.abs(np.diff(steps, 2, axis=0))) * 1.4826 / np.sqrt(20))
