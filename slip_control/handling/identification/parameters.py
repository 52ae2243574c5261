"""The parameters that can be fitted, and what every kind of experiment offers to a fit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np

Values = Mapping[str, float]
Loss = Literal["trajectory", "velocity", "final_pose"]
LOSSES: tuple[Loss, ...] = ("trajectory", "velocity", "final_pose")


class Parameter(NamedTuple):
    """A contact parameter that can be fitted.

    Attributes:
        low, high: The range that is searched; on a log scale, unless it starts at 0.
        max_interval: The widest that counts as a result: its ends' ratio, or their difference.
        remedy: The experiment that determines it.
    """

    label: str
    low: float
    high: float
    max_interval: float
    remedy: str

    def from_unit(self, unit: float) -> float:
        """The value at `unit`, from 0 to 1, along the range."""
        return float(self.low * (self.high / self.low) ** unit if self.low else unit * self.high)

    def to_unit(self, value: float) -> float:
        """The inverse of `from_unit`."""
        if self.low:
            return float(np.log(value / self.low) / np.log(self.high / self.low))
        return value / self.high


SLIDING = "sliding_friction"
STATIC = "friction"
TABLE = "table_friction"
RESTITUTION = "restitution"
WALL = "wall_stiffness_n_m"
PARAMETERS = {
    SLIDING: Parameter(
        label="Sliding friction",
        low=0.05,
        high=2.5,
        max_interval=1.3,
        remedy="slide the sample across the skin",
    ),
    STATIC: Parameter(
        label="Static friction",
        low=0.05,
        high=2.5,
        max_interval=1.3,
        remedy="tilt the plate until the sample slides",
    ),
    RESTITUTION: Parameter(
        label="Restitution",
        low=0,
        high=1,
        max_interval=0.2,
        remedy="track a drop through its first bounce",
    ),
    WALL: Parameter(
        label="Wall stiffness, N/m",
        low=100,
        high=1e7,
        max_interval=2,
        remedy="press it firmly with a rigid probe",
    ),
    TABLE: Parameter(
        label="Friction on the table",
        low=0.05,
        high=2.5,
        max_interval=1.3,
        remedy="slide the sample on the table",
    ),
}
"""In the order in which they are first searched."""


class Residuals(NamedTuple):
    """Weighted residuals, shapes (m, 6) and (m,): loss = sum_i weights_i |rows_i|."""

    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def mean_of(cls, *parts: np.ndarray) -> "Residuals":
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
    """One experiment's measured and predicted curves. `predicted` is by the name of the model."""

    x_label: str
    y_label: str
    x: np.ndarray
    measured: np.ndarray
    predicted: dict[str, np.ndarray]


class Experiment(ABC):
    """One recorded experiment, which compares a model's prediction with its measurement.

    Attributes:
        depends: The parameters that its predictions use.
        notes: What the user should know about its data.
    """

    def __init__(self, name: str, kind: str, depends: tuple[str, ...]) -> None:
        self.name = name
        self.kind = kind
        self.depends = depends
        self.notes: list[str] = []
        self._cache: dict[tuple, Residuals] = {}

    def residuals(self, values: Values, loss: Loss, *, mujoco: bool = False) -> Residuals:
        """Prediction against measurement. With `mujoco`, by MuJoCo if that suits this kind."""
        mujoco = mujoco and self.kind in ("slide", "tilt")
        key = (loss, mujoco, *map(values.get, self.depends))
        if key not in self._cache:
            if len(self._cache) > 64:
                self._cache.pop(next(iter(self._cache)))
            self._cache[key] = self._residuals(values, loss, mujoco)
        return self._cache[key]

    @abstractmethod
    def _residuals(self, values: Values, loss: Loss, mujoco: bool) -> Residuals: ...

    @abstractmethod
    def with_fresh_noise(self, rng: np.random.Generator) -> Self:
        """The same with as much noise again as it has, to see what that noise does to a fit."""

    @abstractmethod
    def trace(self, values: Values) -> Trace: ...
