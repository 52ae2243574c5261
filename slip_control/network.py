"""A small neural network, stored as plain numbers and run in a microsecond or two."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_serializer, model_validator

from slip_control.arrays import Floats, Floats2D
from slip_control.kernels import kernel
from slip_control.kernels.products import add_products
from slip_control.settings import Settings

_LARGEST_WEIGHT = 1e6
Matrix = list[list[float]]


class Network(Settings):
    """A perceptron with one hidden layer, and a skip connection from its inputs to its outputs.

    `y = relu(x @ hidden + hidden_bias) @ output + x @ direct + bias`

    `hidden` has shape (inputs, units), `output` (units, outputs) and `direct` (inputs, outputs).
    """

    hidden: Matrix
    hidden_bias: list[float]
    output: Matrix
    direct: Matrix = Field(min_length=1)
    bias: list[float] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_matching_shapes(self) -> Self:
        inputs, units, outputs = len(self.direct), len(self.hidden_bias), len(self.bias)
        shapes = {"hidden": (inputs, units), "output": (units, outputs)}
        for name, (rows, columns) in (shapes | {"direct": (inputs, outputs)}).items():
            matrix = getattr(self, name)
            if len(matrix) != rows or any(len(row) != columns for row in matrix):
                raise ValueError(f"{name} must hold {rows} rows of {columns} numbers")
        parts = (getattr(self, name) for name in Network.model_fields)
        if max(np.abs(part).max(initial=0) for part in parts) > _LARGEST_WEIGHT:
            raise ValueError("holds a weight too large to have come from training")
        return self

    def packed(self) -> tuple[np.ndarray, np.ndarray]:
        """For `outputs`, in float32: [hidden, direct] over a row of their biases; and `output`."""
        first = np.hstack([np.reshape(self.hidden, (len(self.direct), -1)), self.direct])
        first = np.vstack([first, self.hidden_bias + self.bias])
        output = np.reshape(self.output, (-1, len(self.bias)))
        return first.astype(np.float32), output.astype(np.float32)

    def layers(self) -> tuple[np.ndarray, np.ndarray]:
        """For `forward`, in float64: shapes (inputs + 1, units) and (outputs, units + 1).

        The extra row and column are the biases.
        """
        if np.any(self.direct):
            raise ValueError("this network has a skip connection, which only `outputs` computes")
        hidden = np.array([*self.hidden, self.hidden_bias])
        return hidden, np.array([*self.output, self.bias]).T.copy()


class NetworkFile(Network):
    """A `Network` without a skip connection, as a file of its own.

    In the file, `hidden` has a row for each unit and `output` a row for each output. The last
    number of a row is its bias.
    """

    format: str = "slip_control.perceptron"
    version: int = 1
    source: str
    """What it was fitted to."""

    @model_validator(mode="before")
    @classmethod
    def _from_rows(cls, content: Any) -> Any:
        if not isinstance(content, dict) or "hidden_bias" in content:
            return content
        hidden, output = (_rows(content, name) for name in ("hidden", "output"))
        if output.shape[1] != len(hidden) + 1:
            raise ValueError(f"each row of output must hold {len(hidden) + 1} numbers")
        return content | {
            "hidden": hidden[:, :-1].T.tolist(),
            "hidden_bias": hidden[:, -1].tolist(),
            "output": output[:, :-1].T.tolist(),
            "direct": np.zeros((hidden.shape[1] - 1, len(output))).tolist(),
            "bias": output[:, -1].tolist(),
        }

    @model_serializer
    def _to_rows(self) -> dict[str, Any]:
        hidden, output = self.layers()
        header = {"format": self.format, "version": self.version, "source": self.source}
        return header | {"hidden": hidden.T.tolist(), "output": output.tolist()}


def _rows(content: dict[str, Any], name: str) -> np.ndarray:
    problem = ValueError(f"{name} must hold rows of numbers, all equally long")
    try:
        rows = np.array(content.get(name), dtype=float)
    except (TypeError, ValueError) as error:
        raise problem from error
    if rows.ndim != 2 or not rows.size:
        raise problem
    return rows


def outputs(packed: tuple[np.ndarray, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """Run `Network.packed` on a batch of inputs, of shape (..., inputs)."""
    first, output = packed
    sums = inputs.reshape(-1, inputs.shape[-1]) @ first[:-1] + first[-1]
    flat = np.maximum(sums[:, : len(output)], 0) @ output + sums[:, len(output) :]
    return flat.reshape(*inputs.shape[:-1], -1)


@kernel
def forward(hidden: Floats2D, output: Floats2D, inputs: Floats, units: Floats, out: Floats) -> None:
    """Run `Network.layers` on one input, into `out`. `units` is scratch space, one a unit."""
    count = len(units)
    for unit in range(count):
        units[unit] = hidden[len(inputs), unit]
    add_products(inputs[np.newaxis, :], hidden, units[np.newaxis, :])
    for row in range(len(out)):
        total = output[row, count]
        for unit in range(count):
            total += output[row, unit] * max(units[unit], 0.0)
        out[row] = total
