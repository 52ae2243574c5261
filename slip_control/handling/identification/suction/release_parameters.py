"""Fits the parameters of the release that the simulator uses, so that its falls match.

The search runs on the one-dimensional model. MuJoCo's cup has a lip with mass, and lets go a little
differently, so the search is repeated with MuJoCo's difference from that model taken into account.
"""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from slip_control.errors import InputError
from slip_control.handling.identification.estimate import Estimate
from slip_control.handling.identification.suction import bench
from slip_control.handling.identification.suction.falls import Falls
from slip_control.handling.identification.suction.hand_file import changed_cup
from slip_control.mechanics.suction.release import CupRelease, HeldCup
from slip_control.robot.adhesion_spec import Suction
from slip_control.robot.hand_spec import HandSpec

_STEP_S = 5e-4
_PRIOR = np.log(3)
"""What the falls do not tell stays near the hand's own value, within about this factor."""
_SMALLEST = 1e-4
_EVERY = 4
"""The smoothed drops are about independent at this many steps apart."""
_USUAL_M = 1e-3
"""The miss against which that pull is weighed."""
_FINEST_M = 3e-4
"""The simulator's time step alone moves a fall by about this much."""
_INDEPENDENT = 3
"""How many independent samples one mass's fall is worth."""
_NUDGE = 0.05
"""Of the finite differences: wider than the jumps which the time step makes."""
_WIDEST_RATIO = 2.0
_LIGHTER = "release lighter payloads, which the bellows and the air move more"
_MORE = "release more masses, light and heavy, several times each"
_ADVICE = {
    "blow_off_pa": "measure it with a gauge in the closed cup, and put it in the hand file",
    "rise_s": "log the pressure in the closed cup as it is blown off, and put it in the hand file",
    "stiffness_n_m": _LIGHTER,
    "damping_n_s_m": _LIGHTER,
    "air_speed_m_s": "divide the blown flow by the cup's area, and put it in the hand file",
}


class ReleaseParameters(NamedTuple):
    """The optimum, each value's interval, and the falls that it gives.

    Attributes:
        not_in_mujoco: Why those falls are the one-dimensional model's, if they are.
    """

    best: dict[str, float]
    estimates: dict[str, Estimate]
    drops_m: np.ndarray
    not_in_mujoco: str


class _Search:
    """A guess holds the logarithms of the values over the hand's own."""

    def __init__(self, falls: Falls, cup: Suction) -> None:
        own = asdict(CupRelease(**cup.release.model_dump()))
        self.names = list(own)
        self.own = np.maximum(list(own.values()), _SMALLEST)
        self._falls = falls
        self._held = HeldCup(cup.area_m2, cup.vacuum_pa, cup.stiffness.axial_n_m, cup.damping_n_s_m)

    def values(self, guess: np.ndarray) -> dict[str, float]:
        return dict(zip(self.names, (self.own * np.exp(guess)).tolist(), strict=True))

    def drops_m(self, guess: np.ndarray, step_s: float = _STEP_S) -> np.ndarray:
        release = CupRelease(**self.values(guess))
        time_s, masses_kg = self._falls.time_s, self._falls.masses_kg.tolist()
        return np.array([release.fall_m(time_s, mass, self._held, step_s) for mass in masses_kg])

    def refined(self, guess: np.ndarray, target_m: np.ndarray) -> np.ndarray:
        """The least squares near the guess."""

        def misses(guess: np.ndarray) -> np.ndarray:
            left_m = (self.drops_m(guess) - target_m)[:, ::-_EVERY]
            return np.r_[left_m.ravel() / _USUAL_M, guess / _PRIOR]

        def slopes(guess: np.ndarray) -> np.ndarray:
            nudged = [misses(guess + nudge) for nudge in _NUDGE * np.eye(len(guess))]
            return (nudged - misses(guess)).T / _NUDGE

        found = least_squares(misses, guess, slopes, (-10, 10), ftol=0.02, max_nfev=20)
        return np.asarray(found.x)

    def fine_slopes(self, guess: np.ndarray) -> np.ndarray:
        """Of the drops by the guess. The errors of coarser ones would pass for information."""
        changes_m = [
            self.drops_m(guess + nudge, _STEP_S / 2) - self.drops_m(guess - nudge, _STEP_S / 2)
            for nudge in _NUDGE * np.eye(len(guess))
        ]
        return np.column_stack([one[:, ::-_EVERY].ravel() for one in changes_m]) / (2 * _NUDGE)


def fit_parameters(falls: Falls, hand: HandSpec) -> ReleaseParameters:
    """The hand's cup gives the size, the vacuum and the held stiffness, and the start."""
    cup = hand.adhesion
    assert isinstance(cup, Suction)
    search = _Search(falls, cup)

    def in_mujoco(guess: np.ndarray) -> np.ndarray:
        fitted = changed_cup(cup, "release", search.values(guess))
        changed = hand.model_copy(update={"adhesion": fitted})
        return bench.drops_m(changed, falls.masses_kg.tolist(), falls.time_s)

    guess = np.zeros(len(search.names))
    moves_s = falls.time_s[np.argmax(falls.drop_m.mean(axis=0) > 1e-3)]
    guess[0] = np.log(max(0.7 * moves_s, _SMALLEST) / search.own[0])
    guess = search.refined(guess, falls.drop_m)
    drops_m = search.drops_m(guess)
    first = guess
    cause = ""
    try:
        guess = search.refined(guess, falls.drop_m - (in_mujoco(guess) - drops_m))
        drops_m = in_mujoco(guess)
    except InputError as error:
        drops_m = search.drops_m(guess)
        cause = str(error)
    best = search.values(guess)
    spread = _spread(search.fine_slopes(guess), (drops_m - falls.drop_m)[:, ::-_EVERY])
    # A value on which the two models disagree is uncertain by that much too.
    factors = np.exp(np.hypot(spread, guess - first))
    estimates = {
        name: Estimate(value=value, low=value / factor, high=value * factor)
        if factor**2 <= _WIDEST_RATIO
        else Estimate(note=_ADVICE.get(name, _MORE))
        for (name, value), factor in zip(best.items(), factors, strict=True)
    }
    return ReleaseParameters(best, estimates, drops_m, cause)


def _spread(slopes: np.ndarray, left_m: np.ndarray) -> np.ndarray:
    """Twice each guess's standard deviation. A miss lasts along a fall, so few samples count."""
    variance = max(np.mean(left_m**2), _FINEST_M**2) * left_m.shape[1] / _INDEPENDENT
    covariance = np.linalg.inv(slopes.T @ slopes / variance + np.eye(slopes.shape[1]) / _PRIOR**2)
    return np.asarray(2 * np.sqrt(np.diag(covariance)))
