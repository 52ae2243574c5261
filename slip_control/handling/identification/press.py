"""A press: the wall gives way under a known force, as a spring in series with the probe."""

from typing import Self

import numpy as np

from slip_control.handling.identification.parameters import (
    WALL,
    Experiment,
    Loss,
    Residuals,
    Trace,
    Values,
)
from slip_control.handling.identification.track import noise_std

_TOUCHING = 0.1
"""Below this share of the peak force the contact is still forming."""
_LENGTH_M = 0.07


class Press(Experiment):
    """A probe pressed into the wall: travel = force (1 / wall_stiffness + probe_m_n) + offset.

    Args:
        travel_m: Into the object, from any zero, shape (n,).
        probe_m_n: The probe's own compliance, m/N.
    """

    def __init__(
        self, name: str, travel_m: np.ndarray, force_n: np.ndarray, probe_m_n: float
    ) -> None:
        super().__init__(name, "press", (WALL,))
        self._travel_m = travel_m
        self._force_n = force_n
        self._probe_m_n = probe_m_n

    @classmethod
    def from_stroke(
        cls, name: str, positions_m: np.ndarray, force_n: np.ndarray, probe_m_n: float
    ) -> Self:
        """The loading stroke of positions, shape (n, 1 or 3). Raises `ValueError`."""
        peak = int(np.abs(force_n).argmax())
        force_n = force_n * np.sign(force_n[peak])
        first = int(np.flatnonzero(force_n[:peak] < _TOUCHING * force_n[peak]).max(initial=-1)) + 1
        force_n = force_n[first : peak + 1]
        positions_m = positions_m[first : peak + 1]
        if len(force_n) < 8 or np.ptp(force_n) <= 6 * noise_std(np.diff(force_n)):
            raise ValueError("the force must rise clear of its noise over 8 rows or more")
        direction = (force_n - force_n.mean()) @ (positions_m - positions_m.mean(axis=0))
        travel_m = positions_m @ direction / max(float(np.linalg.norm(direction)), 1e-30)
        if np.ptp(travel_m) > 0.1:
            raise ValueError(f"the dent is {np.ptp(travel_m):.3g} m deep; is the unit right?")
        return cls(name, travel_m, force_n, probe_m_n)

    def with_fresh_noise(self, rng: np.random.Generator) -> Self:
        residual = self._travel_m - np.polyval(
            np.polyfit(self._force_n, self._travel_m, 1), self._force_n
        )
        travel_m = self._travel_m + residual.std() * rng.standard_normal(len(residual))
        return type(self)(self.name, travel_m, self._force_n, self._probe_m_n)

    def trace(self, values: Values) -> Trace:
        deflection_m = self._deflection_m(values)
        measured = 1e3 * (deflection_m + self._residual_m(values))
        return Trace(
            x_label="Force, N",
            y_label="Travel, mm",
            x=self._force_n,
            measured=measured,
            predicted={"rigid model": 1e3 * deflection_m},
        )

    def _residuals(self, values: Values, loss: Loss, mujoco: bool) -> Residuals:
        return Residuals.mean_of(self._residual_m(values)[:, None] / _LENGTH_M)

    def _deflection_m(self, values: Values) -> np.ndarray:
        return self._force_n * (1 / values[WALL] + self._probe_m_n)

    def _residual_m(self, values: Values) -> np.ndarray:
        residual = self._travel_m - self._deflection_m(values)
        return residual - residual.mean()
