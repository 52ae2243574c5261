"""Where one frame is fixed on another."""

import warnings
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.spatial.transform import Rotation

from slip_control.limits import COORDINATE
from slip_control.settings import Settings

_Coordinate = Annotated[float, Field(ge=COORDINATE.least, le=COORDINATE.most)]
Vector = tuple[_Coordinate, _Coordinate, _Coordinate]


def _as_text(name: Any) -> Any:
    return str(name) if type(name) is int else name


Name = Annotated[str, BeforeValidator(_as_text)]
"""Of a link or a joint. YAML reads one that is all digits as a number."""


class Mount(Settings):
    """The pose of a link on the one that carries it, as a URDF's `<origin>` states it."""

    xyz_m: Vector = (0.0, 0.0, 0.0)
    rpy_rad: Vector = (0.0, 0.0, 0.0)

    def on(self, plate: "Mount") -> "Mount":
        """The same mount on an adapter plate, whose outer face has that pose on the flange."""
        turn = Rotation.from_euler("xyz", plate.rpy_rad)
        xyz_m = turn.apply(self.xyz_m) + plate.xyz_m
        if not any(plate.rpy_rad):
            return Mount(xyz_m=xyz_m.tolist(), rpy_rad=self.rpy_rad)
        rpy_rad = roll_pitch_yaw((turn * Rotation.from_euler("xyz", self.rpy_rad)).as_matrix())
        return Mount(xyz_m=xyz_m.tolist(), rpy_rad=rpy_rad.tolist())


class Attachment(Mount):
    """A frame that a model lacks, and the link of the model on which it is fixed."""

    parent: Name


def roll_pitch_yaw(rotation: np.ndarray) -> np.ndarray:
    """A URDF's three angles for a rotation matrix."""
    with warnings.catch_warnings(action="ignore"):  # In gimbal lock any of the answers will do.
        return Rotation.from_matrix(rotation).as_euler("xyz")
