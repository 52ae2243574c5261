"""The hold on one part: a weld that lasts only while its load is within the contact's limits."""

import math

import mujoco
import numpy as np

from slip_control.sim.adhesion.footprint import Footprint
from slip_control.sim.adhesion.protocol import Loss

_TORQUE_SCALE = 2.0
"""With it, the weld's last three rows are angles and torques."""
_SMOOTHING_S = 0.006
"""A shorter overload does not part the surfaces."""
_SLIDING_M_S = 0.002
_STEERING_S_M = 20.0
"""How strongly the velocity of a slide turns the friction against itself."""
_SEATING_RAD_S, _SEATING_M_S = 2.0, 0.03
_SEATS_BELOW = 0.7
_REFIT_M = 0.0003
_FRICTION_INVERSE_KG = 0.1
"""MuJoCo lets dry friction creep in proportion to this, which is else the mount's own."""
_LEAST_N = 1e-6


class Hold:
    """One of the face's mounts, and the part that is welded to it, if any.

    Attributes:
        body: The part, or 0.
        force_n: The attraction.
        wrench: What the part exerts on the face, in the face's frame, as six numbers.
        load_share: The largest of the loads over its limit.
        slide_m: How far parts have slid on this mount.
        sliding: Whether the part does so now.
    """

    footprint: Footprint

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, name: str) -> None:
        self._model = model
        self._data = data
        self._mount = model.body(name).id
        self._face = int(model.body_parentid[self._mount])
        self._weld = model.equality(name).id
        joint = model.body_jntadr[self._mount]
        dofs = slice(model.jnt_dofadr[joint], model.jnt_dofadr[joint] + 3)
        self._place = data.qpos[model.jnt_qposadr[joint] :][:3]
        self._velocity = data.qvel[dofs]
        self._friction = model.dof_frictionloss[dofs]
        self._axes = data.xmat[self._face].reshape(3, 3)
        self._radius_m = math.sqrt(model.dof_armature[dofs][2] / model.dof_armature[dofs][0])
        model.dof_invweight0[dofs] = _FRICTION_INVERSE_KG / np.array([1, 1, self._radius_m**2])
        model.eq_data[self._weld, :11] = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, _TORQUE_SCALE]
        self._target = model.eq_data[self._weld, 3:10]
        self._unseated = (0.0, 0.0, 0.0)
        self._was_at = [0.0, 0.0, 0.0]
        self._fitted_at_m = 0.0
        self.body = 0
        self.force_n = self.load_share = self.slide_m = 0.0
        self.wrench = [0.0] * 6
        self.sliding = False

    @property
    def is_welded(self) -> bool:
        """MuJoCo undoes the weld when it resets the scene, as it does after a divergence."""
        return bool(self._data.eq_active[self._weld])

    @property
    def has_moved(self) -> bool:
        """Whether the part has slid so far that its footprint must be found again."""
        return self.slide_m - self._fitted_at_m > _REFIT_M

    def take(self, body: int, footprint: Footprint) -> None:
        """Weld the part where it is. The face no longer collides with it."""
        model, data = self._model, self._data
        self._place[:] = self._velocity[:] = 0
        self._was_at = [0.0, 0.0, 0.0]
        self._friction[:] = _LEAST_N
        inverse = data.xquat[body] * (1, -1, -1, -1)
        mujoco.mju_rotVecQuat(self._target[:3], data.xpos[self._face] - data.xpos[body], inverse)
        mujoco.mju_mulQuat(self._target[3:], inverse, data.xquat[self._face])
        model.eq_obj1id[self._weld] = self.body = body
        data.eq_active[self._weld] = True
        self._exclude(self._mount, body)
        self.refit(footprint)

    def refit(self, footprint: Footprint) -> None:
        self.footprint = footprint
        self._unseated = footprint.seat
        self._fitted_at_m = self.slide_m

    def let_go(self) -> None:
        self._data.eq_active[self._weld] = False
        self._model.eq_obj1id[self._weld] = 0
        self._exclude(self.body, self._mount)
        self._friction[:] = self._place[:] = self._velocity[:] = 0
        self.body = 0
        self.force_n = self.load_share = 0.0
        self.wrench = [0.0] * 6
        self.sliding = False

    def measure(self, elapsed_s: float) -> None:
        """Read the load of the last physics step, and follow the slide."""
        data = self._data
        row = int(data.efc_id[: data.ne].searchsorted(self._weld))
        rows = data.efc_force[row : row + 6]
        fx, fy, fz = (-rows[:3] @ self._axes).tolist()
        a, b, mz = (-rows[3:]).tolist()  # In the mount's axes.
        x, y, turn = at = self._place.tolist()
        cos, sin = math.cos(turn), math.sin(turn)
        moments = (cos * a - sin * b + y * fz, sin * a + cos * b - x * fz, mz + x * fy - y * fx)
        weight = 1 - math.exp(-elapsed_s / _SMOOTHING_S)
        self.wrench = [
            old + weight * (new - old)
            for old, new in zip(self.wrench, (fx, fy, fz, *moments), strict=True)
        ]
        was_x, was_y, was_turn = self._was_at
        moved_m = math.hypot(x - was_x, y - was_y, self._radius_m * (turn - was_turn))
        self._was_at = at
        self.slide_m += moved_m
        self.sliding = moved_m > _SLIDING_M_S * elapsed_s

    def bear(self, force_n: float, friction: float) -> Loss | None:
        """Set the limits that follow from an attraction. Gives the way in which it comes off."""
        self.force_n = force_n
        fx, fy, pull_n, mx, my, mz = self.wrench
        x, y = self.footprint.centre_m
        tipping_n = float((self.footprint.tipping @ (mx - y * pull_n, my + x * pull_n)).max())
        if pull_n + tipping_n > force_n:
            return "shear" if self.sliding else "pull-off" if pull_n > tipping_n else "peel"
        shear_n = self._limit_friction(friction * (force_n - pull_n), fx, fy, mz)
        worst_n = pull_n + max(tipping_n, shear_n / friction)
        self.load_share = max(worst_n, 0.0) / max(force_n, _LEAST_N)
        return None

    def seat(self, elapsed_s: float) -> None:
        """Draw the part towards lying flat on the face, while the hold has strength to spare."""
        gap_m, along_x, along_y = self._unseated
        left_s = max(abs(gap_m) / _SEATING_M_S, math.hypot(along_x, along_y) / _SEATING_RAD_S)
        if self.load_share > _SEATS_BELOW or not left_s:
            return
        share = min(elapsed_s / left_s, 1.0)
        self._unseated = ((1 - share) * gap_m, (1 - share) * along_x, (1 - share) * along_y)
        gap_m, along_x, along_y = share * gap_m, share * along_x, share * along_y
        turn = self._place[2]
        cos, sin = math.cos(turn), math.sin(turn)
        gap_m += along_x * self._place[0] + along_y * self._place[1]
        shift = np.zeros(3)
        mujoco.mju_rotVecQuat(shift, np.array([0, 0, gap_m]), self._target[3:])
        self._target[:3] += shift
        tilt = np.array([cos * along_y - sin * along_x, -cos * along_x - sin * along_y, 0])
        mujoco.mju_quatIntegrate(self._target[3:], tilt, 1.0)

    def _limit_friction(self, most_n: float, fx: float, fy: float, mz: float) -> float:
        """Give each of the mount's joints what the other two leave of an elliptic limit.

        Returns:
            The shear and the twist as one force.
        """
        arm_m = self.footprint.twist_arm_m
        x, y, _ = self._was_at
        loads = (fx, fy, (mz - x * fy + y * fx) / arm_m)
        vx, vy, spin = self._velocity.tolist()
        gain = _STEERING_S_M * most_n
        a, b, c = loads[0] + gain * vx, loads[1] + gain * vy, loads[2] + gain * spin * arm_m
        size_n = math.hypot(a, b, c)
        spare = max(most_n**2 - size_n**2, _LEAST_N**2)
        scale = min(most_n / size_n, 1.0) ** 2 if size_n else 1.0
        a, b, c = (math.sqrt(spare + scale * one**2) for one in (a, b, c))
        self._friction[:] = a, b, c * arm_m
        return math.hypot(*loads)

    def _exclude(self, old: int, new: int) -> None:
        """Point the exclusion of the face's collisions at another body. They must stay sorted."""
        signatures = self._model.exclude_signature
        was, now = ((min(self._face, b) << 16) + max(self._face, b) for b in (old, new))
        signatures[signatures.searchsorted(was)] = now
        signatures.sort()
