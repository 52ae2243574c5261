"""What simulated taxels read under a force, with the errors of real ones."""

import math

import numpy as np

from slip_control.compiled import in_place
from slip_control.tactile.taxels.layout import TaxelLayout

_RECOVERY_S = 10.0
"""The time constant with which a taxel forgets its highest pressure."""


class Readout:
    """One drawn set of taxels.

        reading = rest + drift + per_newton × (M f + hysteresis × highest pressure) + noise

    The matrix M holds a taxel's gain errors, and the shear that it reads under pressure alone: by
    cross-talk, and by the splay of the cover. The drift is a random walk.

    Attributes:
        noise: The standard deviation of each channel, shape (channels,).
    """

    def __init__(
        self, layout: TaxelLayout, pads: int, period_s: float, rng: np.random.Generator
    ) -> None:
        model, shape = layout.simulation, (pads, layout.count, 3)
        mixing = np.eye(3) * rng.normal(1, model.gain_error, (*shape, 1))
        mixing[..., :2, 2] = rng.normal(0, model.cross_talk, (pads, layout.count, 2))
        mixing[..., :2, 2] += rng.normal(0, model.pad_cross_talk, (pads, 1, 2))
        mixing[..., :2, 2] += model.splay * layout.positions_m() / layout.pitches_m
        self._mixing = mixing * layout.scale[:, None]
        self._level = rng.normal(model.rest, model.rest_spread, shape)
        self._highest_n = np.zeros(shape[:2])
        samples = max((model.sample_rate_hz or 0.0) * period_s, 1.0)
        noise = np.divide(model.noise, math.sqrt(samples))
        self._spreads = np.array([noise, np.multiply(model.drift, math.sqrt(period_s))])
        self._memory = model.hysteresis, math.exp(-period_s / _RECOVERY_S)
        self._rng = rng
        self.noise = np.tile(noise[-layout.axes :], layout.count)

    def read(self, force_n: np.ndarray) -> np.ndarray:
        """The channels, shape (pads, channels), for forces of shape (pads, taxels, 3)."""
        draws = self._rng.standard_normal((2, *force_n.shape))
        values = np.empty((len(force_n), len(self.noise)))
        state = self._level, self._highest_n
        _read(force_n, self._mixing, self._spreads, *self._memory, *state, draws, values)
        return values


@in_place
def digitise(values: np.ndarray, step: float, low: float, high: float) -> None:
    """Round the values to multiples of `step`, unless that is 0, and clip them."""
    for index in range(values.size):
        value = np.rint(values.flat[index] / step) * step if step else values.flat[index]
        values.flat[index] = low if value < low else high if value > high else value


@in_place
def _read(
    force_n: np.ndarray,
    mixing: np.ndarray,
    spreads: np.ndarray,
    hysteresis: float,
    kept: float,
    level: np.ndarray,
    highest_n: np.ndarray,
    draws: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill `values` with the last one or three axes of each taxel."""
    axes = values.shape[1] // force_n.shape[1]
    for pad in range(force_n.shape[0]):
        for taxel in range(force_n.shape[1]):
            x_n, y_n, z_n = force_n[pad, taxel, 0], force_n[pad, taxel, 1], force_n[pad, taxel, 2]
            highest_n[pad, taxel] = max(kept * highest_n[pad, taxel], z_n)
            z_n += hysteresis * (highest_n[pad, taxel] - z_n)
            for axis in range(3):
                row = mixing[pad, taxel, axis]
                level[pad, taxel, axis] += spreads[1, axis] * draws[1, pad, taxel, axis]
                value = draws[0, pad, taxel, axis] * spreads[0, axis] + level[pad, taxel, axis]
                value += row[0] * x_n + row[1] * y_n + row[2] * z_n
                if axis >= 3 - axes:
                    values[pad, (taxel + 1) * axes + axis - 3] = value
