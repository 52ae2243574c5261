"""A drawn robot's gains and creep, applied to the contacts that any sensor's model is given."""

import math

import numpy as np

from slip_control.arrays import Floats, Floats2D
from slip_control.compiled import in_place
from slip_control.kernels import kernel, slotted
from slip_control.sim.distortion import Creep, add_creep, distorted, shear_errors
from slip_control.sim.mismatch import Mismatch
from slip_control.tactile.pad_contacts import PadContacts


@slotted
class ChannelDistortion:
    """Changes the forces, and their moments with them. No contact's margin to a slip changes.

    Args:
        order: For each row of the contacts, its pad's index in `mismatch`.

    Attributes:
        acts: False for the nominal robot.
    """

    acts: bool
    _normal_gain: Floats
    _shear_errors: Floats2D
    _creep_size: float
    _creep_gain: float
    _crept: Floats2D

    def __init__(self, mismatch: Mismatch, order: np.ndarray, period_s: float) -> None:
        self._normal_gain = mismatch.normal_gain[order]
        self._shear_errors = shear_errors(mismatch)[order]
        creep = Creep(mismatch.creep_share, period_s)
        self._creep_size = creep.size
        self._creep_gain = creep.gain
        self._crept = np.zeros((len(order), 4))
        gains = mismatch.normal_gain, mismatch.shear_gain_along, mismatch.shear_gain_across
        turned = mismatch.shear_turn_deg.any()
        self.acts = bool(mismatch.creep_share or turned or np.not_equal(gains, 1).any())

    @kernel
    def apply(self, pads: PadContacts) -> None:
        """Change one frame's contacts in place."""
        normal_n, point_m, torque_nm = pads.normal_n, pads.point_m, pads.torque_nm
        creep, crept = (self._creep_size, self._creep_gain), self._crept
        for pad in range(len(normal_n)):
            shear, at = pads.shear_n[pad], pads.place[pad]
            true_normal_n = normal_n[pad]
            true_shear_n = shear[0], shear[1], shear[2]
            true_ratio = _ratio(shear, true_normal_n)
            normal_n[pad] *= self._normal_gain[pad]
            shear[0], shear[1], shear[2] = distorted(true_shear_n, at, self._shear_errors[pad])
            add_creep(*creep, crept[pad, :1], normal_n[pad : pad + 1])
            add_creep(*creep, crept[pad, 1:], shear)
            pads.friction[pad] *= _ratio(shear, normal_n[pad]) / true_ratio
            added_n = (
                shear[0] - normal_n[pad] * at[0] - (true_shear_n[0] - true_normal_n * at[0]),
                shear[1] - normal_n[pad] * at[1] - (true_shear_n[1] - true_normal_n * at[1]),
                shear[2] - normal_n[pad] * at[2] - (true_shear_n[2] - true_normal_n * at[2]),
            )
            for axis in range(3):
                second, third = (axis + 1) % 3, (axis + 2) % 3
                torque_nm[pad, axis] += point_m[pad, second] * added_n[third]
                torque_nm[pad, axis] -= point_m[pad, third] * added_n[second]


@in_place
def _ratio(shear_n: np.ndarray, normal_n: float) -> float:
    """Of shear to normal force, and never 0."""
    size_n = math.sqrt(shear_n[0] ** 2 + shear_n[1] ** 2 + shear_n[2] ** 2)
    return (size_n + 1e-9) / (normal_n + 1e-9)
