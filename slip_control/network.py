"""A network of one hidden layer, stored as plain numbers and run in a microsecond or two."""

import math
import warnings
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.compiled import in_place
from slip_control.settings import Settings


class Perceptron(Settings):
    """`output @ [relu(hidden @ [x, 1]), 1]`: the last number of each row is its bias."""

    format: str = "slip_control.perceptron"
    version: int = 1
    source: str
    """What it was fitted to."""
    hidden: list[list[float]] = Field(min_length=1)
    output: list[list[float]] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_matching_shapes(self) -> Self:
        if len(set(map(len, self.hidden))) != 1:
            raise ValueError("the rows of hidden must be equally long")
        if set(map(len, self.output)) != {len(self.hidden) + 1}:
            raise ValueError(f"each row of output must hold {len(self.hidden) + 1} numbers")
        return self

    def packed(self) -> tuple[np.ndarray, np.ndarray]:
        """The two layers as `forward` takes them."""
        return np.array(np.transpose(self.hidden), order="C"), np.array(self.output)


@in_place
def forward(
    hidden: np.ndarray, output: np.ndarray, inputs: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` from `inputs`. `units` is scratch space, one number for each hidden unit."""
    count = len(units)
    for unit in range(count):
        units[unit] = hidden[len(inputs), unit]
    for index in range(len(inputs)):
        for unit in range(count):
            units[unit] += hidden[index, unit] * inputs[index]
    for row in range(len(out)):
        total = output[row, count]
        for unit in range(count):
            total += output[row, unit] * max(units[unit], 0.0)
        out[row] = total


def fit_perceptron(
    inputs: np.ndarray, targets: np.ndarray, units: int, source: str, epochs: int, decay: float
) -> Perceptron:
    """From inputs, shape (n, k), to targets, shape (n, m), by least squares. Needs scikit-learn.

    Targets of shape (n,) and type bool give a network of log-odds.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    scaled = ((inputs - mean) / scale).astype(np.float32)
    wanted = targets if targets.dtype == bool else targets.astype(np.float32)
    network = (MLPClassifier if targets.dtype == bool else MLPRegressor)(
        hidden_layer_sizes=(units,), alpha=decay, batch_size=512, random_state=0, warm_start=True
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, share in ((0.01, 0.5), (0.003, 0.3), (0.0005, 0.2)):
            rounds = math.ceil(share * epochs)
            network.set_params(learning_rate_init=rate, max_iter=rounds, n_iter_no_change=epochs)
            network.fit(scaled, wanted)
    first = network.coefs_[0] / scale[:, None]
    hidden = np.vstack([first, network.intercepts_[0] - mean @ first]).T
    output = np.vstack([network.coefs_[1], network.intercepts_[1]]).T.astype(float)
    return Perceptron(
        source=source, hidden=hidden.round(5).tolist(), output=output.round(5).tolist()
    )
