"""Reachability and collision checks of a grasp's approach, its lift and the task's moves."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import mujoco
import numpy as np

from slip_control.handling.grasping.loads import CARRY, Changes
from slip_control.handling.grasping.spheres import hand_geoms
from slip_control.robot.furniture import lab_solids
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.sim import scene
from slip_control.sim.arm_planner import Reach
from slip_control.sim.container import BODY
from slip_control.sim.simulator import PLACEMENT_ERROR_M
from slip_control.trials.scenario import Scenario
from slip_control.trials.task_spec import Move, load_task

CLEARANCE_M = 0.003
OUT_OF_REACH = "out of the arm's reach"
BLOCKED = "no clear way in or up"
_OVER_STAND_M = 0.0003
_APPROACH_M = 0.12
_APPROACHES_TRIED = 3
_OBSTACLE, _OBJECT, _OWN_ARM = 1, 2, 4
_WRIST_JOINTS = 3
_NEARER_M = (0.2, 0.4)


class ReachableGrasp(NamedTuple):
    """A grasp with its approach vector, the arm's joints at it, and the settings that it needs."""

    grasp: GraspSettings
    arm: np.ndarray
    settings: Changes = {}  # noqa: RUF012 (it is never changed)


class ApproachPlanner:
    """Finds a collision-free approach to a grasp.

    It checks the task's own straight-line moves: home to pre-grasp, pre-grasp to grasp, and lift.
    The moves of that task and of `carry` must be within reach too.
    """

    def __init__(self, settings: Scenario) -> None:
        self._settings = settings
        self._robot = robot = settings.robot.load()
        spec = scene.build_spec(settings.object, settings.hand, settings.lab, robot, contacts=False)
        for solid in lab_solids(settings.lab, settings.object.height_m):
            box = solid.is_box
            size = solid.size
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX if box else mujoco.mjtGeom.mjGEOM_CYLINDER,
                size=np.divide(size, 2) if box else (size[1], size[0] / 2, 0),
                pos=solid.pose[:3, 3],
                margin=_OVER_STAND_M if solid.name == "stand" else CLEARANCE_M,
                contype=0,
                conaffinity=_OBSTACLE,
            )
        model = spec.compile()
        on_hand = hand_geoms(model, robot)
        # An arm's base and first link stand on the table, and its wrist carries the hand.
        joints = model.body_jntadr[model.body_weldid]
        long_links = range(1, len(robot.arm.joints) - _WRIST_JOINTS)
        parts = spec.body(BODY).geoms
        for geom in parts[1:] or parts:
            geom.conaffinity = _OBJECT
            geom.margin = PLACEMENT_ERROR_M
        for geom in spec.geoms:
            joint = joints[geom.parent.id]
            if geom.group == scene.SOLID_GROUP and geom.parent.name != BODY and joint > 0:
                is_face = (
                    bool(robot.hand.adhesion) and geom.parent.name in robot.hand.touching_links
                )
                geom.contype = _OBSTACLE | _OBJECT * (not is_face) | _OWN_ARM * (geom.id in on_hand)
                geom.conaffinity = _OWN_ARM * (joint in long_links)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._reach = Reach(self._model, robot)
        self._standing = self._model.qpos0[len(robot.joints) :][:3]

    def find(self, grasp: GraspSettings) -> ReachableGrasp | str:
        """The grasp with its first collision-free approach, or why there is none."""
        lab = self._settings.lab
        home = grasp.home(self._robot)
        palm = grasp.palm_pose(lab.object_centre(self._settings.object.height_m))
        if (to_grasp := self._reach.line(home, palm)) is None:
            return OUT_OF_REACH
        at_grasp = to_grasp[-1]
        if not self._is_clear(at_grasp[None]):
            return BLOCKED
        offsets = (one for one in self._offsets(grasp, palm) if self._lets_go(at_grasp, one))
        for offset in islice(offsets, _APPROACHES_TRIED):
            retreat = self._reach.line(at_grasp, _translated(palm, offset))
            if retreat is None or not self._is_clear(retreat, between=5):
                continue
            to_pregrasp = self._reach.line(home, _translated(palm, offset))
            if to_pregrasp is not None and self._is_clear(to_pregrasp, between=2):
                break
        else:
            return BLOCKED
        # An arm with a joint to spare arrives otherwise than it would straight from home.
        way_in = self._reach.line(to_pregrasp[-1], palm)
        lifted = _translated(palm, (0, 0, lab.lift_m))
        lift = None if way_in is None else self._reach.line(way_in[-1], lifted)
        if lift is None or not self._can_move(lift[-1], lifted):
            return OUT_OF_REACH
        if not self._is_clear(lift, with_object=False):
            return BLOCKED
        approach = {"approach_m": tuple((offset.round(4) + 0.0).tolist())}
        return ReachableGrasp(grasp.model_copy(update=approach), lift[0, self._robot.arm_joints])

    def _can_move(self, lifted: np.ndarray, palm: np.ndarray) -> bool:
        for task in dict.fromkeys((self._settings.task.name, CARRY)):
            joints, offset, seen = lifted, np.zeros(3), {(0.0, 0.0, 0.0): lifted}
            for step in load_task(task).steps:
                if isinstance(step, Move):
                    offset = offset + np.mean([step.ahead_m, step.left_m, step.up_m], axis=1)
                    if (place := tuple(offset.round(4))) not in seen:
                        if (path := self._reach.line(joints, _translated(palm, offset))) is None:
                            return False
                        seen[place] = path[-1]
                    joints = seen[place]
        return True

    def _offsets(self, grasp: GraspSettings, palm: np.ndarray) -> Iterator[np.ndarray]:
        """Pre-grasp offsets in the world, m: from above, then ever further from straight back."""
        yield grasp.approach(self._settings.object.height_m)
        back = -palm[:3, :3] @ grasp.object_position_m
        turns = np.arange(120)
        up = 1 - 1.15 * (turns + 0.5) / len(turns)
        around = turns * np.pi * (3 - np.sqrt(5))
        level = np.sqrt(1 - up**2)
        directions = np.column_stack([level * np.cos(around), level * np.sin(around), up])
        directions = np.vstack([back / np.linalg.norm(back), directions])
        yield from _APPROACH_M * directions[np.argsort(-directions @ back)[:60]]

    def _lets_go(self, joints: np.ndarray, offset: np.ndarray) -> bool:
        """Whether the open hand clears the object that way. Moving the object needs no arm."""
        shares = np.geomspace(0.04, 1, 12)
        return not any(self._collides(joints, self._standing - one * offset) for one in shares)

    def _is_clear(self, path: np.ndarray, between: int = 1, *, with_object: bool = True) -> bool:
        place = self._standing + np.array([0, 0, 0 if with_object else 10])
        return not any(
            self._collides(start + (end - start) * step / between, place)
            for start, end in zip(path, [*path[1:], path[-1]], strict=True)
            for step in range(between)
        )

    def _collides(self, joints: np.ndarray, object_place: np.ndarray) -> bool:
        self._data.qpos[: len(joints) + 3] = *joints, *object_place
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return bool(self._data.ncon)


def find_from_nearer(
    scenario: Scenario, planner: Callable[[float], ApproachPlanner], grasp: GraspSettings
) -> ReachableGrasp | str:
    """A stand that is still in its default place is brought nearer if the arm needs that.

    Args:
        planner: Gives that of the scenario with another `lab.stand_x_m`.
    """
    lab, usual = scenario.lab, LabSettings()
    movable = (lab.stand_x_m, lab.stand_y_m) == (usual.stand_x_m, usual.stand_y_m)
    grasp = grasp.model_copy(update={"planned_mass_kg": scenario.object.mass_kg})
    for nearer_m in (0.0, *_NEARER_M) if movable else (0.0,):
        x_m = round(lab.stand_x_m - nearer_m, 6)
        if (way := planner(x_m).find(grasp)) is not OUT_OF_REACH:
            break
    if isinstance(way, str) or not nearer_m:
        return way
    return way._replace(settings={"lab.stand_x_m": x_m})


def _translated(pose: np.ndarray, offset: np.ndarray | tuple[float, ...]) -> np.ndarray:
    moved = pose.copy()
    moved[:3, 3] += offset
    return moved
