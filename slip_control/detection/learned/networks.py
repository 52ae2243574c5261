"""Between scikit-learn's estimators and the plain networks that a model file holds."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from slip_control.detection.learned.model import Network


class Perceptron:
    """One hidden layer on standardised inputs. Each `fit` goes on from the last.

    Args:
        used: Shape (width,), bool: the inputs that it may read.
        decay: The weight of the L2 penalty.
    """

    def __init__(self, units: int, used: np.ndarray, decay: float, seed: int) -> None:
        from sklearn.neural_network import MLPClassifier

        self._used = used
        self._scaling: tuple[np.ndarray, np.ndarray] | None = None
        self._estimator = MLPClassifier(
            (units,), alpha=decay, batch_size=300, learning_rate_init=0.004, max_iter=8,
            warm_start=True, random_state=seed,
        )  # fmt: skip

    def fit(self, inputs: np.ndarray, classes: np.ndarray) -> Network:
        """With two classes the network has one output: the log odds of the second."""
        from sklearn.exceptions import ConvergenceWarning

        centre, gain = self._scaling = self._scaling or _scaling(inputs, self._used)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = self._estimator.fit((inputs - centre) * gain, classes)
        (hidden, output), (hidden_bias, bias) = fitted.coefs_, fitted.intercepts_
        hidden = hidden * gain[:, None]
        direct = np.zeros((len(gain), len(bias)))
        return _network(hidden, hidden_bias - centre @ hidden, output, direct, bias)


def discriminant(inputs: np.ndarray, classes: np.ndarray, used: np.ndarray) -> Network:
    """A linear discriminant, with as many outputs as a `Perceptron` would have."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    centre, gain = _scaling(inputs, used)
    estimator = LinearDiscriminantAnalysis("lsqr", shrinkage=0.02)
    fitted = estimator.fit(((inputs - centre) * gain).astype(float), classes)
    direct, bias = fitted.coef_.T * gain[:, None], fitted.intercept_
    none = np.zeros((len(gain), 0)), np.zeros(0), np.zeros((0, len(bias)))
    return _network(*none, direct, bias - centre @ direct)


def mixed(networks: Sequence[Network], mixes: Sequence[np.ndarray]) -> Network:
    """One network whose outputs are the sum of each network's outputs times its matrix."""
    pairs = list(zip(networks, mixes, strict=True))
    return _network(
        np.hstack([np.array(one.hidden) for one in networks]),
        np.concatenate([one.hidden_bias for one in networks]),
        np.vstack([np.reshape(one.output, (-1, len(mix))) @ mix for one, mix in pairs]),
        sum(np.array(one.direct) @ mix for one, mix in pairs),
        sum(np.array(one.bias) @ mix for one, mix in pairs),
    )


def _scaling(inputs: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each input's centre and gain. One that never varied in training gets no say."""
    spread = inputs.std(axis=0, dtype=float)
    gain = (used & (spread > 1e-5)) / np.maximum(spread, 0.05)
    return inputs.mean(axis=0, dtype=float).astype(np.float32), gain.astype(np.float32)


def _network(*parts: Any) -> Network:
    rounded = [(np.asarray(part, float).round(4) + 0.0).tolist() for part in parts]
    return Network(**dict(zip(Network.model_fields, rounded, strict=True)))
