"""Fits the cup's five stiffness parameters to the poses in which payloads hung still.

No payload shows where the lip rests without a load, so that pose is fitted too, once for each
attachment. Deflections are nearly linear in the compliance, the stiffness's inverse. The intervals
are therefore drawn there, and a cup too stiff for its payloads to bend gets a lower bound only.
"""

from collections.abc import Sequence
from dataclasses import asdict, fields

import numpy as np
from pydantic import BaseModel
from scipy.optimize import least_squares

from slip_control.handling.identification import rotations
from slip_control.handling.identification.estimate import Estimate
from slip_control.handling.identification.suction.hangs import Hang, mean_rotation
from slip_control.mechanics.suction.stiffness import CupStiffness

NAMES = LATERAL, AXIAL, BENDING, TORSION, COUPLING = [one.name for one in fields(CupStiffness)]
COUPLED = (LATERAL, BENDING, COUPLING)

_USUAL = np.array([1e-3, 1e-3, 0.1, 0.1])
"""The deflections, m and rad, by which the search's start follows from the loads."""
_CENTRE_M = 0.01
_PRIOR = 5.0
"""A weak pull to that start, as a standard deviation of the logarithms, keeps the search finite."""
_FINEST = np.array([1e-5, 1e-4])
"""No pose is trusted to better than this, m and rad."""
_MODEL_ERROR = 0.025
"""No spring is exact at large tilts. This standard deviation is added to the data's own."""
_DRAWS = 20000
_WIDEST_RATIO = 2.0
_WIDEST_COUPLING = 0.25
"""As a share of the largest coupling that the other two allow."""
_MORE = "use heavier payloads, or more inclinations"


class RestPose(BaseModel):
    """One still pose beside the fitted model's. Deflections are from the fitted unloaded lip."""

    file: str
    inclination_deg: float
    measured: list[float]
    predicted: list[float]
    """Each the lip's position, m, and its rotation vector, rad."""
    error_mm: float
    error_deg: float


class StiffnessFit(BaseModel):
    """The five parameters. `best` holds the optimum of each, determined or not."""

    parameters: dict[str, Estimate]
    best: dict[str, float]
    poses: list[RestPose]


