"""How far each fitted value can be trusted, and whether the data determine it at all."""

import numpy as np

from slip_control.handling.identification.fit import Problem, moved, polished
from slip_control.handling.identification.parameters import PARAMETERS, SLIDING, STATIC, Values

_REPEATS = 12
_STUDENT = 2.2
"""Student's t for 95 % and that many repeats."""
_FIRST_STEP = 0.001
_ALIKE = 0.05
"""Losses this close, as a share, are alike however clean the data are: the model is not exact."""


def intervals(problem: Problem, best: Values, seed: int = 0) -> dict[str, tuple[float, float]]:
    """An interval for each parameter that is meant to hold the true value 19 times in 20.

    It spans two others. One is from refits with fresh noise and random weights on the experiments,
    so it grows with noise and with disagreement between repeats. The other is where the profile of
    the loss stays as low as that noise can tell, so it finds plateaus and valleys.
    """
    rng, found = np.random.default_rng(seed), {}
    for group in problem.groups():
        part = problem.about(*group)
        repeats = [
            Problem(
                [experiment.repeated(rng) for experiment in part.experiments],
                part.loss,
                rng.exponential(size=len(part.experiments)).tolist(),
            )
            for _ in range(_REPEATS)
        ]
        losses = {name: [repeat.about(name).cost(best) for repeat in repeats] for name in group}
        refits = [polished(repeat, best, group, rounds=2) for repeat in repeats]
        for name in group:
            parameter = PARAMETERS[name]
            shifts = [parameter.place(fit[name]) - parameter.place(best[name]) for fit in refits]
            spread = _STUDENT * float(np.sqrt(np.mean(np.square(shifts))))
            alike = max(float(np.std(losses[name])), _ALIKE * part.about(name).cost(best))
            reaches = [_reach(part, best, name, way, alike) for way in (-1, 1)]
            # On a plateau the refits only wander, which says nothing about its edge.
            below, above = np.maximum(reaches, spread * (max(reaches) < 1))
            found[name] = moved(best, name, -below)[name], moved(best, name, above)[name]
    return found


def is_determined(name: str, low: float, high: float) -> bool:
    """Whether the interval is narrow, and is not cut off by the range that was searched."""
    parameter = PARAMETERS[name]
    if not parameter.low:
        return high - low <= parameter.vague
    inside = low > 1.001 * parameter.low and high < 0.999 * parameter.high
    return inside and high / low <= parameter.vague


def _reach(problem: Problem, best: Values, name: str, way: int, alike: float) -> float:
    """How far, as a share of its range, a parameter can go with the others making up for it."""
    ceiling = problem.cost(best) + alike + 1e-12
    others = [other for other in problem.names if other != name]

    def profile(start: Values, step: float) -> dict[str, float] | None:
        trial = {**start, name: moved(best, name, way * step)[name]}
        unordered = name in (STATIC, SLIDING) and trial.get(STATIC, np.inf) < trial[SLIDING]
        if unordered or problem.cost(trial) > ceiling:
            trial = polished(problem, trial, others, rounds=2)
        return trial if problem.cost(trial) <= ceiling else None

    values, inside, step = dict(best), 0.0, _FIRST_STEP
    while (further := profile(values, step)) is not None:
        if step >= 1:
            return 1.0
        values, inside, step = further, step, 2 * step
    while step - inside > max(0.3 * _FIRST_STEP, min(0.3 * step, 0.01)) and inside:
        middle = (inside + step) / 2
        inside, step = (inside, middle) if profile(values, middle) is None else (middle, step)
    return step
