"""Reads the pads' contacts, and switches each between static and sliding friction."""

import math
from typing import Annotated

import mujoco
import numpy as np

from slip_control.arrays import Floats, Floats2D, Floats3D, Ints
from slip_control.compiled import in_place
from slip_control.kernels import helper, kernel, slotted
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import reference_robot
from slip_control.sim.container import ObjectSettings
from slip_control.sim.scene import pad_geoms
from slip_control.sim.truth import PATCH_RADIUS_M
from slip_control.tactile.pad_contacts import PadContacts

STRIBECK_SPEED_M_S = 3e-3
"""Friction falls from its static to its sliding value around this speed."""
_STOPPING_M_S2 = 2.0
_STICK_RATES_HZ = (40.0, 400.0)
_NORMAL, _SPEED, _FRICTION, _TWIST, _NEXT_FRICTION, _WEIGHT, _TORSION = range(7)
_GEOM_PAD, _GEOM_BODY = range(2)
_PLACE, _SHEAR, _TORQUE, _POINT = range(4)
_NO_ROWS = np.zeros(2)
_Ids = Annotated[np.ndarray, np.int32, 1, "A"]
_IdPairs = Annotated[np.ndarray, np.int32, 2, "A"]
_Vectors = Annotated[np.ndarray, np.float64, 2, "A"]


