"""What a drawn robot's pads make of shear and of a lasting load, for any kind of sensor."""

import math

import numpy as np

from slip_control.compiled import compiled, in_place
from slip_control.mechanics.rim_slip import Vector
from slip_control.sim.mismatch import Mismatch

CREEP_OVER_S = 3.0
_CREEP_TIME_CONSTANT_S = 1.5


class Creep:
    """A viscoelastic reading: y = x + c × (x, low-passed over 1.5 s).

    c is such that 3 s after a step, y has grown by `share`. `add_creep` applies it.
    """

    def __init__(self, share: float, period_s: float) -> None:
        self.size = share / -math.expm1(-CREEP_OVER_S / _CREEP_TIME_CONSTANT_S)
        self.gain = -math.expm1(-period_s / _CREEP_TIME_CONSTANT_S)


def shear_errors(mismatch: Mismatch) -> np.ndarray:
    """For `distort_shear`: each pad's gain along and across the finger, and its turn, rad."""
    turn_rad = np.radians(mismatch.shear_turn_deg)
    return np.column_stack((mismatch.shear_gain_along, mismatch.shear_gain_across, turn_rad))


@compiled
def distort_shear(vectors: np.ndarray, place: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Turn each pad's tangent vector about the contact's normal, then scale its two axes.

    Args:
        vectors, place: Shape (pads, 3), in each pad's axes, where x runs along the finger.
        errors: From `shear_errors`.
    """
    out = np.empty((len(vectors), 3))
    for pad in range(len(vectors)):
        vector = vectors[pad, 0], vectors[pad, 1], vectors[pad, 2]
        out[pad, 0], out[pad, 1], out[pad, 2] = distorted(vector, place[pad], errors[pad])
    return out


@in_place
def distorted(vector: Vector, place: np.ndarray, errors: np.ndarray) -> Vector:
    """`distort_shear` for one pad."""
    x, y, z = vector
    along, across = errors[0], errors[1]
    cosine, sine = math.cos(errors[2]), math.sin(errors[2])
    x, y, z = (
        cosine * x + sine * (place[1] * z - place[2] * y),
        cosine * y + sine * (place[2] * x - place[0] * z),
        cosine * z + sine * (place[0] * y - place[1] * x),
    )
    # The tangent that points along the finger is x less its part along the normal.
    lengthwise = (along - across) * (x / max(1 - place[0] ** 2, 1e-6))
    return (
        across * x + lengthwise * (1 - place[0] * place[0]),
        across * y + lengthwise * (0 - place[0] * place[1]),
        across * z + lengthwise * (0 - place[0] * place[2]),
    )


@in_place
def add_creep(size: float, gain: float, crept: np.ndarray, values: np.ndarray) -> None:
    """Change one frame's values in place, by a `Creep`. `crept` keeps them low-passed, flat."""
    for index in range(len(crept) if size else 0):
        crept[index] += gain * (values.flat[index] - crept[index])
        values.flat[index] += size * crept[index]