class _Poses:
    """All still poses, and how far a guess misses them.

    A guess holds the logarithms of the four stiffnesses about the centre of compliance, that
    centre's depth, and for each attachment a shift and a turn of the unloaded lip.
    """

    def __init__(self, hangs: Sequence[Hang]) -> None:
        counts = [len(hang.down) for hang in hangs]
        attachments = list(dict.fromkeys(hang.attachment for hang in hangs))
        self.group = np.repeat([attachments.index(hang.attachment) for hang in hangs], counts)
        self.weight_n = np.vstack([hang.weight_n for hang in hangs])
        self.centre_m = np.repeat([hang.centre_m for hang in hangs], counts, axis=0)
        self.lip_m = np.vstack([hang.lip_m for hang in hangs])
        self.rotation = np.vstack([hang.rotation for hang in hangs])
        members = [self.group == index for index in range(len(attachments))]
        self._mean_lip_m = np.array([self.lip_m[rows].mean(axis=0) for rows in members])
        self._mean_rotation = np.array([mean_rotation(self.rotation[rows]) for rows in members])
        force_n = np.linalg.norm(self.weight_n, axis=1).max()
        lever_m = max(np.linalg.norm(self.centre_m, axis=1).max(), _CENTRE_M)
        self.scale = force_n * np.array([1, 1, lever_m, lever_m]) / _USUAL
        self.size = 5 + 6 * len(attachments)

    def stiffness(self, guess: np.ndarray) -> CupStiffness:
        lateral, axial, bending, torsion = (self.scale * np.exp(guess[:4])).tolist()
        depth_m = float(guess[4]) * _CENTRE_M
        bending += lateral * depth_m**2
        return CupStiffness(lateral, axial, bending, torsion, lateral * depth_m)

    def compliance(self, guess: np.ndarray) -> np.ndarray:
        """At the lip, in the order of `NAMES`."""
        lateral, axial, bending, torsion = np.exp(-guess[:4]) / self.scale
        depth_m = guess[4] * _CENTRE_M
        lateral += bending * depth_m**2
        return np.array([lateral, axial, bending, torsion, bending * depth_m])

    def deflections(self, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Measured and predicted, shapes (n, 6), and the centres of mass in the lip's axes."""
        offsets = guess[5:].reshape(-1, 6)
        lip_m = self._mean_lip_m + _USUAL[0] * offsets[:, :3]
        turned = rotations.exp(_USUAL[2] * offsets[:, 3:])
        unloaded = rotations.product(turned, self._mean_rotation)[self.group]
        measured = np.hstack(
            [self.lip_m - lip_m[self.group], rotations.difference(self.rotation, unloaded)]
        )
        centre_m = rotations.rotate(unloaded, self.centre_m)
        predicted = self.stiffness(guess).rest_pose(self.weight_n, centre_m, measured)
        return measured, np.hstack(predicted), centre_m

    def misses(self, guess: np.ndarray) -> np.ndarray:
        """Shape (n, 2, 3): in position and in rotation. A pose with no equilibrium misses by 1."""
        measured, predicted, _ = self.deflections(guess)
        return np.nan_to_num(measured - predicted, nan=1.0).reshape(-1, 2, 3)


def fit_stiffness(hangs: Sequence[Hang]) -> StiffnessFit:
    """Least squares on the rest poses, with positions and angles weighted by their own scatter."""
    poses = _Poses(hangs)
    finest = np.maximum(np.max([hang.noise for hang in hangs], axis=0), _FINEST)
    freedom = 6 * len(poses.group) - poses.size
    guess = np.zeros(poses.size)
    scatter = np.array([3e-4, 3e-3])
    for _ in range(2):
        used = scatter[:, None]
        found = least_squares(
            lambda guess, used: np.r_[(poses.misses(guess) / used).ravel(), guess / _pull(guess)],
            guess,
            args=(used,),
            bounds=(-3 * _pull(guess), 3 * _pull(guess)),
            ftol=1e-4,
            max_nfev=30,
        )
        guess = found.x
        squares = (poses.misses(guess) ** 2).sum(axis=(0, 2))
        scatter = np.maximum(np.sqrt(squares / max(freedom / 2, 1)), finest)
    weights = np.tile(np.repeat(used[:, 0] / scatter, 3), len(poses.group))
    jacobian = weights[:, None] * found.jac[: len(weights)]
    draws = _draws(poses, guess, jacobian, weights * found.fun[: len(weights)], freedom)
    best = asdict(poses.stiffness(guess))
    measured, predicted, centre_m = poses.deflections(guess)
    estimates = _estimates(best, draws, poses.scale, _advice(poses, centre_m))
    files = [hang.name for hang in hangs for _ in hang.down]
    inclinations_deg = np.concatenate([hang.inclination_deg for hang in hangs])
    errors = np.linalg.norm(poses.misses(guess), axis=2)
    return StiffnessFit(
        parameters=estimates,
        best=best,
        poses=[
            RestPose(
                file=files[row],
                inclination_deg=round(inclinations_deg[row], 2),
                measured=measured[row].round(6).tolist(),
                predicted=np.nan_to_num(predicted[row]).round(6).tolist(),
                error_mm=round(1e3 * errors[row, 0], 3),
                error_deg=round(np.degrees(errors[row, 1]), 3),
            )
            for row in range(len(files))
        ],
    )


def _pull(guess: np.ndarray) -> np.ndarray:
    """The offsets are all but free."""
    return np.r_[np.full(5, _PRIOR), np.full(len(guess) - 5, 200.0)]


def _draws(
    poses: _Poses, guess: np.ndarray, jacobian: np.ndarray, misses: np.ndarray, freedom: int
) -> np.ndarray:
    """Compliances that the data allow, by Student's t about the linearised fit, shape (n, 5)."""
    unit = 1 / np.r_[poses.scale, np.sqrt(poses.scale[0] * poses.scale[2])]
    at_best = poses.compliance(guess) / unit
    nudged = [poses.compliance(guess[:5] + nudge) / unit for nudge in 1e-6 * np.eye(5)]
    linear = jacobian.copy()
    linear[:, :5] = jacobian[:, :5] @ np.linalg.inv((np.array(nudged) - at_best).T / 1e-6)
    linear *= freedom >= 3  # With fewer poses, their scatter is unknown.
    covariance = np.linalg.inv(linear.T @ linear + 1e-6 * np.eye(len(guess)))
    middle = at_best - (covariance @ linear.T @ misses)[:5]
    rng = np.random.default_rng(0)
    spread = rng.multivariate_normal(np.zeros(5), covariance[:5, :5], _DRAWS, check_valid="ignore")
    half = max(freedom / 2, 1)  # Positions and angles each have their own scatter.
    spread /= np.sqrt(rng.chisquare(half, (_DRAWS, 1)) / half)
    return unit * (middle + spread) * rng.lognormal(0, _MODEL_ERROR, (_DRAWS, 1))


def _estimates(
    best: dict[str, float], draws: np.ndarray, scale: np.ndarray, advice: dict[str, str]
) -> dict[str, Estimate]:
    lateral, axial, bending, torsion, coupling = draws.T
    determinant = lateral * bending - coupling**2
    definite = (determinant > 0) & (bending > 0)
    stiffnesses = {
        LATERAL: (bending / determinant, definite),
        AXIAL: (1 / axial, axial > 0),
        BENDING: (lateral / determinant, definite),
        TORSION: (1 / torsion, torsion > 0),
    }
    estimates = {}
    for (name, (values, possible)), usual in zip(stiffnesses.items(), scale, strict=True):
        # A compliance of zero or less stands for a cup that is stiffer than can be told.
        ordered = np.sort(np.where(possible, values, np.inf))
        low, high = ordered[[round(0.025 * _DRAWS), round(0.975 * _DRAWS)]]
        low = min(low, best[name])
        high = max(high, best[name])
        if high <= _WIDEST_RATIO * low:
            estimates[name] = Estimate(value=best[name], low=low, high=high)
            continue
        bounded = low > 0.02 * usual and possible.mean() > 0.025
        estimates[name] = Estimate(
            low=low if bounded else None,
            high=high if bounded and np.isfinite(high) else None,
            note=advice[name],
        )
    estimates[COUPLING] = Estimate(note=advice[COUPLING])
    if definite.mean() > 0.975:
        low, high = np.percentile((coupling / determinant)[definite], [2.5, 97.5])
        low = min(low, best[COUPLING])
        high = max(high, best[COUPLING])
        allowed = _WIDEST_COUPLING * np.sqrt(best[LATERAL] * best[BENDING])
        if high - low <= max(allowed, min(abs(low), abs(high))):
            estimates[COUPLING] = Estimate(value=best[COUPLING], low=low, high=high)
        else:
            estimates[COUPLING] = Estimate(low=low, high=high, note=advice[COUPLING])
    return estimates


def _advice(poses: _Poses, centre_m: np.ndarray) -> dict[str, str]:
    """The experiment that each parameter lacks, from how the loads vary within an attachment."""
    loads = np.hstack([poses.weight_n, np.cross(centre_m, poses.weight_n)])
    varied = np.max([np.ptp(loads[poses.group == one], axis=0) for one in set(poses.group)], axis=0)
    weight_n = np.linalg.norm(poses.weight_n, axis=1).max()
    if varied[:2].max() < 0.2 * weight_n:
        sideways = "incline the tool by 20 to 70 degrees, with the payload left on the cup"
    elif np.ptp(centre_m[:, 2]) < 0.3 * np.abs(centre_m[:, 2]).max():
        sideways = "add a payload whose centre of mass is much nearer to the lip, or much farther"
    else:
        sideways = _MORE
    axial = "hang one payload both straight down and inclined by 60 degrees or more"
    torsion = "hang a payload with its centre 20 mm or more off the axis, and incline it four ways"
    return dict.fromkeys(COUPLED, sideways) | {
        AXIAL: axial if varied[2] < 0.4 * weight_n else _MORE,
        TORSION: torsion if varied[5] < 0.01 * weight_n else _MORE,
    }
