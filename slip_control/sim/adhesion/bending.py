"""Makes the springs of the face's three hinges the same in every direction about its axis."""

import math

import mujoco

from slip_control.sim.adhesion.face import FACE


class Bending:
    """Three hinges in series are symmetric only at small angles: a diagonal tilt twists them.

    This moves their springs' rest angles so that the torques are the gradient of an energy that
    depends only on the tilt of the face's axis and the twist about it. The change is of second
    order in the angles, so it may lag by some steps.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        first, last = model.joint(f"{FACE}_rx"), model.joint(f"{FACE}_rz")
        hinges = slice(first.qposadr[0], last.qposadr[0] + 1)
        self._angles = data.qpos[hinges]
        self._rest = model.qpos_spring[hinges]
        self._ratio = float(last.stiffness[0] / first.stiffness[0])

    def reset(self) -> None:
        self._rest[:] = 0

    def update(self) -> None:
        x, y, z = self._angles.tolist()
        sin_x, cos_x = math.sin(x), math.cos(x)
        sin_y, cos_y = math.sin(y), math.cos(y)
        sin_tilt = math.hypot(sin_y, sin_x * cos_y)
        bend = math.atan2(sin_tilt, cos_x * cos_y) / sin_tilt if sin_tilt else 1.0
        twist = z + 2 * math.atan(math.tan(x / 2) * math.tan(y / 2))
        wind = self._ratio * twist / (1 + cos_x * cos_y)
        self._rest[:] = (
            x - bend * sin_x * cos_y - wind * sin_y,
            y - bend * cos_x * sin_y - wind * sin_x,
            z - twist,
        )
