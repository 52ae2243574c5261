"""Fits one sensor's force model to a few presses with known loads.

There are 24 weights and perhaps six presses. So the weights and the curve both start from the
nominal model, and leave it only as far as the presses demand. Errors count relative to the load.
"""

import numpy as np

from slip_control.tactile.biotac.force import ForceModel, nominal_force_model

FEWEST_PRESSES = 3
EXTRAPOLATION = 0.85
"""Past the heaviest load, the sum is taken to grow by this power of what is expected. A sensor
that flattens a little out there is then still read as pressing harder than it does."""

_PRESS_ERROR = 0.03
_LOAD_ERROR_N = 0.02
"""A press is trusted to that share of its load, plus this much."""
_WEIGHT_SPREADS = (0.05, 0.15, 0.5, 1.5)
"""How far a weight may be from the nominal one. A wider spread must predict clearly better."""
_CLEARLY_BETTER = 0.7
_SLOPE_SPREAD, _BEND_SPREAD = 0.3, 0.08
"""How far the curve's slope may be from the nominal one, and change between knots, in log-log."""
_FLATTEST = 0.2
_ROUNDS = 3
_MOST_FOLDS = 20


def fit_sensor(
    strains: np.ndarray, forces_n: np.ndarray, source: str, extrapolation: float = EXTRAPOLATION
) -> ForceModel:
    """The model for presses with these strains, shape (n, 24), under these loads, shape (n,)."""
    nominal = nominal_force_model()
    prior = np.array(nominal.weights)
    expected = _nominal_sums(forces_n)
    # The nominal weights may cancel on a real skin, so the strains' size bounds the gain below.
    size = np.linalg.norm(strains, axis=1)
    floor = 0.1 * float(np.median(size / expected)) + 1e-6
    gain = max(float(np.median(strains @ prior / expected)), floor)
    strains = strains / gain
    error = _PRESS_ERROR + _LOAD_ERROR_N / forces_n

    # The curve gets the first say, since it needs the fewest presses.
    weights = prior
    for _ in range(_ROUNDS):
        knots_n, sums = _fit_curve(strains @ weights, forces_n, error)
        weights = _fit_weights(strains, np.interp(forces_n, knots_n, sums), error, prior)
    knots_n, sums = _extended(*_fit_curve(strains @ weights, forces_n, error), extrapolation)
    return ForceModel(
        source=source,
        weights=_significant(weights / gain),
        sums=_significant(sums),
        forces_n=_significant(knots_n),
    )


def estimate_n(model: ForceModel, strains: np.ndarray) -> np.ndarray:
    """The force, shape (n,), that the loop reads from strains of shape (n, 24)."""
    return np.interp(strains @ model.weights, model.sums, model.forces_n)


def cross_validate(strains: np.ndarray, forces_n: np.ndarray) -> np.ndarray:
    """Each press's force, shape (n,), as read by a model that was fitted without that press."""
    folds = np.argsort(np.argsort(forces_n, kind="stable")) % _MOST_FOLDS
    read_n = np.empty(len(forces_n))
    for fold in np.unique(folds):
        out = folds == fold
        # Without the deliberate overrating, which would pass for an error of the heaviest press.
        model = fit_sensor(strains[~out], forces_n[~out], "", extrapolation=1.0)
        read_n[out] = estimate_n(model, strains[out])
    return read_n


def _nominal_sums(forces_n: np.ndarray) -> np.ndarray:
    nominal = nominal_force_model()
    return np.interp(forces_n, nominal.forces_n, nominal.sums)


def _fit_weights(
    strains: np.ndarray, goals: np.ndarray, error: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Ridge regression towards `prior`, as tight as its leave-one-out error allows."""
    rows = strains / (goals * error)[:, None]
    misses = 1 / error - rows @ prior
    best, best_score = prior, np.inf
    for spread in _WEIGHT_SPREADS:
        solver = np.linalg.solve(rows.T @ rows + np.eye(len(prior)) / spread**2, rows.T)
        change = solver @ misses
        left_out = (misses - rows @ change) / (1 - np.einsum("pe,ep->p", rows, solver))
        # Errors within what a press is trusted to are no reason to go further.
        score = max(float(np.mean(np.abs(left_out))), 1.0)
        if score < _CLEARLY_BETTER * best_score:
            best, best_score = prior + change, score
    return best


def _fit_curve(
    sums: np.ndarray, forces_n: np.ndarray, error: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Forces and their sums across the loads' range: the nominal curve times a smooth factor."""
    low, high = np.log(forces_n.min()), np.log(forces_n.max())
    count = int(np.ceil((high - low) / 0.5)) + 1 if high - low > 0.05 else 1
    knots = np.linspace(high, low, count)[::-1]
    blend = np.column_stack([np.interp(np.log(forces_n), knots, one) for one in np.eye(count)])
    slopes = np.diff(np.eye(count), axis=0) / np.diff(knots)[:, None]
    rows = np.vstack(
        [blend / error[:, None], slopes / _SLOPE_SPREAD, np.diff(slopes, axis=0) / _BEND_SPREAD]
    )
    goals = np.zeros(len(rows))
    goals[: len(sums)] = np.log(np.maximum(sums / _nominal_sums(forces_n), 0.1)) / error
    levels = np.linalg.lstsq(rows, goals, rcond=None)[0] + np.log(_nominal_sums(np.exp(knots)))
    # Where it fails to rise, it is lowered, so that the force is overrated and not underrated.
    rise = _FLATTEST * knots
    levels = np.minimum.accumulate((levels - rise)[::-1])[::-1] + rise
    return np.exp(knots), np.exp(levels)


def _extended(
    knots_n: np.ndarray, sums: np.ndarray, extrapolation: float
) -> tuple[np.ndarray, np.ndarray]:
    """The curve from no force up to the nominal model's last knot."""
    beyond_n = np.array([n for n in nominal_force_model().forces_n if n > 1.001 * knots_n[-1]])
    expected = _nominal_sums(knots_n)
    power = 1.0
    if len(knots_n) > 1:
        power = min(np.log(sums[-1] / sums[-2]) / np.log(expected[-1] / expected[-2]), 1.0)
    beyond = sums[-1] * (_nominal_sums(beyond_n) / expected[-1]) ** (extrapolation * power)
    return np.concatenate(([0], knots_n, beyond_n)), np.concatenate(([0], sums, beyond))


def _significant(values: np.ndarray) -> list[float]:
    return [float(f"{value:.6g}") for value in values]
