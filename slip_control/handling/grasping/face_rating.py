"""The hold test of a gripper without fingers, and the score that ranks its grasps."""

from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from slip_control.grip.status import State
from slip_control.handling.grasping import hold_test as test
from slip_control.handling.grasping.access import ReachableGrasp
from slip_control.handling.grasping.loads import Changes
from slip_control.handling.grasping.rating import StoredGrasp, TrialOutcome, with_grasp
from slip_control.robot.lab import GraspSettings, Vector
from slip_control.robot.robot import Robot
from slip_control.sim.adhesion import truth
from slip_control.sim.adhesion.protocol import LOSSES
from slip_control.sim.truth import TOUCH_N
from slip_control.trials.adhesion.trial import AdhesionTrial, why_not_taken
from slip_control.trials.scenario import Scenario
from slip_control.trials.task import TaskError

WEIGHTS = {"hold test": 0.35, "margin": 0.4, "quality": 0.25}
_MOST_LIFTS = 3
"""The spring behind the face sags. The lift is repeated while the object leans on its stand."""


class FaceCandidate(BaseModel):
    """A place for the face, in the object's frame; docs/objects.md describes the measures.

    Attributes:
        kind: `above` or `side`.
        normal: Out of the object.
        quality: That of `SurfaceGrasps`.
        force_n: The attraction at full drive.
        load_margin: That over what the task's whole load and accelerations need.
        limited_by: What needs the most of it: `pull-off`, `peel` or `shear`.
        largest_load_n: The weight that it would bear at rest.
    """

    score: float = 0.0
    kind: str
    point_m: Vector
    normal: Vector
    quality: float
    force_n: float
    load_margin: float
    limited_by: str
    largest_load_n: float
    hold_score: float = 0.0
    hold_shift_m: Vector = (0.0, 0.0, 0.0)
    hold_turn_deg: Vector = (0.0, 0.0, 0.0)
    grasp: StoredGrasp
    settings: Changes = {}
    qpos: list[float] = []
    trials: list[TrialOutcome] = []


def score(quality: float, load_margin: float, hold_score: float = 0.0) -> float:
    """From 0 to 1. The margin m counts as 1 - 1 / m."""
    terms = (hold_score, max(1 - 1 / load_margin, 0.0), quality)
    return round(float(np.dot(list(WEIGHTS.values()), terms)), 4)


class _StartAtStandoff(GraspSettings):
    """A robot that starts just short of its grasp."""

    start_rad: tuple[float, ...] = ()

    def home(self, robot: Robot | None = None) -> np.ndarray:
        return np.array(self.start_rad)


def rate(
    scenario: Scenario, candidate: FaceCandidate, reachable: ReachableGrasp, seed: int
) -> FaceCandidate | str:
    """Takes hold, lifts by 20 mm, holds for 4 s and scores the movement; or says why it failed."""
    scenario = with_grasp(scenario, reachable.grasp, reachable.settings)
    given = dict(reachable.grasp) | {"start_rad": tuple(reachable.arm.tolist())}
    grasp = _StartAtStandoff().model_copy(update=given)
    trial = AdhesionTrial(scenario.model_copy(update={"grasp": grasp}), seed)
    sim = trial.sim
    try:
        closed = _run(trial, trial.task.take_hold())
    except TaskError:
        return why_not_taken(trial)
    for lifts in range(1, _MOST_LIFTS + 1):
        earlier = row = _run(trial, trial.task.lift_by(lifts * test.LIFT_M, test.SLOW_LIFT_S))
        if row[truth.SUPPORT] <= TOUCH_N or not sim.gripper.held:
            break
    for _ in range(round(test.HOLD_S / test.CHECK_S)):
        row = _run(trial, iter([None] * round(test.CHECK_S / sim.period_s)))
        if not sim.gripper.held or trial.loop.status.state is State.DROPPED:
            return f"{LOSSES[sim.gripper.lost_by or 'pull-off']} in the hold test"
        if _movement(earlier, row).score > test.AT_REST:
            break
        earlier = row
    if row[truth.SUPPORT] > TOUCH_N:
        return "it sagged back onto the stand in the hold test"
    hold = _movement(closed, row)
    return candidate.model_copy(
        update={
            "score": score(candidate.quality, candidate.load_margin, hold.score),
            "hold_score": round(hold.score, 4),
            "hold_shift_m": tuple(hold.shift_m.round(6).tolist()),
            "hold_turn_deg": tuple(hold.turn_deg.round(3).tolist()),
            "grasp": reachable.grasp,
            "settings": reachable.settings,
            "qpos": sim.data.qpos.round(6).tolist(),
        }
    )


def _run(trial: AdhesionTrial, script: Iterator[None]) -> np.ndarray:
    """The last row of truth."""
    for _ in script:
        step, _ = trial.step()
    return np.asarray(step.truth[-1])


def _movement(before: np.ndarray, after: np.ndarray) -> test.HoldResult:
    return test.movement_between(*truth.as_one_pad(np.array([before, after]), 1.0))
