"""Minimises a loss over a set of experiments: a search of each whole range, then Gauss-Newton."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slip_control.handling.identification.parameters import (
    PARAMETERS,
    SLIDING,
    STATIC,
    Experiment,
    Loss,
    Residuals,
    Values,
)

_DIFFERENCE_STEP = 0.002
"""The step of the finite differences, as a share of a range: wider than a time step's jumps."""
_TOLERANCE = 2e-4
_START = {SLIDING: 0.5, STATIC: 0.0}


@dataclass(frozen=True)
class Problem:
    """A parameter identification problem: minimise sum_e weight_e loss_e(values).

    Attributes:
        weights: Of each experiment; all 1 by default.
        mujoco: Predict slides and tilts with MuJoCo.
    """

    experiments: Sequence[Experiment]
    loss: Loss
    weights: Sequence[float] | None = None
    mujoco: bool = False

    @property
    def names(self) -> list[str]:
        """The parameters on which any experiment depends."""
        used = {name for experiment in self.experiments for name in experiment.depends}
        return [name for name in PARAMETERS if name in used]

    def restricted_to(self, *names: str) -> "Problem":
        """Only the experiments that depend on any of these parameters."""
        chosen = [one for one in self.experiments if set(names) & set(one.depends)]
        return Problem(chosen, self.loss, None, self.mujoco)

    def groups(self) -> list[list[str]]:
        """The parameters, parted so that no experiment depends on two parts."""
        groups: list[set[str]] = []
        for experiment in self.experiments:
            joined = set(experiment.depends)
            apart = [group for group in groups if not group & joined]
            groups = [*apart, joined.union(*(group for group in groups if group & joined))]
        return [[name for name in PARAMETERS if name in group] for group in groups]

    def residuals(self, values: Values) -> Residuals:
        parts = [one.residuals(values, self.loss, mujoco=self.mujoco) for one in self.experiments]
        shares = [1.0] * len(parts) if self.weights is None else self.weights
        weights = [part.weights * share for part, share in zip(parts, shares, strict=True)]
        return Residuals(np.vstack([part.rows for part in parts]), np.concatenate(weights))

    def cost(self, values: Values) -> float:
        return self.residuals(values).loss


def shifted_by(values: Values, name: str, by: float) -> dict[str, float]:
    """With one parameter moved by a share of its range, and kept within it."""
    parameter = PARAMETERS[name]
    unit = min(max(parameter.to_unit(values[name]) + by, 0.0), 1.0)
    return {**values, name: parameter.from_unit(unit)}


def best_fit(problem: Problem) -> dict[str, float]:
    """The values of `problem.names` with the least loss."""
    values = {name: PARAMETERS[name].from_unit(_START.get(name, 0.5)) for name in problem.names}
    for group in problem.groups():
        part = problem.restricted_to(*group)
        for sweep in range(min(len(group), 2)):
            for name in group:
                informative = part.restricted_to(name).experiments
                if sweep == 0:  # Those that need the fewest values which are not yet known.
                    fewest = min(len(one.depends) for one in informative)
                    informative = [one for one in informative if len(one.depends) == fewest]
                values = _grid_search(Problem(informative, problem.loss), values, name)
            values = refine(part, values, group)
    return values


def refine(
    problem: Problem, start: Values, names: Sequence[str], rounds: int = 8
) -> dict[str, float]:
    """Gauss-Newton with backtracking over `names`. It is never worse than `start`."""
    values = _with_static_above_sliding(start, names)
    for _ in range(rounds if names else 0):
        residuals = problem.residuals(values)
        jacobian = []
        for name in names:
            fits_above = PARAMETERS[name].to_unit(values[name]) < 1 - _DIFFERENCE_STEP
            delta = _DIFFERENCE_STEP if fits_above else -_DIFFERENCE_STEP
            perturbed = problem.residuals(shifted_by(values, name, delta))
            jacobian.append((perturbed.rows - residuals.rows) / delta)
        step = _irls_step(residuals, np.stack(jacobian, axis=-1))
        for fraction in (1, 0.4, 0.1):
            trial = values
            for name, by in zip(names, fraction * step, strict=True):
                trial = shifted_by(trial, name, by)
            if problem.cost(trial := _with_static_above_sliding(trial, names)) < residuals.loss:
                values = trial
                break
        else:
            break
        if np.abs(fraction * step).max() < _TOLERANCE:
            break
    return values


def _with_static_above_sliding(values: Values, names: Sequence[str]) -> dict[str, float]:
    """Static friction is never below sliding friction."""
    if STATIC in values and values[STATIC] < values[SLIDING]:
        return {
            **values,
            **({STATIC: values[SLIDING]} if STATIC in names else {SLIDING: values[STATIC]}),
        }
    return dict(values)


def _grid_search(problem: Problem, values: Values, name: str) -> dict[str, float]:
    """A grid over the range, twice refined. Of equal losses the lowest value is followed, as a
    narrow valley lies just below the plateau on which the sample is predicted never to slide."""
    parameter = PARAMETERS[name]
    best = dict(values)
    low, high = 0.0, 1.0
    for count in (17, 9, 9):
        grid = np.linspace(low, high, count)
        trials = [{**values, name: parameter.from_unit(unit)} for unit in grid]
        costs = np.array([problem.cost(trial) for trial in trials])
        at = int(np.argmax(costs <= costs.min() * 1.001))
        low, high = grid[max(at - 1, 0)], grid[min(at + 1, count - 1)]
        best = trials[at] if costs[at] < problem.cost(best) else best
    return best


def _irls_step(residuals: Residuals, jacobian: np.ndarray) -> np.ndarray:
    """The step that minimises the linearised loss, by iteratively reweighted least squares.

    The loss is sum_i w_i |r_i + J_i step|, for residuals r (m, 6) and the Jacobian J (m, 6, k).
    The step, shape (k,), is in shares of each range, and is scaled down to at most 0.1.
    """
    hessians = np.einsum("mij,mik->mjk", jacobian, jacobian)
    gradients = np.einsum("mij,mi->mj", jacobian, residuals.rows)
    step = np.zeros(jacobian.shape[-1])
    for _ in range(15):
        norms = np.linalg.norm(residuals.rows + jacobian @ step, axis=1)
        weights = residuals.weights / np.maximum(norms, 1e-6)
        # A little damping keeps a parameter that nothing determines where it is.
        curvature = np.tensordot(weights, hessians, 1) + (residuals.loss + 1e-9) * np.eye(len(step))
        step = -np.linalg.solve(curvature, weights @ gradients)
    return step * min(1.0, 0.1 / max(np.abs(step).max(), 1e-12))
