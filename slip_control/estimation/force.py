"""Each fingertip's normal force. Pdc stops rising near 2 N, so the electrodes have to tell."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.resources import resource
from slip_control.settings import Settings
from slip_control.stored import load_json
from slip_control.tactile.conditioning import Touch
from slip_control.tactile.frame import FINGERS, SP_ELECTRODES

CONTACT_N = 0.07
RELEASE_N = 0.04
OLDER_BIOTAC_PDC_PER_N = 80.0


class ForceModel(Settings):
    """Force is a rising curve of a weighted sum of the electrodes' strains."""

    format: str = "slip_control.force_model"
    version: int = 1
    source: str
    """What it was fitted to."""
    weights: list[float] = Field(min_length=SP_ELECTRODES, max_length=SP_ELECTRODES)
    sums: list[float] = Field(min_length=2)
    forces_n: list[float]

    @model_validator(mode="after")
    def _is_a_rising_curve(self) -> Self:
        if len(self.sums) != len(self.forces_n):
            raise ValueError("sums and forces_n must be equally long")
        if min(np.diff(self.sums)) <= 0 or min(np.diff(self.forces_n)) < 0:
            raise ValueError("sums and forces_n must rise")
        return self


@cache
def nominal_force_model() -> ForceModel:
    """The shipped model, fitted to the simulated sensor."""
    return load_json(resource("config", "models", "force.json"), ForceModel)


class ForceEstimator:
    """Attributes:
    force_n: Shape (5,); 0 for a finger that is not working or not tared.
    contact: Shape (5,), bool, with hysteresis.
    """

    def __init__(self) -> None:
        model = nominal_force_model()
        self._weights = np.array(model.weights)
        self._sums, self._forces = np.array(model.sums), np.array(model.forces_n)
        self.force_n = np.zeros(len(FINGERS))
        self.contact = np.zeros(len(FINGERS), dtype=bool)

    def update(self, touch: Touch, tared: np.ndarray) -> None:
        if touch.strain.shape[1] == SP_ELECTRODES:
            force = np.interp(touch.strain @ self._weights, self._sums, self._forces)
        else:  # We know no electrode layout for the older sensor; Pdc serves for light touch.
            force = np.maximum(touch.pressure, 0) / OLDER_BIOTAC_PDC_PER_N
        self.force_n = force * (touch.working & tared)
        self.contact = self.force_n > np.where(self.contact, RELEASE_N, CONTACT_N)
