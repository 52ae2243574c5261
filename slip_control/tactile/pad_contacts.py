"""The contact physics from which a sensor simulates itself."""

from dataclasses import dataclass, field, fields

import numpy as np

from slip_control.arrays import Floats, Floats2D

TYPICAL_FRICTION = 0.8


def _unset() -> np.ndarray:
    return np.zeros(0)


@dataclass(slots=True)
class PadContacts:
    """The physics at each pad, which is all that a sensor model may know. Vectors are in its axes.

    Attributes:
        normal_n: Shape (pads,); 0 without contact.
        speed_m_s: How fast the object's surface slides over each pad, shape (pads,).
        place: Unit vectors from each pad's centre towards its contact, shape (pads, 3).
        shear_n: The friction force on each pad, shape (pads, 3).
        friction: The coefficient that limited that force, shape (pads,).
        twist_rad_s: The object's spin on each pad, about `place`, shape (pads,).
        torque_nm: The moment on each pad about its frame's origin, shape (pads, 3).
        point_m: The centre of each pad's contacts, from that origin, shape (pads, 3).
    """

    normal_n: Floats
    speed_m_s: Floats
    place: Floats2D
    shear_n: Floats2D
    friction: Floats = field(default_factory=_unset)
    twist_rad_s: Floats = field(default_factory=_unset)
    torque_nm: Floats2D = field(default_factory=_unset)
    point_m: Floats2D = field(default_factory=_unset)

    def __post_init__(self) -> None:
        pads = len(self.normal_n)
        if not self.friction.size:
            self.friction = np.full(pads, TYPICAL_FRICTION)
        if not self.twist_rad_s.size:
            self.twist_rad_s = np.zeros(pads)
        if not self.torque_nm.size:
            self.torque_nm = np.zeros((pads, 3))
        if not self.point_m.size:
            self.point_m = np.zeros((pads, 3))

    @property
    def force_n(self) -> np.ndarray:
        """The whole force on each pad, shape (pads, 3)."""
        return self.shear_n - self.normal_n[:, None] * self.place

    def arrays(self) -> list[np.ndarray]:
        """Its fields, in their order."""
        return [getattr(self, one.name) for one in fields(self)]

    def copy(self) -> "PadContacts":
        return PadContacts(*(part.copy() for part in self.arrays()))
