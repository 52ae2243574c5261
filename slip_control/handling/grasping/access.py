"""Reachability and collision checks of a grasp's approach and lift."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.robot.furniture import lab_solids
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.description import PAD_GEOMS
from slip_control.robot.shadow.joints import ARM, JOINTS
from slip_control.sim import scene
from slip_control.sim.arm_planner import Reach
from slip_control.sim.container import BODY
from slip_control.sim.settings import SimSettings

CLEARANCE_M = 0.003
OUT_OF_REACH = "out of the arm's reach"
BLOCKED = "no clear way in or up"
_OBSTACLE = 1
_OWN_ARM = 2
_FIXED_LINKS = ("world", "shoulder_link")
_LONG_LINKS = ("upper_arm_link", "forearm_link")


class ReachableGrasp(NamedTuple):
    """A grasp with its approach vector, and the arm's joints at it, shape (6,), rad."""

    grasp: GraspSettings
    arm: np.ndarray


class ApproachPlanner:
    """Finds a collision-free approach to a grasp.

    It checks the task's own straight-line moves: home to pre-grasp, pre-grasp to grasp, and lift.
    """

    def __init__(self, settings: SimSettings) -> None:
        self._settings = settings
        spec = scene.build_spec(settings.object, settings.hand, settings.lab)
        touched = {pair.geomname2 for pair in spec.pairs if pair.geomname1 in PAD_GEOMS}
        for pair in list(spec.pairs):
            spec.delete(pair)
        for geom in spec.geoms:
            link = geom.parent.name
            if link == BODY:
                geom.conaffinity = _OBSTACLE * (geom.name in touched)
            elif geom.group == scene.SOLID_GROUP and link not in _FIXED_LINKS:
                geom.contype = _OBSTACLE | _OWN_ARM * link.startswith("rh_")
                geom.conaffinity = _OWN_ARM * (link in _LONG_LINKS)
                geom.margin = CLEARANCE_M
        for solid in lab_solids(settings.lab, settings.object.height_m):
            box = solid.is_box
            size = solid.size
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX if box else mujoco.mjtGeom.mjGEOM_CYLINDER,
                size=np.divide(size, 2) if box else (size[1], size[0] / 2, 0),
                pos=solid.pose[:3, 3],
                contype=0,
                conaffinity=_OBSTACLE,
            )
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._reach = Reach(self._model)

    def find(self, grasp: GraspSettings) -> ReachableGrasp | str:
        """The grasp with its first collision-free approach, or why there is none."""
        lab = self._settings.lab
        height_m = self._settings.object.height_m
        home = grasp.home()
        palm = grasp.palm_pose(lab.object_centre(height_m))
        to_grasp = self._reach.line(home, palm)
        lift = (
            None
            if to_grasp is None
            else self._reach.line(to_grasp[-1], _translated(palm, (0, 0, lab.lift_m)))
        )
        if lift is None:
            return OUT_OF_REACH
        if not (self._is_clear(lift[:1]) and self._is_clear(lift, with_object=False)):
            return BLOCKED
        for offset in self._approach_offsets(grasp, palm):
            retreat = self._reach.line(lift[0], _translated(palm, offset))
            if retreat is None or not self._is_clear(retreat, between=5):
                continue
            to_pregrasp = self._reach.line(home, _translated(palm, offset))
            same_branch = to_pregrasp is not None and np.allclose(
                to_pregrasp[-1], retreat[-1], atol=1e-3
            )
            if to_pregrasp is not None and same_branch and self._is_clear(to_pregrasp, between=2):
                approach = {"approach_m": tuple(offset.round(4).tolist())}
                return ReachableGrasp(grasp.model_copy(update=approach), lift[0, ARM])
        return BLOCKED

    def _approach_offsets(self, grasp: GraspSettings, palm: np.ndarray) -> Iterator[np.ndarray]:
        """Pre-grasp offsets in the world, m: from above, then from behind the hand."""
        above = grasp.approach(self._settings.object.height_m)
        yield above
        for back in ((0, 0.4, -1), (0, 0.9, -1), (0, 0, -1), (0, 1, -0.5)):
            away = palm[:3, :3] @ back / np.linalg.norm(back)
            for direction in (away, away * (1, 1, 0), away + np.array([0, 0, 1])):
                yield 0.12 * direction / np.linalg.norm(direction)

    def _is_clear(self, path: np.ndarray, between: int = 1, *, with_object: bool = True) -> bool:
        model = self._model
        data = self._data
        data.qpos[len(JOINTS) + 2] = model.qpos0[len(JOINTS) + 2] + (0 if with_object else 10)
        for start, end in zip(path, [*path[1:], path[-1]], strict=True):
            for step in range(between):
                data.qpos[: len(JOINTS)] = start + (end - start) * step / between
                mujoco.mj_kinematics(model, data)
                mujoco.mj_collision(model, data)
                if data.ncon:
                    return False
        return True


def _translated(pose: np.ndarray, offset: np.ndarray | tuple[float, ...]) -> np.ndarray:
    moved = pose.copy()
    moved[:3, 3] += offset
    return moved
