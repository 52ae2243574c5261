"""Fits a release twice: by the learned force, and by the physical model that the simulator uses."""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel
from scipy.optimize import least_squares, minimize_scalar

from slip_control.handling.identification.estimate import Estimate
from slip_control.handling.identification.suction.falls import Falls
from slip_control.handling.identification.suction.force_model import ReleaseModel
from slip_control.mechanics.suction.release import CupRelease, HeldCup
from slip_control.sim.pour import GRAVITY

LEARNED, FREE_FALL, NEAREST = MODELS = ("learned force", "delayed free fall", "nearest mass")
LEAST_MASSES = 3
"""To leave one out."""

_STEP_S = 1e-3
_PRIOR = np.log(3)
"""What the falls do not tell stays near the hand's own value, within about this factor."""
_SMALLEST = 1e-4
_EVERY = 4
"""The smoothed drops are about independent at this many steps apart."""
_FINEST_M = 1e-4
_WIDEST_RATIO = 2.0
_LIGHTER = "release lighter payloads, which the bellows and the air move more"
_MORE = "release more masses, light and heavy, several times each"
_ADVICE = {
    "blow_off_pa": "measure it with a gauge in the closed cup, and put it in the hand file",
    "stiffness_n_m": _LIGHTER,
    "damping_n_s_m": _LIGHTER,
    "air_speed_m_s": "divide the blown flow by the cup's area, and put it in the hand file",
}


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


def fit_release(falls: Falls, start: CupRelease, cup: HeldCup) -> ReleaseFit:
    """`start` is the hand's own release, and `cup` the state in which it holds."""
    count = len(falls.masses_kg)
    best, parameters = _physical(falls, start, cup)
    replays = [best.fall_m(falls.time_s, mass, cup, _STEP_S) for mass in falls.masses_kg.tolist()]
    return ReleaseFit(
        duration_s=round(falls.time_s[-1], 6),
        model=ReleaseModel.fitted(falls) if count > 1 else None,
        left_out=[_left_out(falls, index) for index in range(count) if count >= LEAST_MASSES],
        parameters=parameters,
        best=asdict(best),
        physical_error_mm=(1e3 * np.abs(replays - falls.drop_m).max(axis=1)).round(3).tolist(),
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


def _physical(
    falls: Falls, start: CupRelease, cup: HeldCup
) -> tuple[CupRelease, dict[str, Estimate]]:
    """Least squares on the drops, in the parameters' logarithms."""
    names = list(asdict(start))
    own = np.maximum(list(asdict(start).values()), _SMALLEST)
    time_s = falls.time_s[::-_EVERY]
    measured = falls.drop_m[:, ::-_EVERY]

    def release(guess: np.ndarray) -> CupRelease:
        return CupRelease(*(own * np.exp(guess)).tolist())

    def misses(guess: np.ndarray, scatter_m: float) -> np.ndarray:
        model = release(guess)
        drops = [model.fall_m(time_s, mass, cup, _STEP_S) for mass in falls.masses_kg.tolist()]
        return np.r_[(drops - measured).ravel() / scatter_m, guess / _PRIOR]

    def slopes(guess: np.ndarray, scatter_m: float) -> np.ndarray:
        """By differences that are wider than the jumps which the time step makes."""
        here = misses(guess, scatter_m)
        nudged = [misses(guess + nudge, scatter_m) for nudge in 0.01 * np.eye(len(guess))]
        return (nudged - here).T / 0.01

    guess = np.zeros(len(names))
    moves_s = falls.time_s[np.argmax(falls.drop_m.mean(axis=0) > 1e-3)]
    guess[0] = np.log(max(0.7 * moves_s, _SMALLEST) / own[0])
    scatter_m = 1e-3
    for _ in range(2):
        found = least_squares(
            misses,
            guess.clip(-6.9, 6.9),
            slopes,
            (-7, 7),
            args=(scatter_m,),
            ftol=1e-2,
            max_nfev=20,
        )
        guess = found.x
        used_m = scatter_m
        left = found.fun[: measured.size] * used_m
        scatter_m = max(np.sqrt(left @ left / max(left.size - len(names), 1)), _FINEST_M)
    jacobian = found.jac[: measured.size] * used_m / scatter_m
    covariance = np.linalg.inv(jacobian.T @ jacobian + np.eye(len(names)) / (3 * _PRIOR) ** 2)
    factors = np.exp(2 * np.sqrt(np.diag(covariance)))
    best = release(guess)
    estimates = {}
    for (name, value), factor in zip(asdict(best).items(), factors, strict=True):
        if factor**2 <= _WIDEST_RATIO:
            estimates[name] = Estimate(value=value, low=value / factor, high=value * factor)
        else:
            estimates[name] = Estimate(note=_ADVICE.get(name, _MORE))
    return best, estimates
