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

    def __init__(self, models: list[ForceModel] | None = None) -> None:
        models = models or [nominal_force_model()] * len(FINGERS)
        self._weights = np.array([model.weights for model in models])
        # The five curves are laid end to end, so that one lookup serves them all.
        self._ends = np.array([(model.sums[0], model.sums[-1]) for model in models]).T
        self._shifts = np.arange(len(FINGERS)) * (np.ptp(self._ends) + 1)
        curves = zip(models, self._shifts, strict=True)
        self._sums = np.concatenate([np.add(model.sums, shift) for model, shift in curves])
        self._forces = np.concatenate([model.forces_n for model in models])
        self.force_n = np.zeros(len(FINGERS))
        self._lasting_n = np.zeros(len(FINGERS))
        self.contact = np.zeros(len(FINGERS), dtype=bool)

    def update(self, touch: Touch, tared: np.ndarray) -> None:
        if touch.strain.shape[1] == SP_ELECTRODES:
            sums = np.einsum("fe,fe->f", touch.strain, self._weights)
            sums = np.minimum(np.maximum(sums, self._ends[0]), self._ends[1])
            force = np.interp(sums + self._shifts, self._sums, self._forces)
        else:  # We know no electrode layout for the older sensor; Pdc serves for light touch.
            force = np.maximum(touch.pressure, 0) / OLDER_BIOTAC_PDC_PER_N
        self.force_n = force * (touch.working & tared)
        # Noise alone passes CONTACT_N for a frame or two, so a light touch has to last.
        self._lasting_n += 0.3 * (self.force_n - self._lasting_n)
        begins = np.maximum(self._lasting_n, self.force_n / 2) > CONTACT_N
        self.contact = (self.contact | begins) & (self.force_n > RELEASE_N)
