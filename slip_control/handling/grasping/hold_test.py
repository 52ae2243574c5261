"""The hold test of the HARTU project: close, lift, hold for 4 s, and score how the object moved."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.grip.first_grip import longest_grasp_s
from slip_control.grip.status import GRIPPING_STATES, State
from slip_control.handling.grasping.access import ReachableGrasp
from slip_control.handling.grasping.loads import lifted_n
from slip_control.robot.lab import GraspSettings
from slip_control.robot.robot import Robot
from slip_control.sim import truth
from slip_control.sim.arm_planner import ArmMove, Reach
from slip_control.sim.simulator import Simulator
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import Trial

HOLD_S = 4.0
DROPPED = "dropped in the hold test"
WORST_SHIFT_M, WORST_TURN_DEG = 0.005, 10.0
"""A movement of this much along or about an axis scores 0 for that axis."""
LIFT_M = 0.02
_LIFT_S = 0.45
SLOW_LIFT_S = 0.8
_HEAVY = 0.5
"""Of the weight that the first grip would hold on upright walls."""
CHECK_S, AT_REST = 0.2, 0.9995
"""The hold ends early once so long a stretch scores so well: the rest could take 0.01 at most."""


class HoldResult(NamedTuple):
    """The object's movement in the palm's axes, from the end of closing to the end of the hold."""

    shift_m: np.ndarray
    turn_deg: np.ndarray

    @property
    def score(self) -> float:
        """The mean over the six axes of max(1 - |movement| / worst movement, 0), from 0 to 1."""
        shares = np.abs([self.shift_m / WORST_SHIFT_M, self.turn_deg / WORST_TURN_DEG])
        return float(np.maximum(1 - shares, 0).mean())


class _StartAtGrasp(GraspSettings):
    """A robot that starts at its grasp."""

    def home(self, robot: Robot | None = None) -> np.ndarray:
        joints = super().home(robot)
        arm = self.taught_arm_rad or ()
        joints[: len(arm)] = arm
        return joints


def hold_test(
    scenario: Scenario, reachable: ReachableGrasp, seed: int
) -> tuple[HoldResult, Simulator] | str:
    """The loop takes its first grip by touch, and then leaves the hand as it is.

    Only for an object that is heavy for that grip does the loop go on tightening through the lift.

    Returns:
        The movement and the simulator as it ends, or why the test failed.
    """
    robot = scenario.robot.load()
    given = dict(reachable.grasp) | {"taught_arm_rad": tuple(reachable.arm.tolist())}
    grasp = _StartAtGrasp().model_copy(update=given)
    trial = Trial(scenario.model_copy(update={"grasp": grasp}), seed)
    sim = trial.sim
    while True:
        step, output = trial.step()
        if output.status.state in GRIPPING_STATES:
            break
        if output.status.state is State.EMPTY_HAND or sim.time_s > longest_grasp_s(robot.hand):
            return "the first grip failed"
        if output.status.state is State.OPEN:
            trial.loop.grasp()

    at = truth.layout(len(robot.hand.pads))
    closed = earlier = step.truth[-1]
    lifted = grasp.palm_pose(scenario.lab.object_centre(scenario.object.height_m + 2 * LIFT_M))
    path = Reach(sim.model, robot).line(grasp.home(robot), lifted)
    assert path is not None, "the lift was checked"
    heavy = lifted_n(scenario) > _HEAVY * scenario.felt_object().friction * closed[at.normal].sum()
    lift = ArmMove(path[:, robot.arm_joints], SLOW_LIFT_S if heavy else _LIFT_S)
    for frame in range(1, int(lift.duration_s / sim.period_s) + 3):
        trial.targets[robot.arm_joints] = lift.at(frame * sim.period_s)
        if heavy:
            trial.step()
        else:
            sim.command(trial.targets)
            sim.step()
    for _ in range(round(HOLD_S / CHECK_S)):
        for _ in range(round(CHECK_S / sim.period_s)):
            row = sim.step().truth[-1]
        if row[at.support] > truth.TOUCH_N or not truth.in_fingertips(row):
            return DROPPED
        if movement_between(earlier, row).score > AT_REST:
            break
        earlier = row
    return movement_between(closed, row), sim


def movement_between(before: np.ndarray, after: np.ndarray) -> HoldResult:
    """From one row of truth to another."""
    was_m, was = _object_in_palm_frame(before)
    now_m, now = _object_in_palm_frame(after)
    return HoldResult(now_m - was_m, (now * was.inv()).as_rotvec(degrees=True))


def _object_in_palm_frame(row: np.ndarray) -> tuple[np.ndarray, Rotation]:
    at = truth.layout_of(row)
    palm = row[at.palm_pose]
    held = row[at.object_pose]
    xyzw = [4, 5, 6, 3]
    to_palm = Rotation.from_quat(palm[xyzw]).inv()
    return to_palm.apply(held[:3] - palm[:3]), to_palm * Rotation.from_quat(held[xyzw])