@slotted
class Contacts:
    """The contact physics at each pad, read from MuJoCo.

    A pad may touch several geoms at once: their forces add, and weight the other quantities.

    Attributes:
        now: The contacts of the last update. The next one overwrites its arrays.
        torsion_nm: The friction's moment on each pad about its normal, signed as its twist is.
        support_n: Shape (1,): the normal force of the stand and the table on the object.
    """

    now: PadContacts
    torsion_nm: Floats
    support_n: Floats
    _data: mujoco.MjData
    _geoms: Annotated[np.ndarray, np.int64, 2]
    _pair_pads: Ints
    _pad_bodies: Ints
    _scalars: Floats2D
    _vectors: Floats3D
    _static: float
    _sliding: float
    _xpos: Floats2D
    _xmat: Floats2D
    _cvel: Floats2D
    _pair_friction: Floats2D
    _pair_stick: Floats2D
    _count: int
    _touching: _IdPairs
    _rows: _Ids
    _dimensions: _Ids
    _frames: _Vectors
    _points: _Vectors

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        held: ObjectSettings,
        hand: HandSpec | None = None,
    ) -> None:
        hand = hand or reference_robot().hand
        self._data = data
        geoms = np.column_stack([np.full(model.ngeom, -1), model.geom_bodyid]).astype(np.int64)
        for pad, ids in enumerate(pad_geoms(model, hand)):
            geoms[ids, _GEOM_PAD] = pad
        self._pair_pads = np.maximum(*geoms[[model.pair_geom1, model.pair_geom2], _GEOM_PAD])
        self._pad_bodies = np.array([model.body(pad.link).id for pad in hand.pads])

        scalars, vectors = np.zeros((7, len(hand.pads))), np.zeros((4, len(hand.pads), 3))
        vectors[_PLACE, :, 1] = -1
        self.now = PadContacts(
            normal_n=scalars[_NORMAL],
            speed_m_s=scalars[_SPEED],
            place=vectors[_PLACE],
            shear_n=vectors[_SHEAR],
            friction=scalars[_FRICTION],
            twist_rad_s=scalars[_TWIST],
            torque_nm=vectors[_TORQUE],
            point_m=vectors[_POINT],
        )
        self.torsion_nm, self.support_n = scalars[_TORSION], np.zeros(1)
        self._geoms = geoms
        self._scalars = scalars
        self._vectors = vectors
        self._static = float(held.friction)
        self._sliding = float(held.friction * held.kinetic_ratio)
        self._xpos = data.xpos
        self._xmat = data.xmat
        self._cvel = data.cvel
        self._pair_friction = model.pair_friction
        self._pair_stick = model.pair_solreffriction
        self._view_contacts()
        self.update()
        self.update()  # Now the friction of the "last" step is set too.

    def update(self) -> None:
        """Read forces and speeds after a physics step, and set the friction for the next.

        Contacts lie at the start of MuJoCo's arena, so views of them last while their count does.
        The arrays behind them, such as `efc_force`, move from step to step.
        """
        data = self._data
        if data.ncon != self._count:
            self._view_contacts()
        if self._count:
            self._read(data.efc_force, data.efc_vel)
        else:
            self._read(_NO_ROWS, _NO_ROWS)

    def pads(self) -> PadContacts:
        """A copy of `now` to keep."""
        return self.now.copy()

    def _view_contacts(self) -> None:
        contact = self._data.contact
        self._count = self._data.ncon
        self._touching = contact.geom
        self._rows = contact.efc_address
        self._dimensions = contact.dim
        self._frames = contact.frame
        self._points = contact.pos

    @kernel
    def _read(self, force: Floats, velocity: Floats) -> None:
        """A pad that has let go keeps its last place, where its skin springs back."""
        scalars, vectors = self._scalars, self._vectors
        for pad in range(scalars.shape[1]):
            for row in (_NORMAL, _SPEED, _TWIST, _WEIGHT, _TORSION):
                scalars[row, pad] = 0.0
            vectors[_SHEAR, pad] = 0.0
            vectors[_TORQUE, pad] = 0.0
        self.support_n[0] = 0.0
        for contact in range(self._count):
            self._add(contact, force, velocity)
        for pad in range(scalars.shape[1]):
            if scalars[_WEIGHT, pad] > 0:
                scalars[_SPEED, pad] /= scalars[_WEIGHT, pad]
                scalars[_TWIST, pad] /= scalars[_WEIGHT, pad]
                x, y, z = vectors[_PLACE, pad, 0], vectors[_PLACE, pad, 1], vectors[_PLACE, pad, 2]
                size = max(math.sqrt(x * x + y * y + z * z), 1e-300)
                for axis in range(3):
                    vectors[_PLACE, pad, axis] /= size
                    vectors[_POINT, pad, axis] /= scalars[_WEIGHT, pad]
        self._switch_friction()

    @helper
    def _add(self, c: int, force: Floats, velocity: Floats) -> None:
        """A contact's normal points from its first geom to its second, on which its force acts."""
        scalars, vectors, geoms = self._scalars, self._vectors, self._geoms
        touching, frames, points = self._touching, self._frames, self._points
        xpos, xmat, cvel = self._xpos, self._xmat, self._cvel
        row, rubs = self._rows[c], self._dimensions[c] >= 3
        for side in range(2 if row >= 0 else 0):
            pad = geoms[touching[c, side], _GEOM_PAD]
            if pad < 0:
                if geoms[touching[c, side], _GEOM_BODY] == 0:
                    self.support_n[0] += force[row]
                continue
            if scalars[_WEIGHT, pad] == 0:
                vectors[_PLACE, pad] = 0.0
                vectors[_POINT, pad] = 0.0
            outward, weight = 1 - 2 * side, max(force[row], 1e-9)
            scalars[_NORMAL, pad] += force[row]
            scalars[_WEIGHT, pad] += weight
            along, across = (force[row + 1], force[row + 2]) if rubs else (0.0, 0.0)
            torsion = force[row + 3] if self._dimensions[c] >= 4 else 0.0
            scalars[_TORSION, pad] -= torsion
            if rubs:
                scalars[_SPEED, pad] += weight * math.hypot(velocity[row + 1], velocity[row + 2])
            first, second = geoms[touching[c, 0], _GEOM_BODY], geoms[touching[c, 1], _GEOM_BODY]
            for world in range(3):
                normal = frames[c, world]
                shear = along * frames[c, 3 + world] + across * frames[c, 6 + world]
                scalars[_TWIST, pad] += weight * normal * (cvel[second, world] - cvel[first, world])
                pushed = force[row] * normal + shear
                second_axis, third_axis = (world + 1) % 3, (world + 2) % 3
                body = self._pad_bodies[pad]
                about_second = (points[c, third_axis] - xpos[body, third_axis]) * pushed
                about_third = (xpos[body, second_axis] - points[c, second_axis]) * pushed
                for axis in range(3):
                    vectors[_TORQUE, pad, axis] -= outward * (
                        xmat[body, 3 * second_axis + axis] * about_second
                        + xmat[body, 3 * third_axis + axis] * about_third
                    )
                    lever = points[c, world] - xpos[body, world]
                    vectors[_POINT, pad, axis] += weight * xmat[body, 3 * world + axis] * lever
                    share = outward * xmat[body, 3 * world + axis]
                    vectors[_PLACE, pad, axis] += share * weight * normal
                    vectors[_SHEAR, pad, axis] -= share * shear
                    vectors[_TORQUE, pad, axis] -= share * torsion * normal

    @helper
    def _switch_friction(self) -> None:
        """MuJoCo has one coefficient, and stops a slide exponentially where Coulomb stops it dead.

        A fast stopping rate would cure the second, but at speed it lifts the pad off the surface.
        So the rate falls as the speed grows, which asks for a bounded deceleration.
        """
        scalars, friction = self._scalars, self._pair_friction
        pair_pads, stick = self._pair_pads, self._pair_stick
        slowest, fastest = _STICK_RATES_HZ
        for pad in range(scalars.shape[1]):
            stuck = math.exp(-((_rubbing_m_s(scalars, pad) / STRIBECK_SPEED_M_S) ** 2))
            scalars[_FRICTION, pad] = scalars[_NEXT_FRICTION, pad]
            scalars[_NEXT_FRICTION, pad] = self._sliding + (self._static - self._sliding) * stuck
        for pair in range(len(pair_pads)):
            pad = pair_pads[pair]
            if pad >= 0:
                friction[pair, 0] = friction[pair, 1] = scalars[_NEXT_FRICTION, pad]
                friction[pair, 2] = scalars[_NEXT_FRICTION, pad] * PATCH_RADIUS_M
                rate = _STOPPING_M_S2 / (_rubbing_m_s(scalars, pad) + 1e-9)
                rate = min(max(rate, slowest), fastest)
                stick[pair, 1] = -rate / 2  # MuJoCo divides it by the impedance, 0.5.


@in_place
def _rubbing_m_s(scalars: np.ndarray, pad: int) -> float:
    return math.hypot(scalars[_SPEED, pad], scalars[_TWIST, pad] * PATCH_RADIUS_M)
