"""Reads the five pads' contacts, and switches each between static and sliding friction."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.robot.description import BIOTAC_LINKS
from slip_control.sim.container import ObjectSettings
from slip_control.tactile.frame import FINGERS

STRIBECK_SPEED_M_S = 3e-3
"""Friction falls from its static to its sliding value around this speed."""
_STOPPING_M_S2 = 2.0
_STICK_RATES_HZ = (40.0, 400.0)


class PadContacts(NamedTuple):
    """The physics at the five pads, which is all that the sensor model may know of them.

    Attributes:
        normal_n: Shape (5,); 0 without contact.
        speed_m_s: How fast the object's surface slides over each pad, shape (5,).
        place: Unit vectors from each pad's centre to its contact, in sensor axes, shape (5, 3).
        shear_n: Friction force on each pad, in sensor axes, shape (5, 3).
    """

    normal_n: np.ndarray
    speed_m_s: np.ndarray
    place: np.ndarray
    shear_n: np.ndarray


class Contacts:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, held: ObjectSettings) -> None:
        self._data = data
        self._static = held.friction
        self._sliding = held.friction * held.kinetic_ratio
        self._pairs = [model.pair(finger).id for finger in FINGERS]
        self._pad_of = {model.geom(f"rh_{f}distal_solid").id: i for i, f in enumerate(FINGERS)}
        self._sensors = np.array([model.body(link).id for link in BIOTAC_LINKS])
        self._friction = model.pair_friction
        self._stick = model.pair_solreffriction
        self._touching: list[tuple[int, int, float, float]] = []
        self.normal_n = [0.0] * len(FINGERS)
        self.speed_m_s = [0.0] * len(FINGERS)
        self._switch_friction()

    def update(self) -> None:
        """Read forces and speeds after a physics step, and set the friction for the next."""
        data = self._data
        self.normal_n = [0.0] * len(FINGERS)
        self.speed_m_s = [0.0] * len(FINGERS)
        self._touching = []
        force, velocity, contact = data.efc_force.tolist(), data.efc_vel.tolist(), data.contact
        rows = zip(contact.geom1.tolist(), contact.efc_address.tolist(), strict=True)
        for index, (geom, row) in enumerate(rows):
            pad = self._pad_of.get(geom)  # MuJoCo lists a sphere before a cylinder.
            if pad is not None and row >= 0:
                self.normal_n[pad] = force[row]
                self.speed_m_s[pad] = math.hypot(velocity[row + 1], velocity[row + 2])
                self._touching.append((pad, index, force[row + 1], force[row + 2]))
        self._switch_friction()

    def pads(self) -> PadContacts:
        """The contacts of the last update, in each sensor's own axes."""
        frames = np.zeros((len(FINGERS), 3, 3))
        parts = np.zeros((len(FINGERS), 2, 3))
        parts[:, 0, 0] = 1
        contact_frames = self._data.contact.frame
        for pad, index, along, across in self._touching:
            frames[pad] = contact_frames[index].reshape(3, 3)
            parts[pad, 1, 1:] = -along, -across
        local = parts @ frames @ self._data.xmat[self._sensors].reshape(-1, 3, 3)
        return PadContacts(
            np.array(self.normal_n), np.array(self.speed_m_s), local[:, 0], local[:, 1]
        )

    def _switch_friction(self) -> None:
        """MuJoCo has one coefficient, and stops a slide exponentially where Coulomb stops it dead.

        A fast stopping rate would cure the second, but at speed it lifts the pad off the surface.
        So the rate falls as the speed grows, which asks for a bounded deceleration.
        """
        slowest, fastest = _STICK_RATES_HZ
        for pair, speed in zip(self._pairs, self.speed_m_s, strict=True):
            stuck = math.exp(-((speed / STRIBECK_SPEED_M_S) ** 2))
            friction = self._sliding + (self._static - self._sliding) * stuck
            self._friction[pair, 0] = self._friction[pair, 1] = friction
            rate = min(max(_STOPPING_M_S2 / (speed + 1e-9), slowest), fastest)
            self._stick[pair, 1] = -rate / 2  # MuJoCo divides it by the impedance, 0.5.
