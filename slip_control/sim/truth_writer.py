"""Gathers a row of truth from the simulator's state."""

import math

import mujoco
import numpy as np

from slip_control.arrays import Floats, Floats2D, StridedFloats
from slip_control.kernels import kernel, slotted
from slip_control.robot.robot import Robot
from slip_control.sim.contacts import Contacts
from slip_control.sim.container import BODY
from slip_control.sim.truth import HOLDING_PADS, TOUCH_N


@slotted
class TruthWriter:
    """Fills rows in the order of `truth.columns`.

    Args:
        stuck: The sensor model's share of each patch that has not slipped, which it keeps current.

    Attributes:
        arm_speed_rad_s: Of the fastest arm joint, at the last row.
        in_fingertips: `truth.in_fingertips` of that row.
    """

    arm_speed_rad_s: float
    in_fingertips: bool
    _arm_speeds: Floats
    _contacts: Contacts
    _stuck: StridedFloats
    _object: int
    _palm: int
    _xpos: Floats2D
    _xquat: Floats2D

    def __init__(
        self, data: mujoco.MjData, robot: Robot, contacts: Contacts, stuck: np.ndarray
    ) -> None:
        self.arm_speed_rad_s = 0.0
        self.in_fingertips = False
        self._arm_speeds = data.qvel[robot.arm_joints]
        self._contacts = contacts
        self._stuck = stuck
        self._object = data.body(BODY).id
        self._palm = data.body(robot.hand.palm).id
        self._xpos = data.xpos
        self._xquat = data.xquat

    @kernel
    def write(
        self,
        rows: Floats2D,
        tick: int,
        time_s: float,
        load_n: float,
        added_kg: float,
        pouring: bool,
        carried_n: float,
    ) -> None:
        """Fill the row of that tick. `carried_n` is what a second hand bears."""
        row, contacts = rows[tick], self._contacts
        now = contacts.now
        pads = len(now.normal_n)
        load = 1 + 2 * pads
        row[0] = time_s
        row[load] = load_n
        row[load + 1] = added_kg
        row[load + 2] = pouring
        row[-1] = contacts.support_n[0] + carried_n
        touching = 0
        for pad in range(pads):
            touching += now.normal_n[pad] > TOUCH_N
            row[1 + pad] = now.normal_n[pad]
            row[1 + pads + pad] = now.speed_m_s[pad]
            column, shear_n = len(row) - 1 - 4 * pads + pad, now.shear_n[pad]
            row[column] = self._stuck[pad]
            row[column + pads] = now.twist_rad_s[pad]
            row[column + 2 * pads] = math.sqrt(shear_n[0] ** 2 + shear_n[1] ** 2 + shear_n[2] ** 2)
            row[column + 3 * pads] = contacts.torsion_nm[pad]
        self.in_fingertips = touching >= HOLDING_PADS
        xpos, xquat = self._xpos, self._xquat
        for index, body in enumerate((self._object, self._palm)):
            for part in range(7):
                value = xpos[body, part] if part < 3 else xquat[body, part - 3]
                row[load + 3 + 7 * index + part] = value
        fastest = 0.0
        for speed in self._arm_speeds:
            fastest = max(fastest, abs(speed))
        self.arm_speed_rad_s = fastest
