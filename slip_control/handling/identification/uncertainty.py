"""How far each fitted value can be trusted, and whether the data determine it at all."""

import numpy as np

from slip_control.handling.identification.fit import Problem, refine, shifted_by
from slip_control.handling.identification.parameters import PARAMETERS, SLIDING, STATIC, Values

_REPEATS = 12
_STUDENT_T = 2.2
"""Student's t for 95 % and that many repeats."""
_FIRST_STEP = 0.001
_LOSS_TOLERANCE = 0.05
"""Losses this close, as a share, are alike however clean the data are: the model is not exact."""


def intervals(problem: Problem, best: Values, seed: int = 0) -> dict[str, tuple[float, float]]:
    """A 95 % confidence interval for each parameter: the union of two.

    One is a bootstrap: Student's t times the RMS shift of refits with fresh noise and random
    weights on the experiments. It grows with noise and with disagreement between repeats. The other
    is where the profile loss stays within the larger of 5 % and the bootstrap losses' standard
    deviation of its minimum, so it finds plateaus and valleys.
    """
    rng = np.random.default_rng(seed)
    found = {}
    for group in problem.groups():
        part = problem.restricted_to(*group)
        repeats = [
            Problem(
                [experiment.with_fresh_noise(rng) for experiment in part.experiments],
                part.loss,
                rng.exponential(size=len(part.experiments)).tolist(),
            )
            for _ in range(_REPEATS)
        ]
        losses = {
            name: [repeat.restricted_to(name).cost(best) for repeat in repeats] for name in group
        }
        refits = [refine(repeat, best, group, rounds=2) for repeat in repeats]
        for name in group:
            parameter = PARAMETERS[name]
            shifts = [
                parameter.to_unit(fit[name]) - parameter.to_unit(best[name]) for fit in refits
            ]
            spread = _STUDENT_T * float(np.sqrt(np.mean(np.square(shifts))))
            tolerance = max(
                float(np.std(losses[name])), _LOSS_TOLERANCE * part.restricted_to(name).cost(best)
            )
            extents = [_profile_extent(part, best, name, sign, tolerance) for sign in (-1, 1)]
            # On a plateau the refits only wander, which says nothing about its edge.
            below, above = np.maximum(extents, spread * (max(extents) < 1))
            found[name] = shifted_by(best, name, -below)[name], shifted_by(best, name, above)[name]
    return found


def is_determined(name: str, low: float, high: float) -> bool:
    """Whether the interval is narrow, and is not cut off by the range that was searched."""
    parameter = PARAMETERS[name]
    if not parameter.low:
        return high - low <= parameter.max_interval
    inside = low > 1.001 * parameter.low and high < 0.999 * parameter.high
    return inside and high / low <= parameter.max_interval


def _profile_extent(
    problem: Problem, best: Values, name: str, sign: int, tolerance: float
) -> float:
    """How far, as a share of its range, a parameter can go with the others making up for it."""
    ceiling = problem.cost(best) + tolerance + 1e-12
    others = [other for other in problem.names if other != name]

    def profile(start: Values, step: float) -> dict[str, float] | None:
        trial = {**start, name: shifted_by(best, name, sign * step)[name]}
        unordered = name in (STATIC, SLIDING) and trial.get(STATIC, np.inf) < trial[SLIDING]
        if unordered or problem.cost(trial) > ceiling:
            trial = refine(problem, trial, others, rounds=2)
        return trial if problem.cost(trial) <= ceiling else None

    values = dict(best)
    inside = 0.0
    step = _FIRST_STEP
    while (further := profile(values, step)) is not None:
        if step >= 1:
            return 1.0
        values = further
        inside = step
        step = 2 * step
    while step - inside > max(0.3 * _FIRST_STEP, min(0.3 * step, 0.01)) and inside:
        middle = (inside + step) / 2
        inside, step = (inside, middle) if profile(values, middle) is None else (middle, step)
    return step
