"""Minimises a loss over a set of experiments: a search of each whole range, then Gauss-Newton."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slip_control.handling.identification.parameters import (
    PARAMETERS,
    SLIDING,
    STATIC,
    Errors,
    Experiment,
    Loss,
    Values,
)

_PROBE = 0.002
"""The step of the finite differences, as a share of a range: wider than a time step's jumps."""
_SETTLED = 2e-4
_START = {SLIDING: 0.5, STATIC: 0.0}


@dataclass(frozen=True)
class Problem:
    """Attributes:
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

    def about(self, *names: str) -> "Problem":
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

    def errors(self, values: Values) -> Errors:
        parts = [one.errors(values, self.loss, mujoco=self.mujoco) for one in self.experiments]
        shares = [1.0] * len(parts) if self.weights is None else self.weights
        weights = [part.weights * share for part, share in zip(parts, shares, strict=True)]
        return Errors(np.vstack([part.rows for part in parts]), np.concatenate(weights))

    def cost(self, values: Values) -> float:
        return self.errors(values).loss


def moved(values: Values, name: str, by: float) -> dict[str, float]:
    """With one parameter moved by a share of its range, and kept within it."""
    parameter = PARAMETERS[name]
    place = min(max(parameter.place(values[name]) + by, 0.0), 1.0)
    return {**values, name: parameter.value(place)}


def best_fit(problem: Problem) -> dict[str, float]:
    """The values of `problem.names` with the least loss."""
    values = {name: PARAMETERS[name].value(_START.get(name, 0.5)) for name in problem.names}
    for group in problem.groups():
        part = problem.about(*group)
        for sweep in range(min(len(group), 2)):
            for name in group:
                telling = part.about(name).experiments
                if sweep == 0:  # Those that need the fewest values which are not yet known.
                    fewest = min(len(one.depends) for one in telling)
                    telling = [one for one in telling if len(one.depends) == fewest]
                values = _searched(Problem(telling, problem.loss), values, name)
            values = polished(part, values, group)
    return values


def polished(
    problem: Problem, start: Values, names: Sequence[str], rounds: int = 8
) -> dict[str, float]:
    """The nearest minimum over `names`. It is never worse than `start`."""
    values = _ordered(start, names)
    for _ in range(rounds if names else 0):
        errors = problem.errors(values)
        slopes = []
        for name in names:
            probe = _PROBE if PARAMETERS[name].place(values[name]) < 1 - _PROBE else -_PROBE
            slopes.append((problem.errors(moved(values, name, probe)).rows - errors.rows) / probe)
        step = _least_lengths(errors, np.stack(slopes, axis=-1))
        for share in (1, 0.4, 0.1):
            trial = values
            for name, by in zip(names, share * step, strict=True):
                trial = moved(trial, name, by)
            if problem.cost(trial := _ordered(trial, names)) < errors.loss:
                values = trial
                break
        else:
            break
        if np.abs(share * step).max() < _SETTLED:
            break
    return values


def _ordered(values: Values, names: Sequence[str]) -> dict[str, float]:
    """Static friction is never below sliding friction."""
    if STATIC in values and values[STATIC] < values[SLIDING]:
        return {
            **values,
            **({STATIC: values[SLIDING]} if STATIC in names else {SLIDING: values[STATIC]}),
        }
    return dict(values)


def _searched(problem: Problem, values: Values, name: str) -> dict[str, float]:
    """A grid over the range, twice refined. Of equal losses the lowest value is followed, as a
    narrow valley lies just below the plateau on which the sample is predicted never to slide."""
    parameter, best = PARAMETERS[name], dict(values)
    low, high = 0.0, 1.0
    for count in (17, 9, 9):
        places = np.linspace(low, high, count)
        trials = [{**values, name: parameter.value(place)} for place in places]
        costs = np.array([problem.cost(trial) for trial in trials])
        at = int(np.argmax(costs <= costs.min() * 1.001))
        low, high = places[max(at - 1, 0)], places[min(at + 1, count - 1)]
        best = trials[at] if costs[at] < problem.cost(best) else best
    return best


def _least_lengths(errors: Errors, slopes: np.ndarray) -> np.ndarray:
    """The step that minimises the linearised loss, by reweighted least squares."""
    squares = np.einsum("mij,mik->mjk", slopes, slopes)
    pulls = np.einsum("mij,mi->mj", slopes, errors.rows)
    step = np.zeros(slopes.shape[-1])
    for _ in range(15):
        lengths = np.linalg.norm(errors.rows + slopes @ step, axis=1)
        weights = errors.weights / np.maximum(lengths, 1e-6)
        # A little damping keeps a parameter that nothing determines where it is.
        curvature = np.tensordot(weights, squares, 1) + (errors.loss + 1e-9) * np.eye(len(step))
        step = -np.linalg.solve(curvature, weights @ pulls)
    return step * min(1.0, 0.1 / max(np.abs(step).max(), 1e-12))
