"""Each fingertip's normal force. Pdc stops rising near 2 N, so the electrodes have to tell."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.arrays import Bools, Floats, Floats2D, Floats3D
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.resources import resource
from slip_control.settings import Settings
from slip_control.stored import load_json
from slip_control.tactile.biotac.frame import ELECTRODE_COUNTS, SP_ELECTRODES

OLDER_BIOTAC_PDC_PER_N = 80.0
PDC_KNEE_N = 1.6
_BULGE = 0.06
"""Pressing alone lowers no electrode's impedance by more than this; shear lifts the skin off."""
_DOUBT_N = 3.0
"""The error of the force, for a unit of strain by which shear has lifted the skin."""


class ForceModel(Settings):
    """One sensor's calibration: force as a rising curve of a weighted sum of the strains."""

    format: str = "slip_control.force_model"
    version: int = 1
    source: str
    """What it was fitted to."""
    weights: list[float]
    sums: list[float] = Field(min_length=2)
    forces_n: list[float]

    @model_validator(mode="after")
    def _is_a_rising_curve(self) -> Self:
        if len(self.weights) not in ELECTRODE_COUNTS:
            raise ValueError("weights must be 24, or 19 for the older BioTac")
        if len(self.sums) != len(self.forces_n):
            raise ValueError("sums and forces_n must be equally long")
        if min(np.diff(self.sums)) <= 0 or min(np.diff(self.forces_n)) < 0:
            raise ValueError("sums and forces_n must rise")
        return self


def model_file(stem: str, electrodes: int) -> str:
    """The name of a shipped model for a BioTac with so many electrodes."""
    return f"{stem}.json" if electrodes == SP_ELECTRODES else f"{stem}_{electrodes}.json"


@cache
def nominal_force_model(electrodes: int = SP_ELECTRODES) -> ForceModel:
    """The shipped model, fitted to the simulated sensor."""
    return load_json(resource("config", "models", model_file("force", electrodes)), ForceModel)


@slotted
class ForceEstimator:
    """Each pad's normal force: F = curve(Σ weights × strains), with one `ForceModel` a pad.

    For frames with other electrodes than the models', F = Pdc / 80 counts a newton.

    Attributes:
        force_n: The last estimate, shape (pads,); 0 for a pad that is not working or not tared.
        doubt_n: How much of it may be shear; inf where it is Pdc's.
        pressure_n: The force by Pdc.
    """

    force_n: Floats
    doubt_n: Floats
    pressure_n: Floats
    _weights: Floats2D
    _curves: Floats3D

    def __init__(self, models: list[ForceModel]) -> None:
        self._weights = np.array([model.weights for model in models])
        knots = max(len(model.sums) for model in models)
        self._curves = np.array(
            [
                [np.pad(row, (0, knots - len(row)), "edge") for row in (model.sums, model.forces_n)]
                for model in models
            ],
            float,
        )
        self.force_n, self.doubt_n, self.pressure_n = np.zeros((3, len(models)))

    def estimate(
        self, strain: np.ndarray, pressure: np.ndarray, working: np.ndarray, tared: np.ndarray
    ) -> np.ndarray:
        """Take one frame, and give `force_n`."""
        self.step(strain, pressure, working, tared)
        return self.force_n

    @kernel
    def step(self, strain: Floats2D, pressure: Floats, working: Bools, tared: Bools) -> None:
        """Take one frame. `force_n` becomes a new array."""
        self.force_n = copied(self.force_n)
        force_n = self.force_n
        weights = self._weights
        fits = strain.shape[1] == weights.shape[1]
        for finger in range(len(strain)):
            self.doubt_n[finger] = _DOUBT_N * _lifted(strain[finger]) if fits else np.inf
            self.pressure_n[finger] = pressure[finger] / OLDER_BIOTAC_PDC_PER_N
            if not (working[finger] and tared[finger]):
                force_n[finger] = 0.0
            elif fits:
                force_n[finger] = _on_curve(strain[finger], weights[finger], self._curves[finger])
            else:
                force_n[finger] = max(pressure[finger], 0.0) / OLDER_BIOTAC_PDC_PER_N


@helper
def _lifted(strain: np.ndarray) -> float:
    """The norm of the strains by which shear has lifted one pad's skin."""
    squares = 0.0
    for electrode in range(len(strain)):
        squares += max(-strain[electrode] - _BULGE, 0.0) ** 2
    return squares**0.5


@helper
def _on_curve(strain: np.ndarray, weights: np.ndarray, curve: np.ndarray) -> float:
    sums, forces, total, knot = curve[0], curve[1], 0.0, 1
    for electrode in range(len(strain)):
        total += strain[electrode] * weights[electrode]
    total = min(max(total, sums[0]), sums[-1])
    while sums[knot] < total:
        knot += 1
    share = (total - sums[knot - 1]) / (sums[knot] - sums[knot - 1])
    return forces[knot - 1] + share * (forces[knot] - forces[knot - 1])
