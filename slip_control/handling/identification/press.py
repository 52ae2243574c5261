"""A press: the wall gives way under a known force, as a spring in series with the probe."""

from typing import Self

import numpy as np

from slip_control.handling.identification.parameters import (
    WALL,
    Errors,
    Experiment,
    Loss,
    Trace,
    Values,
)
from slip_control.handling.identification.track import scatter

_TOUCHING = 0.1
"""Below this share of the peak force the contact is still forming."""
_LENGTH_M = 0.07


class Press(Experiment):
    """Args:
    travel_m: Into the object, from any zero, shape (n,).
    probe_m_n: How far the probe itself gives way per newton.
    """

    def __init__(
        self, name: str, travel_m: np.ndarray, force_n: np.ndarray, probe_m_n: float
    ) -> None:
        super().__init__(name, "press", (WALL,))
        self._travel_m, self._force_n, self._probe_m_n = travel_m, force_n, probe_m_n

    @classmethod
    def found_in(
        cls, name: str, places_m: np.ndarray, force_n: np.ndarray, probe_m_n: float
    ) -> Self:
        """The loading stroke of positions, shape (n, 1 or 3). Raises `ValueError`."""
        peak = int(np.abs(force_n).argmax())
        force_n = force_n * np.sign(force_n[peak])
        first = int(np.flatnonzero(force_n[:peak] < _TOUCHING * force_n[peak]).max(initial=-1)) + 1
        force_n, places_m = force_n[first : peak + 1], places_m[first : peak + 1]
        if len(force_n) < 8 or np.ptp(force_n) <= 6 * scatter(np.diff(force_n)):
            raise ValueError("the force must rise clear of its noise over 8 rows or more")
        towards = (force_n - force_n.mean()) @ (places_m - places_m.mean(axis=0))
        travel_m = places_m @ towards / max(float(np.linalg.norm(towards)), 1e-30)
        if np.ptp(travel_m) > 0.1:
            raise ValueError(f"the dent is {np.ptp(travel_m):.3g} m deep; is the unit right?")
        return cls(name, travel_m, force_n, probe_m_n)

    def repeated(self, rng: np.random.Generator) -> Self:
        left = self._travel_m - np.polyval(
            np.polyfit(self._force_n, self._travel_m, 1), self._force_n
        )
        travel_m = self._travel_m + left.std() * rng.standard_normal(len(left))
        return type(self)(self.name, travel_m, self._force_n, self._probe_m_n)

    def trace(self, values: Values) -> Trace:
        dent_m = self._dent_m(values)
        measured = 1e3 * (dent_m + self._missed_m(values))
        return Trace(
            "Force, N", "Travel, mm", self._force_n, measured, {"rigid model": 1e3 * dent_m}
        )

    def _errors(self, values: Values, loss: Loss, mujoco: bool) -> Errors:
        return Errors.mean_of(self._missed_m(values)[:, None] / _LENGTH_M)

    def _dent_m(self, values: Values) -> np.ndarray:
        return self._force_n * (1 / values[WALL] + self._probe_m_n)

    def _missed_m(self, values: Values) -> np.ndarray:
        missed = self._travel_m - self._dent_m(values)
        return missed - missed.mean()
