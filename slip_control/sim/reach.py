"""Quick inverse kinematics for the arm of any compiled robot, along the lines that it moves on."""

import mujoco
import numpy as np

from slip_control.robot.shadow.description import PALM_LINK
from slip_control.robot.shadow.joints import ARM, JOINTS

_SPACING_M, _SPACING_RAD = 0.02, 0.1
_LARGEST_STEP_RAD = 0.35
"""More than this between waypoints means that the arm is passing close to a singularity."""


class Reach:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self._palm = model.body(PALM_LINK).id
        self._jacobian = np.zeros((6, model.nv))

    def line(self, joints: np.ndarray, goal: np.ndarray) -> np.ndarray | None:
        """The joints, shape (n, 30), that take the palm straight to a pose; None if none do."""
        data = self._data
        data.qpos[: len(JOINTS)] = joints
        end, turn = np.zeros(4), np.zeros(3)
        mujoco.mju_mat2Quat(end, goal[:3, :3].ravel())
        whole = self._error(goal[:3, 3], end)
        start_m, start = data.xpos[self._palm].copy(), data.xquat[self._palm].copy()
        mujoco.mju_subQuat(turn, end, start)
        steps = max(np.linalg.norm(whole[:3]) / _SPACING_M, np.linalg.norm(turn) / _SPACING_RAD)
        path = [joints]
        for share in np.linspace(0, 1, int(steps) + 3)[1:]:
            attitude = start.copy()
            mujoco.mju_quatIntegrate(attitude, turn, share)
            if not self._solve(start_m + share * whole[:3], attitude):
                return None
            path.append(data.qpos[: len(JOINTS)].copy())
        arm, limited = np.array(path)[:, ARM], self._model.jnt_limited[ARM].astype(bool)
        low, high = self._model.jnt_range[ARM].T
        beyond = ((arm < low) | (arm > high)) & limited
        if beyond.any() or np.abs(np.diff(arm, axis=0)).max() > _LARGEST_STEP_RAD:
            return None
        return np.array(path)

    def _solve(self, position: np.ndarray, attitude: np.ndarray) -> bool:
        model, data, jacobian = self._model, self._data, self._jacobian
        for _ in range(10):
            error = self._error(position, attitude)
            if np.abs(error).max() < 1e-6:
                return True
            mujoco.mj_comPos(model, data)
            mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], self._palm)
            arm = jacobian[:, ARM]
            data.qpos[ARM] += np.linalg.solve(arm.T @ arm + 1e-8 * np.eye(6), arm.T @ error)
        return False

    def _error(self, position: np.ndarray, attitude: np.ndarray) -> np.ndarray:
        """The shift and turn that the palm still has to make, in the world's axes, shape (6,)."""
        data, turn = self._data, np.zeros(3)
        mujoco.mj_kinematics(self._model, data)
        mujoco.mju_subQuat(turn, attitude, data.xquat[self._palm])
        rotation = data.xmat[self._palm].reshape(3, 3)
        return np.concatenate([position - data.xpos[self._palm], rotation @ turn])
