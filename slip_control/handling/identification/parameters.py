"""The parameters that can be fitted, and what every kind of experiment offers to a fit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np

Values = Mapping[str, float]
Loss = Literal["trajectory", "velocity", "final_pose"]
LOSSES: tuple[Loss, ...] = ("trajectory", "velocity", "final_pose")


class Parameter(NamedTuple):
    """Attributes:
    low, high: The range that is searched; by ratios, unless it starts at 0.
    vague: The widest interval that counts as a result: its ends' ratio, or their difference.
    remedy: The experiment that determines it.
    """

    label: str
    low: float
    high: float
    vague: float
    remedy: str

    def value(self, place: float) -> float:
        """The value at `place`, from 0 to 1, along the range."""
        return float(self.low * (self.high / self.low) ** place if self.low else place * self.high)

    def place(self, value: float) -> float:
        if self.low:
            return float(np.log(value / self.low) / np.log(self.high / self.low))
        return value / self.high


SLIDING, STATIC, TABLE = "sliding_friction", "friction", "table_friction"
RESTITUTION, WALL = "restitution", "wall_stiffness_n_m"
PARAMETERS = {
    SLIDING: Parameter("Sliding friction", 0.05, 2.5, 1.3, "slide the sample across the skin"),
    STATIC: Parameter("Static friction", 0.05, 2.5, 1.3, "tilt the plate until the sample slides"),
    RESTITUTION: Parameter("Restitution", 0, 1, 0.2, "track a drop through its first bounce"),
    WALL: Parameter("Wall stiffness, N/m", 100, 1e7, 2, "press it firmly with a rigid probe"),
    TABLE: Parameter("Friction on the table", 0.05, 2.5, 1.3, "slide the sample on the table"),
}
"""In the order in which they are first searched."""


class Errors(NamedTuple):
    """A loss is the sum of each row's length times its weight; shapes (m, 6) and (m,)."""

    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def mean_of(cls, *parts: np.ndarray) -> "Errors":
        """The mean, over n samples, of the summed lengths of each part, shape (n, up to 6)."""
        count = len(parts[0])
        rows = np.zeros((len(parts), count, 6))
        for block, part in zip(rows, parts, strict=True):
            block[:, : part.shape[1]] = part
        return cls(rows.reshape(-1, 6), np.full(len(parts) * count, 1 / max(count, 1)))

    @property
    def loss(self) -> float:
        return float(np.linalg.norm(self.rows, axis=1) @ self.weights)


class Trace(NamedTuple):
    """What a plot of one experiment shows. `predicted` is by the name of the model."""

    x_label: str
    y_label: str
    x: np.ndarray
    measured: np.ndarray
    predicted: dict[str, np.ndarray]


class Experiment(ABC):
    """Attributes:
    depends: The parameters that its predictions use.
    notes: What the user should know about its data.
    """

    def __init__(self, name: str, kind: str, depends: tuple[str, ...]) -> None:
        self.name, self.kind, self.depends = name, kind, depends
        self.notes: list[str] = []
        self._known: dict[tuple, Errors] = {}

    def errors(self, values: Values, loss: Loss, *, mujoco: bool = False) -> Errors:
        """Prediction against measurement. With `mujoco`, by MuJoCo if that suits this kind."""
        mujoco = mujoco and self.kind in ("slide", "tilt")
        key = (loss, mujoco, *map(values.get, self.depends))
        if key not in self._known:
            if len(self._known) > 64:
                self._known.pop(next(iter(self._known)))
            self._known[key] = self._errors(values, loss, mujoco)
        return self._known[key]

    @abstractmethod
    def _errors(self, values: Values, loss: Loss, mujoco: bool) -> Errors: ...

    @abstractmethod
    def repeated(self, rng: np.random.Generator) -> Self:
        """The same with as much noise again as it has, to see what that noise does to a fit."""

    @abstractmethod
    def trace(self, values: Values) -> Trace: ...
