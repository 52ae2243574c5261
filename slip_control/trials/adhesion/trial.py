"""One simulated trial of a gripper without fingers."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slip_control.grip.adhesion.loop import AdhesionCommand, AdhesionLoop
from slip_control.grip.notices import Notices
from slip_control.grip.percept import SlipEvent
from slip_control.grip.status import WARNING_STATES, GripStatus, State
from slip_control.robot.hand_state import Phase
from slip_control.sim.adhesion.face import adhesion_of
from slip_control.sim.adhesion.simulator import AdhesionSimulator
from slip_control.sim.adhesion.strength import cannot_take
from slip_control.sim.adhesion.truth import WALL_LOAD, as_one_pad
from slip_control.sim.pour import GRAVITY
from slip_control.sim.sensed_robot import SimStep
from slip_control.tactile.adhesion_reading import AdhesionReading
from slip_control.trials.adhesion.frames import adhesion_rig
from slip_control.trials.adhesion.settings_check import check_settings
from slip_control.trials.adhesion.task import AdhesionRig, AdhesionTask
from slip_control.trials.result import TrialResult, score_trial
from slip_control.trials.resuming import resume_script
from slip_control.trials.scenario import Scenario
from slip_control.trials.task import Steps

FALLEN_S = 0.2
"""A trial ends once the object has been off the gripper for this long."""


class AdhesionOutput(NamedTuple):
    """The loop's answer to one reading."""

    command: AdhesionCommand
    status: GripStatus
    event: SlipEvent | None


class AdhesionTrial:
    """As `Trial`. A step's frame is an `AdhesionReading`, and its truth is `sim.adhesion.truth`'s.

    Args:
        corrupt: Changes each reading on its way to the loop, to inject faults.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        *,
        visuals: bool = False,
        corrupt: Callable[[AdhesionReading], AdhesionReading | None] | None = None,
    ) -> None:
        scenario, self._warnings = scenario.as_simulated()
        self._warnings += check_settings(scenario)
        self.scenario = scenario
        self.seed = seed
        self.loop = AdhesionLoop(scenario.robot.load().hand, scenario.grip)
        self.sim = AdhesionSimulator(scenario, seed, visuals=visuals)
        self.rig = adhesion_rig(self.sim.robot)
        self.start_s = self.sim.period_s
        self._corrupt = corrupt
        self._arm = AdhesionRig(self.sim, self.loop, scenario.home())
        self._commanded = scenario.home()
        self.task = AdhesionTask(self._arm, scenario, seed)

    def step(self) -> tuple[SimStep, AdhesionOutput]:
        """One reading of the simulator and the loop, without the task."""
        loop = self.loop
        self.sim.command(self._arm.targets, loop.command.level, release=loop.command.release)
        step = self.sim.step()
        rests = np.array_equal(self._arm.targets, self._commanded)
        self._commanded = self._arm.targets.copy()
        reading = self._corrupt(step.frame) if self._corrupt else step.frame
        command = loop.step(reading, arm_rests=rests)
        event = SlipEvent(step.frame.time_s, (), (), 1.0, loop.event) if loop.event else None
        return step, AdhesionOutput(command, loop.status, event)

    def run(
        self, observers: Sequence[Callable[["AdhesionTrial", SimStep, AdhesionOutput], None]] = ()
    ) -> TrialResult:
        """Step until the task ends or the object falls. `wall_s` leaves the observers' time out."""
        log = _Log(self)
        script = self.task.experiment()
        running, wall_s = True, 0.0
        while running:
            began = time.perf_counter()
            step, output = self.step()
            running = log.advance(step, output, script)
            wall_s += time.perf_counter() - began
            for observe in observers:
                observe(self, step, output)
        return log.result(wall_s, self._warnings)


class _Log:
    """Keeps what the result needs of each reading, moves the task on, and tells when it ends."""

    def __init__(self, trial: AdhesionTrial) -> None:
        self._trial = trial
        self._rows: list[np.ndarray] = []
        self._events: list[dict[str, Any]] = []
        self._notices = Notices(())
        self._capped = self._had_hold = False
        self._fallen_s = self._lifted_n = self._added_n = 0.0
        self._lost_by: str | None = None

    def advance(self, step: SimStep, output: AdhesionOutput, script: Steps) -> bool:
        trial, status = self._trial, output.status
        loop, task, gripper = trial.loop, trial.task, trial.sim.gripper
        self._rows.append(step.truth)
        if status.notable or status.state in WARNING_STATES - {State.EMPTY_HAND}:
            self._notices.add(status.reason)
        self._capped |= status.state is State.FORCE_CAP
        self._had_hold |= loop.phase is Phase.HOLDING
        if output.event:
            self._events.append(output.event.as_dict(trial.start_s))
        if gripper.held:
            self._fallen_s = 0.0
            self._lost_by = None
            self._weigh()
        elif self._had_hold and not (task.release and task.release.opened_s):
            self._fallen_s += trial.sim.period_s
            self._lost_by = self._lost_by or gripper.lost_by
        goes_on = resume_script(script, task, trial.scenario, self._notices)
        return goes_on and self._fallen_s < FALLEN_S

    def result(self, wall_s: float, warnings: list[str]) -> TrialResult:
        trial = self._trial
        scenario = trial.scenario
        rows = np.concatenate(self._rows)
        peak_n = float(rows[-1, WALL_LOAD])
        weighed = "lifted" in trial.task.began_s
        return score_trial(
            scenario,
            trial.seed,
            as_one_pad(rows, scenario.felt_object().friction),
            trial.start_s,
            trial.task.began_s.get("lifted"),
            self._events,
            trial.rig,
            trial.task.release,
            peak_force_n=peak_n,
            crushed=peak_n > scenario.object.crush_force_n,
            lost_by=self._lost_by,
            not_taken=None if self._had_hold else why_not_taken(trial),
            force_cap_reached=self._capped,
            estimated_added_mass_kg=self._added_n / GRAVITY if weighed else None,
            container=None,
            wall_s=wall_s,
            warnings=warnings + self._notices.messages,
        )

    def _weigh(self) -> None:
        """By the wrist, against the pause after the lift."""
        task, weight_n = self._trial.task, self._trial.loop.weight_n
        if task.stage == "lifted":
            self._lifted_n = weight_n
        elif task.must_hold and not task.release:
            self._added_n = weight_n - self._lifted_n


def why_not_taken(trial: AdhesionTrial) -> str:
    """The simulator's cause, or the loop's where the face did hold."""
    sim = trial.sim
    ruled_out = cannot_take(adhesion_of(sim.robot), trial.scenario.object)
    return ruled_out or sim.gripper.why_not(sim.body) or trial.loop.status.reason
