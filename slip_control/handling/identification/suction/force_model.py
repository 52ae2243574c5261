"""A cup's force on the part that it releases, learned from falls alone.

It is a locally weighted regression, and knows nothing of valves or bellows. The force per mass
follows from each measured acceleration. For a time and a mass, the samples near them are fitted by
a polynomial in the mass's logarithm, plus terms in the drop and the speed. Integrating that force
with gravity predicts a fall.
"""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from slip_control.handling.identification.suction.falls import STEP_S, Falls
from slip_control.sim.pour import GRAVITY

_DEGREE = 4
_REACH = 0.8
"""The weights' width in mass, as a share of the distance to the second nearest one."""
_RIDGE_CURVED = 1e-3
"""Without it, the polynomial would run away beyond the measured masses."""
_RIDGE_STATE = 0.03
"""The state nearly follows from the time and the mass, and its noise is in the force too."""
_AT_REST = 6
"""Steps before the command, so that the weights in time are even from the start."""
_STATE = (0.005, 0.1)
"""A drop, m, and a speed, m/s, that count as 1."""


class ReleaseModel(BaseModel):
    """The samples that the regression weighs: each mass's drop at every step from the command."""

    step_s: float = Field(STEP_S, gt=0)
    masses_kg: list[float] = Field(min_length=2)
    drops_m: list[list[float]]

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if len(self.drops_m) != len(self.masses_kg) or len(set(map(len, self.drops_m))) != 1:
            raise ValueError("drops_m must have a row for each mass, all of one length")
        return self

    @classmethod
    def fitted(cls, falls: Falls) -> "ReleaseModel":
        return cls(masses_kg=falls.masses_kg.tolist(), drops_m=falls.drop_m.round(6).tolist())

    def extrapolates(self, mass_kg: float) -> bool:
        """Whether that mass is outside those that were measured. Expect larger errors there."""
        return not min(self.masses_kg) <= mass_kg <= max(self.masses_kg)

    def fall_m(self, times_s: np.ndarray, mass_kg: float) -> np.ndarray:
        """The drop at each time since the command. After the measured times, the fall is free."""
        if not mass_kg > 0:
            raise ValueError("mass_kg must be above 0")
        drop_m = 0.0
        speed_m_s = 0.0
        drops_m = [drop_m]
        for constant, by_drop, by_speed in self._local_models(mass_kg).tolist():
            force_n_kg = constant + by_drop * drop_m + by_speed * speed_m_s
            speed_m_s += self.step_s * (GRAVITY + force_n_kg)
            drop_m += self.step_s * speed_m_s
            drops_m.append(drop_m)
        steps_s = self.step_s * (np.arange(len(drops_m)) - _AT_REST)
        free_s = np.maximum(times_s - steps_s[-1], 0)
        free_m = free_s * (speed_m_s + GRAVITY * (self.step_s + free_s) / 2)
        return np.interp(times_s, steps_s, drops_m) + free_m

    def _local_models(self, mass_kg: float) -> np.ndarray:
        """For each step, the force per mass as a constant and its slopes by drop and by speed."""
        drop = np.pad(self.drops_m, ((0, 0), (_AT_REST, 0)))
        speed = np.diff(drop, prepend=0) / self.step_s
        force = np.diff(speed) / self.step_s - GRAVITY
        apart = np.log(np.divide(self.masses_kg, mass_kg))
        width = _REACH * max(np.sort(np.abs(apart))[1], np.ptp(apart) / (len(apart) - 1))
        by_mass = np.exp(-0.5 * (apart / width) ** 2)
        by_mass /= by_mass.sum()
        degrees = np.arange(min(_DEGREE + 1, len(apart)))
        powers = (apart[:, None, None] / width) ** degrees * np.ones((*force.shape, 1))
        state = np.stack([drop[:, :-1], speed[:, :-1]], axis=-1) / _STATE
        inputs = np.concatenate([powers, state], axis=-1)
        steps = np.arange(force.shape[1])
        by_time = np.exp(-0.5 * (steps[:, None] - steps) ** 2.0)
        by_time /= by_time.sum(axis=1, keepdims=True)
        gram = np.tensordot(by_time, np.einsum("m,mti,mtj->tij", by_mass, inputs, inputs), 1)
        moments = by_time @ np.einsum("m,mti,mt->ti", by_mass, inputs, force)
        ridge = np.diag([*(_RIDGE_CURVED * (degrees > 1)), _RIDGE_STATE, _RIDGE_STATE])
        fitted = np.linalg.solve(gram + ridge, moments[..., None])[..., 0]
        return fitted[:, [0, -2, -1]] / [1, *_STATE]
