"""A suction cup's release in the scene: the bellows softens and lengthens, and the air pushes."""

import mujoco
import numpy as np

from slip_control.mechanics.suction.release import CupRelease, HeldCup
from slip_control.robot.adhesion_spec import Suction
from slip_control.sim.adhesion.face import FACE, steadying_inertia

_BLOWS_FOR = 10
"""The valve stays open for this many of the pressure's time constants."""
_FELT_WITHIN = 5
"""Of the vent gaps. A part that is further from the lip is out of the air's reach."""


class BlowOff:
    """One pulse of air, from the command. It borrows the face's axial joint and `qfrc_applied`.

    Args:
        level: The vacuum at the command, as a share of its rating.
        body: The part on the cup, or 0.
    """

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, cup: Suction, level: float, body: int
    ) -> None:
        self._model = model
        self._data = data
        self._law = CupRelease(**cup.release.model_dump())
        vacuum_pa = max(level * cup.vacuum_pa, 1.0)
        self._cup = HeldCup(cup.area_m2, vacuum_pa, cup.stiffness.axial_n_m, cup.damping_n_s_m)
        self._level = level
        self._body = body
        self._joint = model.joint(f"{FACE}_z")
        self._palm = int(model.body_parentid[self._joint.bodyid[0]])
        self._rest_m = np.array(cup.face_m)
        lip = data.xpos[self._joint.bodyid[0]] - data.xpos[body]
        self._spot_m = lip @ data.xmat[body].reshape(3, 3)
        self._elapsed_s = 0.0

    @property
    def level(self) -> float:
        return self._level * self._law.held_share(self._elapsed_s, self._cup)

    @property
    def is_over(self) -> bool:
        """The valve has closed, or the vacuum and the part are both gone."""
        has_closed = self._elapsed_s > self._law.delay_s + _BLOWS_FOR * self._law.rise_s
        return has_closed or not (self._body or self.level)

    def before_step(self, held: bool) -> None:
        """While the part is held, the attraction is inside the hold, and only the spring acts."""
        law, cup = self._law, self._cup
        gone = 1 - law.held_share(self._elapsed_s, cup)
        self._set_spring(
            cup.stiffness_n_m + gone * (law.stiffness_n_m - cup.stiffness_n_m),
            cup.damping_n_s_m + gone * (law.damping_n_s_m - cup.damping_n_s_m),
            gone * law.extension_m,
            self._model.body_mass[self._body] if held else 0.0,
        )
        self._data.qfrc_applied[:] = 0
        if held:
            self._damp_explicitly()
        elif self._body:
            self._blow()
        self._elapsed_s += self._model.opt.timestep

    def end(self) -> None:
        self._data.qfrc_applied[:] = 0
        self._set_spring(self._cup.stiffness_n_m, self._cup.damping_n_s_m, 0.0, 0.0)

    def _damp_explicitly(self) -> None:
        """MuJoCo's implicit damping would brake the light face, and not the part welded to it."""
        dof, damping = self._joint.dofadr, self._model.dof_damping
        self._data.qfrc_applied[dof] = -damping[dof] * self._data.qvel[dof]
        damping[dof] = 0

    def _blow(self) -> None:
        """The air's force alone. The lip pushes through its contact."""
        model, data, body = self._model, self._data, self._body
        axes = data.xmat[self._palm].reshape(3, 3)
        spot = data.xpos[body] + data.xmat[body].reshape(3, 3) @ self._spot_m
        x, y, travel_m = (spot - data.xpos[self._palm]) @ axes - self._rest_m
        gap_m = self._law.gap_m(self._elapsed_s, travel_m, self._cup)
        if np.pi * (x**2 + y**2) > self._cup.area_m2 or gap_m > _FELT_WITHIN * self._law.vent_gap_m:
            self._body = 0
            return
        ours, theirs = np.zeros((2, 3, model.nv))
        mujoco.mj_jac(model, data, ours, None, spot, self._palm)
        mujoco.mj_jac(model, data, theirs, None, spot, body)
        along = axes[:, 2] @ (theirs - ours)
        travel_m -= min(gap_m - 1e-9, 0.0)
        air_n = self._law.force_n(self._elapsed_s, travel_m, along @ data.qvel, self._cup)
        # In one step, it cannot make a light part faster than the air.
        most_n = model.body_mass[body] * self._law.air_speed_m_s / model.opt.timestep
        data.qfrc_applied[:] = min(max(air_n, -most_n), most_n) * along
        if air_n < 0:  # What vacuum is left draws the lip after the part.
            data.qfrc_applied[self._joint.dofadr] -= air_n

    def _set_spring(self, stiffness: float, damping: float, rest_m: float, load_kg: float) -> None:
        """A held part steadies the spring itself, so the joint adds only the missing inertia."""
        model, joint = self._model, self._joint
        model.jnt_stiffness[joint.id] = stiffness
        model.qpos_spring[joint.qposadr] = rest_m
        model.dof_damping[joint.dofadr] = damping
        model.dof_armature[joint.dofadr] = max(steadying_inertia(stiffness, damping) - load_kg, 0.0)
