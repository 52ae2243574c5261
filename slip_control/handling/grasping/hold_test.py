"""The hold test of the HARTU project: close, lift, hold for 4 s, and score how the object moved."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.grip.status import GRIPPING_STATES, State
from slip_control.handling.grasping.access import ReachableGrasp
from slip_control.robot.lab import GraspSettings
from slip_control.robot.robot import Robot
from slip_control.robot.shadow.joints import ARM, COUPLED_J1, J2
from slip_control.sim import truth
from slip_control.sim.arm_planner import ArmMove, Reach
from slip_control.sim.pour import GRAVITY
from slip_control.sim.simulator import Simulator
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import Trial

HOLD_S = 4.0
DROPPED = "dropped in the hold test"
WORST_SHIFT_M, WORST_TURN_DEG = 0.005, 10.0
"""A movement of this much along or about an axis scores 0 for that axis."""
_LIFT_M = 0.02
_LIFT_S = 0.45
_SLOW_LIFT_S = 1.5
_HEAVY = 0.5
"""Of the weight that the first grip would hold on upright walls."""
_CLOSE_WITHIN_S = 6.0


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
        joints[ARM] = self.taught_arm_rad
        return joints


def hold_test(
    scenario: Scenario, reachable: ReachableGrasp, seed: int
) -> tuple[HoldResult, Simulator] | str:
    """The loop takes its first grip by touch, and then leaves the hand as it is.

    Only for an object that is heavy for that grip does the loop go on tightening through the lift.

    Returns:
        The movement and the simulator as it ends, or why the test failed.
    """
    grasp = _StartAtGrasp(
        **reachable.grasp.model_dump() | {"taught_arm_rad": reachable.arm.tolist()}
    )
    trial = Trial(scenario.model_copy(update={"grasp": grasp}), seed)
    sim = trial.sim
    loop = trial.loop
    targets = grasp.home()
    while True:
        step = sim.step()
        output = loop.step(step.frame, step.joints)
        if output.status.state in GRIPPING_STATES:
            break
        if output.status.state is State.EMPTY_HAND or sim.time_s > _CLOSE_WITHIN_S:
            return "the first grip failed"
        if output.status.state is State.OPEN:
            loop.grasp()
        elif not np.isnan(output.target[0]):
            targets[J2] = output.target
            targets[COUPLED_J1] = 0
            sim.command(targets)

    closed = step.truth[-1]
    closed_s = sim.time_s
    lifted = grasp.palm_pose(scenario.lab.object_centre(scenario.object.height_m + 2 * _LIFT_M))
    path = Reach(sim.model).line(targets, lifted)
    assert path is not None, "the lift was checked"
    held = scenario.object
    heavy = held.mass_kg * GRAVITY > _HEAVY * held.friction * scenario.grip.first_grip_n
    lift = ArmMove(path[:, ARM], _SLOW_LIFT_S if heavy else _LIFT_S)
    for _ in range(round((lift.duration_s + HOLD_S) / FRAME_PERIOD_S)):
        if (elapsed_s := sim.time_s - closed_s) < lift.duration_s + FRAME_PERIOD_S:
            targets[ARM] = lift.at(elapsed_s)
            if heavy:
                targets[J2] = loop.step(step.frame, step.joints).target
            sim.command(targets)
        step = sim.step()
        row = step.truth[-1]
        if row[truth.OBJECT_POSE][2] - closed[truth.OBJECT_POSE][2] < _LIFT_M / 4 and (
            elapsed_s > lift.duration_s
        ):
            return DROPPED
    was_m, was = _object_in_palm_frame(closed)
    now_m, now = _object_in_palm_frame(row)
    return HoldResult(now_m - was_m, (now * was.inv()).as_rotvec(degrees=True)), sim


def _object_in_palm_frame(row: np.ndarray) -> tuple[np.ndarray, Rotation]:
    palm = row[truth.PALM_POSE]
    held = row[truth.OBJECT_POSE]
    xyzw = [4, 5, 6, 3]
    to_palm = Rotation.from_quat(palm[xyzw]).inv()
    return to_palm.apply(held[:3] - palm[:3]), to_palm * Rotation.from_quat(held[xyzw])
