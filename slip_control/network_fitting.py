"""Fits a `Network` with scikit-learn, which only these functions need."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from slip_control.network import Network

_DECIMALS = 4
"""Weights are rounded to keep the files small."""
_SCHEDULE = (0.01, 0.5), (0.003, 0.3), (0.0005, 0.2)
"""Each learning rate of `fit_network`, and its share of the epochs."""


class NetworkTrainer:
    """Trains one hidden layer on standardised inputs with Adam. Each `fit` goes on from the last.

    Args:
        used: Shape (inputs,), bool: the inputs that it may read.
        decay: The weight of the L2 penalty.
        patience: Epochs without a lower loss after which a `fit` stops.
        least_spread: An input that varies less than this is not amplified further.
    """

    def __init__(
        self,
        units: int,
        used: np.ndarray,
        decay: float,
        seed: int,
        *,
        batch_size: int = 300,
        patience: int = 10,
        least_spread: float = 0.05,
    ) -> None:
        self._used = used
        self._least_spread = least_spread
        self._options = {
            "hidden_layer_sizes": (units,),
            "alpha": decay,
            "batch_size": batch_size,
            "n_iter_no_change": patience,
            "random_state": seed,
        }
        self._estimator: Any = None

    def fit(
        self, inputs: np.ndarray, targets: np.ndarray, rate: float = 0.004, epochs: int = 8
    ) -> Network:
        """Fit to inputs of shape (n, inputs), at the learning rate `rate`.

        Targets of type float, shape (n, outputs), are fitted by least squares. Any others, shape
        (n,), are classes. Two classes give one output: the log odds of the second.
        """
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        regression = np.issubdtype(targets.dtype, np.floating)
        if self._estimator is None:
            kind = MLPRegressor if regression else MLPClassifier
            self._estimator = kind(warm_start=True, **self._options)
            self._centre, self._gain = _standardisation(inputs, self._used, self._least_spread)
        self._estimator.set_params(learning_rate_init=rate, max_iter=epochs)
        scaled = ((inputs - self._centre) * self._gain).astype(np.float32)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._estimator.fit(scaled, targets.astype(np.float32) if regression else targets)
        hidden, output = self._estimator.coefs_
        hidden_bias, bias = self._estimator.intercepts_
        hidden = hidden * self._gain[:, None]
        return _rounded(
            hidden=hidden,
            hidden_bias=hidden_bias - self._centre @ hidden,
            output=output,
            direct=np.zeros((len(hidden), len(bias))),
            bias=bias,
        )


def fit_network(
    inputs: np.ndarray, targets: np.ndarray, units: int, epochs: int, decay: float
) -> Network:
    """Train on one fixed table, at a falling learning rate. See `NetworkTrainer.fit`."""
    used = np.ones(inputs.shape[1], dtype=bool)
    trainer = NetworkTrainer(
        units, used, decay, seed=0, batch_size=512, patience=epochs, least_spread=1e-5
    )
    for rate, share in _SCHEDULE:
        network = trainer.fit(inputs, targets, rate, math.ceil(share * epochs))
    return network


def fit_discriminant(inputs: np.ndarray, classes: np.ndarray, used: np.ndarray) -> Network:
    """Linear discriminant analysis, as a network with only the skip connection."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    centre, gain = _standardisation(inputs, used, least_spread=0.05)
    estimator = LinearDiscriminantAnalysis("lsqr", shrinkage=0.02)
    fitted = estimator.fit(((inputs - centre) * gain).astype(float), classes)
    direct = fitted.coef_.T * gain[:, None]
    return _rounded(
        hidden=np.zeros((len(direct), 0)),
        hidden_bias=np.zeros(0),
        output=np.zeros((0, direct.shape[1])),
        direct=direct,
        bias=fitted.intercept_ - centre @ direct,
    )


def ensemble(networks: Sequence[Network], weights: Sequence[np.ndarray]) -> Network:
    """One network that computes `sum(networks[i](x) @ weights[i])`."""
    pairs = list(zip(networks, weights, strict=True))
    return _rounded(
        hidden=np.hstack([np.array(one.hidden) for one in networks]),
        hidden_bias=np.concatenate([one.hidden_bias for one in networks]),
        output=np.vstack([np.reshape(one.output, (-1, len(mix))) @ mix for one, mix in pairs]),
        direct=sum(np.array(one.direct) @ mix for one, mix in pairs),
        bias=sum(np.array(one.bias) @ mix for one, mix in pairs),
    )


def _standardisation(
    inputs: np.ndarray, used: np.ndarray, least_spread: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each input's centre and gain. One that never varied in training has a gain of 0."""
    spread = inputs.std(axis=0, dtype=float)
    gain = (used & (spread > 1e-5)) / np.maximum(spread, least_spread)
    return inputs.mean(axis=0, dtype=float).astype(np.float32), gain.astype(np.float32)


def _rounded(**parts: Any) -> Network:
    # Adding 0 turns -0.0 into 0.0.
    rounded = {name: np.asarray(part, float).round(_DECIMALS) + 0.0 for name, part in parts.items()}
    return Network(**{name: part.tolist() for name, part in rounded.items()})
