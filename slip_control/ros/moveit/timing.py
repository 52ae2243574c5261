"""Timed paths of the arm, kept within the limits in `config/moveit/joint_limits.yaml`."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline

from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import ARM, ARM_JOINTS
from slip_control.ros.moveit.parameters import moveit_settings
from slip_control.sim.arm_planner import ArmMove
from slip_control.trials.task import TaskError

_POINTS_PER_WAYPOINT = 8
"""Collisions are checked at each point; at full speed they are under 5 mm apart."""


@dataclass(frozen=True)
class TimedPath:
    """`times_s` has shape (n,) and starts at 0; the rest have shape (n, 6), in rad and seconds."""

    times_s: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    accelerations: np.ndarray

    def lasting(self, duration_s: float) -> "TimedPath":
        """The same path, slowed to last that long, or longer if the arm's limits demand it."""
        speed_limit, acceleration_limit = arm_limits()
        stretch = max(
            1.0,
            duration_s / self.times_s[-1] if self.times_s[-1] > 0 else 1.0,
            np.max(np.abs(self.velocities) / speed_limit),
            np.sqrt(np.max(np.abs(self.accelerations) / acceleration_limit)),
        )
        return TimedPath(
            self.times_s * stretch,
            self.positions,
            self.velocities / stretch,
            self.accelerations / stretch**2,
        )


@cache
def arm_limits() -> tuple[np.ndarray, np.ndarray]:
    """The greatest speeds and accelerations, each of shape (6,)."""
    limits = moveit_settings()["robot_description_planning"]["joint_limits"]
    return (
        np.array([limits[name]["max_velocity"] for name in ARM_JOINTS]),
        np.array([limits[name]["max_acceleration"] for name in ARM_JOINTS]),
    )


def minimum_jerk(move: ArmMove) -> TimedPath:
    """A smooth curve through the move's waypoints, timed as the simulator's own arm times it."""
    limits = joint_limits()
    outside = (move.waypoints < limits.lower[ARM]) | (move.waypoints > limits.upper[ARM])
    if outside.any():
        name = ARM_JOINTS[int(outside.any(axis=0).argmax())]
        raise TaskError(f"the move would take {name} past its limit")
    curve = CubicSpline(np.linspace(0, 1, len(move.waypoints)), move.waypoints)
    share = np.linspace(0, 1, _POINTS_PER_WAYPOINT * len(move.waypoints))
    along = share**3 * (10 - 15 * share + 6 * share**2)
    rate = (30 * share**2 * (1 - share) ** 2 / move.duration_s)[:, None]
    rate_change = (60 * share * (1 - share) * (1 - 2 * share) / move.duration_s**2)[:, None]
    return TimedPath(
        share * move.duration_s,
        curve(along),
        curve(along, 1) * rate,
        curve(along, 2) * rate**2 + curve(along, 1) * rate_change,
    )
