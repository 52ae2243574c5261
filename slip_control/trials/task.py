"""The experiment as a script: reach, grasp, lift, pour, hold."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from slip_control.grip.status import GRIPPING_STATES, GripStatus, State
from slip_control.robot.assembly import WORLD
from slip_control.robot.lab import APPROACH_CLEARANCE_M as APPROACH_CLEARANCE_M
from slip_control.robot.lab import GraspSettings, LabSettings
from slip_control.robot.robot import Robot, reference_robot
from slip_control.sim.arm_planner import PEAK_ACCELERATION, Reach, UnreachableError
from slip_control.sim.scene import robot_spec
from slip_control.trials.disturbance import DISTURBED_HOLD_S, HOLD_S, DisturbanceSettings

FEEL_FOR_STAND_M = 0.015
SHAKE_M, SHAKE_M_S2 = 0.1, 2.0
SQUEEZE_RAD, SQUEEZE_RAD_S = 0.03, 0.5

_GRASP_OVER = GRIPPING_STATES | {State.EMPTY_HAND, State.DROPPED, State.RELEASING}

Steps = Iterator[None]
"""A script yields whenever it waits; whoever runs it lets time pass and resumes it."""


class TaskError(RuntimeError):
    """The experiment cannot go on. The hand keeps its last command."""


class Rig(Protocol):
    """The robot and the funnel as the script sees them, in one process or across ROS."""

    @property
    def time_s(self) -> float: ...
    @property
    def status(self) -> GripStatus: ...
    @property
    def alarms(self) -> int: ...
    @property
    def pouring(self) -> bool: ...
    def move_palm(self, pose: np.ndarray, duration_s: float, *, straight: bool) -> Steps: ...
    def grasp(self) -> Steps: ...
    def release(self) -> Steps: ...
    def squeeze(self, extra_rad: float, speed_rad_s: float) -> Steps: ...
    def pour(self) -> Steps: ...
    def tap(self) -> Steps: ...


class Task:
    """The script of the pouring experiment, which moves a `Rig`.

    Args:
        object_height_m: Tells the arm where to reach. The grip loop is not told.
        pause_s: From the end of the lift to the start of the pour.

    Attributes:
        stage: What it is doing now.
        began_s: When each stage so far began.
    """

    def __init__(
        self,
        rig: Rig,
        lab: LabSettings,
        grasp: GraspSettings,
        disturbance: DisturbanceSettings,
        object_height_m: float,
        pause_s: float,
        robot: Robot | None = None,
    ) -> None:
        self._robot = robot or reference_robot()
        self._rig = rig
        self._disturbance = disturbance
        self._pause_s = pause_s
        taught = grasp.taught_palm_pose(robot)
        self._pose = (
            grasp.palm_pose(lab.object_centre(object_height_m)) if taught is None else taught
        )
        self._approach_m = grasp.approach(object_height_m)
        vendor = lab.robot and taught is None
        self._vendor = Reach(robot_spec(lab).compile()) if vendor else None
        self._joints = grasp.home(robot)
        self._lift_m = lab.lift_m
        self.stage = "tare"
        self.began_s: dict[str, float] = {}

    def experiment(self) -> Steps:
        """From the open hand at home to the end of the hold."""
        rig = self._rig
        yield from self._until(lambda: rig.status.state is State.OPEN, 10, "tare")
        self._begin("reach")
        yield from self._move_by(self._approach_m, 1.5, straight=False)
        yield from self._move(1.0)
        yield from self._wait(0.1)

        self._begin("grasp")
        yield from rig.grasp()
        yield from self._until(lambda: rig.status.state in _GRASP_OVER, 20, "grasp")
        if rig.status.state not in GRIPPING_STATES:
            raise TaskError(rig.status.reason)

        self._begin("lift")
        yield from self._move(1.2, up_m=self._lift_m)
        yield from self._wait(0.1)
        self._begin("lifted")
        yield from self._wait(self._pause_s)
        self._begin("pour")
        yield from rig.pour()
        while rig.pouring:
            yield

        self._begin("hold")
        yield from self._disturb()
        default_s = HOLD_S if self._disturbance.kind == "none" else DISTURBED_HOLD_S
        yield from self._wait(
            self.began_s["hold"] + (self._disturbance.hold_s or default_s) - rig.time_s
        )

    def set_down(self) -> Steps:
        """Put the object back on its stand; only then open the hand, and draw away."""
        rig = self._rig
        self._begin("set_down")
        # It may have slid down in the grip, so the last stretch goes by touch, until it slips.
        yield from self._move(1.5, up_m=FEEL_FOR_STAND_M)
        yield from self._wait(0.3)
        in_a_row = 0
        for up_m in np.linspace(FEEL_FOR_STAND_M, 0, 6)[1:]:
            alarms = rig.alarms
            yield from self._move(0.25, up_m=float(up_m))
            yield from self._wait(0.3)
            in_a_row = in_a_row + 1 if rig.alarms > alarms else 0
            if in_a_row == 2:  # One alarm could be anything.
                break
        yield from rig.release()
        yield from self._until(lambda: rig.status.state in (State.OPEN, State.TARING), 10, "open")
        yield from self._move_by(self._approach_m, 1.2)

    def _disturb(self) -> Steps:
        rig, kind = self._rig, self._disturbance.kind
        if kind == "arm_motion":
            duration_s = float(np.sqrt(PEAK_ACCELERATION * SHAKE_M / SHAKE_M_S2))
            for up, left in ((1, 0), (0, 0), (-1, 0), (0, 0), (0, 1), (0, 0)):
                yield from self._wait(0.2)
                yield from self._move(duration_s, self._lift_m + up * SHAKE_M, left * SHAKE_M)
        elif kind == "tap":
            for _ in range(5):
                yield from self._wait(0.8)
                yield from rig.tap()
        elif kind == "squeeze":
            for extra_rad in (SQUEEZE_RAD, 0.0) * 2:
                yield from self._wait(1.0)
                yield from rig.squeeze(extra_rad, SQUEEZE_RAD_S)

    def _begin(self, stage: str) -> None:
        self.stage, self.began_s[stage] = stage, self._rig.time_s

    def _move(self, duration_s: float, up_m: float = 0.0, left_m: float = 0.0) -> Steps:
        return self._move_by(np.array([0, left_m, up_m]), duration_s)

    def _move_by(self, offset_m: np.ndarray, duration_s: float, *, straight: bool = True) -> Steps:
        pose = self._pose.copy()
        pose[:3, 3] += offset_m
        if self._vendor:  # The planners know our robot; ask for its pose at the same joint angles.
            path = self._vendor.line(self._joints, pose)
            if path is None:
                raise UnreachableError(f"the arm cannot reach {pose[:3, 3].round(3).tolist()} m")
            self._joints = path[-1]
            pose = self._robot.chain(WORLD, self._robot.hand.palm).pose(self._joints)
        return self._rig.move_palm(pose, duration_s, straight=straight)

    def _wait(self, duration_s: float) -> Steps:
        end_s = self._rig.time_s + duration_s
        while self._rig.time_s < end_s - 1e-9:
            yield

    def _until(self, done: Callable[[], bool], timeout_s: float, what: str) -> Steps:
        end_s = self._rig.time_s + timeout_s
        while not done():
            if self._rig.time_s > end_s:
                raise TaskError(
                    f"the hand did not {what} in {timeout_s:g} s: {self._rig.status.reason}"
                )
            yield
