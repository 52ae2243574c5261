"""Whether the arm can bring the open hand to a grasp, and lift it, without striking anything."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.robot.furniture import lab_solids
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import ARM, JOINTS
from slip_control.sim import scene
from slip_control.sim.container import BODY
from slip_control.sim.reach import Reach
from slip_control.sim.simulator import SimSettings

CLEARANCE_M = 0.003
OUT_OF_REACH, BLOCKED = "out of the arm's reach", "no clear way in or up"
_OBSTACLE, _OWN_ARM = 1, 2
_FIXED_LINKS = ("world", "shoulder_link")
_LONG_LINKS = ("upper_arm_link", "forearm_link")


class Way(NamedTuple):
    """A grasp with its approach, and the arm's joints there, shape (6,)."""

    grasp: GraspSettings
    arm: np.ndarray


class Access:
    """Follows the same straight lines as the task: to the approach's start, in, and up."""

    def __init__(self, settings: SimSettings) -> None:
        self._settings = settings
        spec = scene.build_spec(settings.object, settings.hand, settings.lab)
        touched = {pair.geomname2 for pair in spec.pairs if pair.geomname1 in scene.PADS}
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
            box, size = solid.is_box, solid.size
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX if box else mujoco.mjtGeom.mjGEOM_CYLINDER,
                size=np.divide(size, 2) if box else (size[1], size[0] / 2, 0),
                pos=solid.pose[:3, 3],
                contype=0,
                conaffinity=_OBSTACLE,
            )
        self._model = spec.compile()
        self._data, self._reach = mujoco.MjData(self._model), Reach(self._model)

    def find(self, grasp: GraspSettings) -> Way | str:
        """The first way in that is clear, or why there is none."""
        lab, height_m = self._settings.lab, self._settings.object.height_m
        home, palm = grasp.home(), grasp.palm_pose(lab.object_centre(height_m))
        there = self._reach.line(home, palm)
        up = (
            None if there is None else self._reach.line(there[-1], _moved(palm, (0, 0, lab.lift_m)))
        )
        if up is None:
            return OUT_OF_REACH
        if not (self._is_clear(up[:1]) and self._is_clear(up, with_object=False)):
            return BLOCKED
        for offset in self._approaches(grasp, palm):
            out = self._reach.line(up[0], _moved(palm, offset))
            if out is None or not self._is_clear(out, between=5):
                continue
            first = self._reach.line(home, _moved(palm, offset))
            same = first is not None and np.allclose(first[-1], out[-1], atol=1e-3)
            if first is not None and same and self._is_clear(first, between=2):
                approach = {"approach_m": tuple(offset.round(4).tolist())}
                return Way(grasp.model_copy(update=approach), up[0, ARM])
        return BLOCKED

    def _approaches(self, grasp: GraspSettings, palm: np.ndarray) -> Iterator[np.ndarray]:
        """From above; or from behind the hand, by the way that its digits point."""
        above = grasp.approach(self._settings.object.height_m)
        yield above
        for back in ((0, 0.4, -1), (0, 0.9, -1), (0, 0, -1), (0, 1, -0.5)):
            away = palm[:3, :3] @ back / np.linalg.norm(back)
            for way in (away, away * (1, 1, 0), away + np.array([0, 0, 1])):
                yield 0.12 * way / np.linalg.norm(way)

    def _is_clear(self, path: np.ndarray, between: int = 1, *, with_object: bool = True) -> bool:
        model, data = self._model, self._data
        data.qpos[len(JOINTS) + 2] = model.qpos0[len(JOINTS) + 2] + (0 if with_object else 10)
        for start, end in zip(path, [*path[1:], path[-1]], strict=True):
            for step in range(between):
                data.qpos[: len(JOINTS)] = start + (end - start) * step / between
                mujoco.mj_kinematics(model, data)
                mujoco.mj_collision(model, data)
                if data.ncon:
                    return False
        return True


def _moved(pose: np.ndarray, offset: np.ndarray | tuple[float, ...]) -> np.ndarray:
    moved = pose.copy()
    moved[:3, 3] += offset
    return moved
