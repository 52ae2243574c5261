"""Arm moves without MoveIt: inverse kinematics by mink, and minimum-jerk timing."""

from dataclasses import dataclass
from functools import cache, lru_cache

import mink
import mujoco
import numpy as np

from slip_control.robot.shadow.description import PALM_LINK
from slip_control.robot.shadow.joints import ARM, JOINTS
from slip_control.sim.scene import robot_spec

PEAK_ACCELERATION = 10 / np.sqrt(3)
"""Of a minimum-jerk move over unit distance in unit time."""
_WAYPOINT_SPACING_M = 0.02
_CARRYING_JOINTS = ARM.stop + 2
"""The arm and the wrist place the palm."""


class UnreachableError(ValueError):
    """The arm cannot put the palm where it was asked to."""


@dataclass(frozen=True)
class ArmMove:
    """Evenly spaced waypoints, shape (n, 6), rad, followed from rest to rest."""

    waypoints: np.ndarray
    duration_s: float

    def at(self, elapsed_s: float) -> np.ndarray:
        """The arm's joints that long after the start, shape (6,)."""
        share = min(max(elapsed_s / self.duration_s, 0.0), 1.0)
        along = share**3 * (10 - 15 * share + 6 * share**2) * (len(self.waypoints) - 1)
        index = min(int(along), len(self.waypoints) - 2)
        before = self.waypoints[index]
        return before + (self.waypoints[index + 1] - before) * (along - index)


@cache
def _model() -> mujoco.MjModel:
    return robot_spec().compile()


def straight_move(joints: np.ndarray, goal: np.ndarray, duration_s: float) -> ArmMove:
    """Take the palm straight from where `joints`, shape (30,), put it to a pose (4, 4)."""
    carrying = np.array(joints[:_CARRYING_JOINTS], float)
    waypoints = _waypoints(carrying.tobytes(), np.array(goal, float).tobytes())
    return ArmMove(waypoints.copy(), duration_s)


@lru_cache(maxsize=64)
def _waypoints(carrying: bytes, pose: bytes) -> np.ndarray:
    """Remembered, since the trials of a sweep mostly make the same few moves."""
    joints, goal = np.zeros(len(JOINTS)), np.frombuffer(pose).reshape(4, 4).copy()
    joints[:_CARRYING_JOINTS] = np.frombuffer(carrying)
    model = _model()
    robot = mink.Configuration(model, joints)
    start, end = robot.get_transform_frame_to_world(PALM_LINK, "body"), mink.SE3.from_matrix(goal)
    task = mink.FrameTask(PALM_LINK, "body", position_cost=1.0, orientation_cost=1.0)
    hand_stays = mink.DofFreezingTask(model, list(range(ARM.stop, len(JOINTS))))
    travel = end.translation() - start.translation()
    waypoints = [joints[ARM]]
    steps = int(np.linalg.norm(travel) / _WAYPOINT_SPACING_M) + 4
    for share in np.linspace(0, 1, steps + 1)[1:]:
        rotation = start.rotation().interpolate(end.rotation(), share)
        task.set_target(
            mink.SE3.from_rotation_and_translation(rotation, start.translation() + share * travel)
        )
        for _ in range(20):
            if np.abs(task.compute_error(robot)).max() < 1e-6:
                break
            velocity = mink.solve_ik(
                robot, [task], 1.0, "daqp", damping=1e-6, limits=[], constraints=[hand_stays]
            )
            robot.integrate_inplace(velocity, 1.0)
        else:
            raise UnreachableError(f"the arm cannot reach {np.round(goal[:3, 3], 3).tolist()} m")
        waypoints.append(robot.q[ARM])
    return np.array(waypoints)
