"""What `train --detector learned` writes: three small networks, as plain numbers."""

from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.detection.learned_features import LONGEST_SPAN, pattern_width, slip_width
from slip_control.resources import resource
from slip_control.settings import Settings
from slip_control.stored import load_json
from slip_control.tactile.frame import FINGERS, electrode_count_problem

FORMAT = "slip_control.learned"
STABLE = "stable"
"""The class that stands beside the directions."""

Matrix = list[list[float]]


class Network(Settings):
    """`relu(x @ hidden + hidden_bias) @ output + x @ direct + bias`."""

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
        return self

    def packed(self) -> tuple[np.ndarray, np.ndarray]:
        """For the compiled code: [hidden, direct] over a row of their biases; and `output`."""
        first = np.hstack([np.reshape(self.hidden, (len(self.direct), -1)), self.direct])
        first = np.vstack([first, self.hidden_bias + self.bias])
        output = np.reshape(self.output, (-1, len(self.bias)))
        return first.astype(np.float32), output.astype(np.float32)


class SlipHead(Settings):
    threshold: float
    """The alarm is raised when the network's output reaches this on any finger."""
    network: Network


class DirectionHead(Settings):
    classes: list[str] = Field(min_length=2)
    """The labels' directions, and `stable` if it was trained on stable recordings too."""
    levels: Literal["tared", "raw"]
    """`raw` is for recordings that start in contact. It ties the model to those sensors."""
    reference: Matrix
    """Each finger's usual log impedance, which is taken off the levels."""
    network: Network

    @model_validator(mode="after")
    def _has_matching_shapes(self) -> Self:
        if len(self.reference) != len(FINGERS) or len(set(map(len, self.reference))) != 1:
            raise ValueError("reference must hold five fingers with equally many electrodes")
        if problem := electrode_count_problem(electrodes := len(self.reference[0])):
            raise ValueError(f"each finger in reference {problem}")
        shape = pattern_width(electrodes), len(self.classes)
        if (len(self.network.direct), len(self.network.bias)) != shape:
            raise ValueError("network must have {} inputs and {} outputs".format(*shape))
        return self


class LearnedModel(Settings):
    format: str = FORMAT
    version: int = 1
    trained_on: dict[str, Any]
    span: int = Field(LONGEST_SPAN, ge=3, le=LONGEST_SPAN)
    """Samples of the despiked electrodes that it sees. Despiking looks two further back."""
    electrodes: SlipHead
    """Finds slip from the electrodes alone."""
    pac: SlipHead | None = None
    """Takes its place while there is full-rate Pac."""
    direction: DirectionHead | None = None

    @model_validator(mode="after")
    def _reads_our_features(self) -> Self:
        for name, head in (("electrodes", self.electrodes), ("pac", self.pac)):
            shape = slip_width(pac=name == "pac"), 1
            if head and (len(head.network.direct), len(head.network.bias)) != shape:
                raise ValueError(f"{name}.network must have {shape[0]} inputs and one output")
        return self


@cache
def shipped_learned_model() -> LearnedModel:
    """The model in `config/models`, trained on simulated trials."""
    return load_json(resource("config", "models", "learned.json"), LearnedModel)
