"""Scores the learned force of a release on masses that it has not seen, beside two baselines."""

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize_scalar

from slip_control.handling.identification.estimate import Estimate
from slip_control.handling.identification.suction.falls import Falls
from slip_control.handling.identification.suction.force_model import ReleaseModel
from slip_control.handling.identification.suction.release_parameters import ReleaseParameters
from slip_control.sim.pour import GRAVITY

LEARNED, FREE_FALL, NEAREST = MODELS = ("learned force", "delayed free fall", "nearest mass")
LEAST_MASSES = 3
"""To leave one out."""


class LeftOut(BaseModel):
    """One mass's fall, predicted from the others. `error_mm` is each model's largest miss."""

    mass_kg: float
    repeats: int
    extrapolated: bool
    error_mm: dict[str, float]


class ReleaseFit(BaseModel):
    """The learned model with its scores, and the parameters of the physical one.

    Attributes:
        duration_s: From the command, over which the falls were compared.
        best: The physical model's optimum, determined or not.
        physical_error_mm: Its largest miss for each mass, all of which it was fitted to.
    """

    duration_s: float
    model: ReleaseModel | None
    left_out: list[LeftOut]
    parameters: dict[str, Estimate]
    best: dict[str, float]
    physical_error_mm: list[float]


def fit_release(falls: Falls, physical: ReleaseParameters) -> ReleaseFit:
    """Learn the force and score it, and set the physical model's fit beside it."""
    count = len(falls.masses_kg)
    misses_mm = 1e3 * np.abs(physical.drops_m - falls.drop_m).max(axis=1)
    return ReleaseFit(
        duration_s=round(falls.time_s[-1], 6),
        model=ReleaseModel.fitted(falls) if count > 1 else None,
        left_out=[_left_out(falls, index) for index in range(count) if count >= LEAST_MASSES],
        parameters=physical.estimates,
        best=physical.best,
        physical_error_mm=misses_mm.round(3).tolist(),
    )


def predictions(falls: Falls, mass_kg: float) -> dict[str, np.ndarray]:
    """The drop of another mass at the same times, by each of `MODELS`."""
    time_s = falls.time_s

    def free(delay_s: float) -> np.ndarray:
        return GRAVITY / 2 * np.maximum(time_s - delay_s, 0) ** 2

    delay = minimize_scalar(
        lambda delay_s: np.sum((free(delay_s) - falls.drop_m) ** 2),
        bounds=(-0.1, time_s[-1]),
        method="bounded",
    )
    return {
        LEARNED: ReleaseModel.fitted(falls).fall_m(time_s, mass_kg),
        FREE_FALL: free(delay.x),
        NEAREST: falls.drop_m[np.abs(np.log(falls.masses_kg / mass_kg)).argmin()],
    }


def _left_out(falls: Falls, index: int) -> LeftOut:
    others = falls.without(index)
    mass_kg = float(falls.masses_kg[index])
    return LeftOut(
        mass_kg=mass_kg,
        repeats=falls.repeats[index],
        extrapolated=ReleaseModel.fitted(others).extrapolates(mass_kg),
        error_mm={
            model: round(1e3 * np.abs(drop_m - falls.drop_m[index]).max(), 3)
            for model, drop_m in predictions(others, mass_kg).items()
        },
    )
