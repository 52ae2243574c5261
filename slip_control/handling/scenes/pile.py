"""The small simulation in which parts come to rest."""

from collections.abc import Sequence

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.handling.scenes.bodies import PartBodies, add_scene, contact_pieces
from slip_control.handling.scenes.parts import Part
from slip_control.handling.scenes.settings import SceneSettings

STEP_S = 0.004
_DRAG_HZ = (12.0,) * 3 + (6.0,) * 3
"""Of moving and of turning. It shortens the bouncing, and changes no pose of rest."""
_STILL_M_S = 0.004
_QUITE_STILL_M_S = 0.001
_STEPS_A_LOOK = 10
_LONGEST_S = 4.0


def turned(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Points of a part's frame, shape (n, 3), where its pose, shape (7,), puts them."""
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, np.ascontiguousarray(pose[3:]))
    return points @ matrix.reshape(3, 3).T + pose[:3]


def as_pose(place_m: Sequence[float] | np.ndarray, turn: Rotation) -> np.ndarray:
    return np.concatenate([place_m, np.roll(turn.as_quat(), 1)])


class Pile:
    """The container with all the parts parked, compiled once."""

    def __init__(self, parts: Sequence[Part], scene: SceneSettings) -> None:
        spec = mujoco.MjSpec()
        spec.option.timestep = STEP_S
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.impratio = 10
        spec.option.tolerance = 1e-6
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        names = add_scene(spec, parts, scene)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.bodies = PartBodies(self.model, self.data, names)
        self._awake = mujoco.MjData(self.model)  # Sleeping parts have no contacts to look at.
        masses = self.model.body_mass[self.bodies.ids]
        inertias = self.model.body_inertia[self.bodies.ids].min(axis=1)
        self._drag = np.column_stack([masses] * 3 + [inertias] * 3) * _DRAG_HZ
        self._area_m = scene.size_m[:2]
        self._corners = [
            np.vstack([piece.vertices for piece in contact_pieces(part.shape)]) for part in parts
        ]
        self.bodies.place_all(np.empty((0, 7)))

    def bounds(self, index: int, pose: np.ndarray) -> np.ndarray:
        """The lowest and the highest corner of a part's box in that pose, shape (2, 3)."""
        points = turned(self._corners[index], pose)
        return np.array([points.min(axis=0), points.max(axis=0)])

    def overlapping(self, depth_m: float) -> np.ndarray:
        """The pairs of bodies that are deeper than that in each other, shape (k, 2)."""
        self._awake.qpos[:] = self.data.qpos
        mujoco.mj_kinematics(self.model, self._awake)
        mujoco.mj_collision(self.model, self._awake)
        contacts = self._awake.contact
        return self.model.geom_bodyid[contacts.geom[contacts.dist < -depth_m]]

    def holds(self, count: int) -> bool:
        """Whether the first parts are inside. One may stand out, but not with its centre."""
        centres = self.data.xipos[self.bodies.ids[:count]]
        return bool((2 * np.abs(centres[:, :2]) < self._area_m).all() and (centres[:, 2] > 0).all())

    def settle(self) -> bool:
        """Simulate until every part is still. False if that takes too long."""
        return self._run(_STILL_M_S, 1.0)

    def settle_fully(self) -> bool:
        """The same with little drag, which lets a part fall that was only creeping."""
        self.bodies.wake()
        return self._run(_QUITE_STILL_M_S, 0.25)

    def _run(self, still_m_s: float, drag: float) -> bool:
        self.model.opt.sleep_tolerance = still_m_s
        self.model.dof_damping[self.bodies.dofs] = drag * self._drag
        for _ in range(round(_LONGEST_S / STEP_S / _STEPS_A_LOOK)):
            mujoco.mj_step(self.model, self.data, _STEPS_A_LOOK)
            if not self.data.ntree_awake:
                return True
        return False
