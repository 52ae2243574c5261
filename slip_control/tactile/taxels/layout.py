"""The `taxels` part of a sensor file: where the taxels lie, their units, and how they err."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.limits import TAXELS
from slip_control.settings import Settings

_Spread = Annotated[float, Field(ge=0)]
_Pitch = Annotated[float, Field(gt=0, le=0.05)]


class TaxelSimulation(Settings):
    """What only the simulator reads. A triple is for x, y and z, in the sensor's own unit."""

    stiffness_n_m: float = Field(8000.0, gt=0)
    """Of the whole pad, pressed evenly."""
    curvature_radius_m: float = Field(0.035, ge=0.002)
    """Of the pad and a typical object together. It sets how the pressure falls towards the rim."""
    blur_m: float = Field(0.002, ge=0, le=0.05)
    """The standard deviation of a taxel's receptive field under a common cover. With 0, each
    taxel is a pillar that stands alone."""
    texture: float = Field(0.03, ge=0, le=0.3)
    """How much the force on a spot varies, as a share, while a surface slides over it."""
    noise: tuple[_Spread, _Spread, _Spread] = (0.002, 0.002, 0.002)
    """The standard deviation of one sample."""
    sample_rate_hz: float | None = Field(None, gt=0)
    """For a sensor whose slower frames are means of its samples, and so are less noisy."""
    rest: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rest_spread: tuple[_Spread, _Spread, _Spread] = (0.0, 0.0, 0.0)
    """An untouched taxel's reading, and its standard deviation between taxels."""
    drift: tuple[_Spread, _Spread, _Spread] = (0.0, 0.0, 0.0)
    """The standard deviation of its random walk after one second."""
    gain_error: float = Field(0.05, ge=0, le=0.3)
    """Between taxels and axes."""
    cross_talk: float = Field(0.02, ge=0, le=0.3)
    pad_cross_talk: float = Field(0.0, ge=0, le=0.3)
    """The share of its pressure that a taxel reads as shear: its own part, and the pad's."""
    splay: float = Field(0.0, ge=0, le=1)
    """Pressure pushes the cover outwards: shear over pressure, per pitch from the middle."""
    hysteresis: float = Field(0.0, ge=0, le=0.3)
    """The share of the highest pressure that a taxel goes on reading."""
    step: float = Field(0.0, ge=0)
    """Of its converter; 0 for a driver that sends real numbers."""


class TaxelLayout(Settings):
    """A grid, numbered from 1 a row at a time. Its x runs along a row, and its z into the pad."""

    rows: int = Field(ge=1, le=64)
    columns: int = Field(ge=1, le=64)
    pitch_m: _Pitch | tuple[_Pitch, _Pitch]
    """Between taxels: one number, or along x and along y."""
    axes: Literal[1, 3] = 3
    """1 for pressure alone."""
    per_newton: float | tuple[float, float, float] = 1.0
    """What a newton on a taxel adds to its reading: one number, or for x, y and z. A negative one
    reverses that axis."""
    limits: tuple[float, float] | None = None
    """A reading at or beyond either is saturated."""
    turn_deg: float | dict[str, float] = 0.0
    """From the finger's length to the sensor's x, about its z: one number, or by the pad's name."""
    simulation: TaxelSimulation = TaxelSimulation()

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        if self.count > TAXELS.most:
            raise ValueError(f"rows and columns give {self.count} taxels; at most {TAXELS.most}")
        if not self.scale.all():
            raise ValueError("per_newton must not be 0")
        if self.limits and self.limits[0] >= self.limits[1]:
            raise ValueError("limits must go from a lower to a higher reading")
        return self

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def channels(self) -> tuple[str, ...]:
        """`taxel1_x`, `taxel1_y`, `taxel1_z`, `taxel2_x` and so on; z alone for one axis."""
        axes = "xyz"[-self.axes :]
        return tuple(f"taxel{index + 1}_{axis}" for index in range(self.count) for axis in axes)

    @property
    def scale(self) -> np.ndarray:
        """`per_newton` for x, y and z."""
        return np.broadcast_to(np.array(self.per_newton, float), 3).copy()

    @property
    def pitches_m(self) -> np.ndarray:
        """Along x and along y."""
        return np.broadcast_to(np.array(self.pitch_m, float), 2).copy()

    def positions_m(self, parts: int = 1) -> np.ndarray:
        """Each taxel's x and y from the middle, shape (taxels, 2), or those of a finer grid."""
        rows, columns = parts * self.rows, parts * self.columns
        row, column = np.divmod(np.arange(rows * columns), columns)
        steps = np.column_stack((column - (columns - 1) / 2, row - (rows - 1) / 2))
        return steps * self.pitches_m / parts

    def turns_rad(self, pads: tuple[str, ...]) -> np.ndarray:
        """`turn_deg` for each of those pads."""
        turn = self.turn_deg
        return np.radians([turn.get(pad, 0.0) if isinstance(turn, dict) else turn for pad in pads])
