"""The whole loop: frames and joint states in, J2 targets out. Time comes from the frames."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from slip_control.detection.factory import DetectorSettings
from slip_control.detection.template import Template
from slip_control.grip.controller import GripController
from slip_control.grip.gripper import Gripper
from slip_control.grip.perception import Percept, Perception
from slip_control.grip.settings import GripSettings
from slip_control.grip.status import GripStatus, RefusedError, State
from slip_control.grip.supervisor import Supervisor
from slip_control.mechanics.grasp.shadow_split import closing_shares
from slip_control.robot.hand_state import HandState, Phase
from slip_control.robot.lab import GraspSettings
from slip_control.robot.shadow.joints import JOINTS, closure
from slip_control.tactile.biotac.calibration import load_calibration
from slip_control.tactile.biotac.frame import FINGERS, TactileFrame

STOPPED = GripStatus(State.STOPPED, "stopped on request; the hand is frozen until resumed")
_LEAST_SHARE = 0.25


@dataclass(slots=True)
class LoopOutput:
    """Attributes:
    target: The J2 command, shape (5,), rad. All NaN, meaning no command, before the first grasp.
    hand: What the detectors were told with this frame; record it to replay them exactly.
    """

    target: np.ndarray
    status: GripStatus
    percept: Percept
    hand: HandState


class GripLoop:
    """It is told the funnel's rate, and nothing about the object."""

    def __init__(
        self,
        detector: DetectorSettings,
        grip: GripSettings,
        funnel_rate_kg_s: float,
        template: Template | None = None,
        gripper: Gripper | None = None,
    ) -> None:
        self.perception = Perception(
            detector, funnel_rate_kg_s, template, load_calibration(grip.calibration)
        )
        self.controller = GripController(grip, gripper)
        self.supervisor = Supervisor(self.controller.gripper)
        self._joints = np.full(len(JOINTS), np.nan)
        self._tare = self._planned = False
        if grip.split == "optimised":
            _load_solver()

    def step(self, frame: TactileFrame, joints: np.ndarray, hold: str | None = None) -> LoopOutput:
        """Take one frame.

        Args:
            joints: The newest reported positions, shape (30,), rad; NaN where unknown.
            hold: A reason not to move on this frame, such as its being old.
        """
        controller = self.controller
        self._joints = joints
        last, phase = self.supervisor.command, controller.phase
        hand = HandState(joints, last.copy(), controller.phase, self._tare)
        self._tare = False
        percept = self.perception.update(frame, hand)
        if self.supervisor.stopped:
            controller.limit.update(percept)
            controller.status = STOPPED
        else:
            controller.step(percept, hold)
        if controller.phase is not Phase.HOLDING:
            self._planned = False
        elif not self._planned:
            self._plan_shares()
        limit_n = controller.settings.limit_n(percept.container)
        force_n = percept.force_n * percept.caution
        if objection := self.supervisor.objection(last, controller.target, phase, force_n, limit_n):
            controller.target, controller.phase = last.copy(), phase
            controller.status = GripStatus(State.FAULT, f"{objection}; holding still")
        self.supervisor.start_from(controller.target)
        return LoopOutput(controller.target.copy(), controller.status, percept, hand)

    def grasp(self, closure_now: np.ndarray | None = None) -> None:
        """Close on the object by touch. Raises `RefusedError` if the hand is not ready.

        Args:
            closure_now: From `Gripper.closure`; the Shadow Hand's is known from its joints.
        """
        self._refuse_if_stopped()
        conditioner = self.perception.conditioner
        if conditioner is None or self._tare or not conditioner.baseline.ready.any():
            raise RefusedError("the fingertips are not tared yet")
        self.controller.grasp(closure(self._joints) if closure_now is None else closure_now)
        self.supervisor.start_from(self.controller.target)

    def release(self, closure_now: np.ndarray | None = None) -> None:
        """Open the hand. This is the only way in which it lets go."""
        self._refuse_if_stopped()
        self.controller.release(closure(self._joints) if closure_now is None else closure_now)
        self.supervisor.start_from(self.controller.target)

    def tare(self) -> None:
        """Take new untouched levels. Raises `RefusedError` if a finger may be touching."""
        touching = [
            name for name, yes in zip(FINGERS, self.perception.force.contact, strict=True) if yes
        ]
        if touching:
            raise RefusedError(f"{', '.join(touching)} touching something; a tare would hide that")
        if self.controller.phase is not Phase.OPEN:
            raise RefusedError("the hand is not open; release it first")
        self._tare = True

    def _plan_shares(self) -> None:
        """Once a grasp, before anything is lifted. It takes a few milliseconds."""
        controller, self._planned = self.controller, True
        settings = controller.settings
        if settings.split == "optimised" and controller.gripper.is_shadow_hand:
            touching = controller.gripping
            best = closing_shares(self._joints, touching, settings.friction_guess)
            # The object's shape is only guessed, so no digit is left out on the strength of it.
            controller.shares = None if best is None else np.maximum(best, _LEAST_SHARE)

    def _refuse_if_stopped(self) -> None:
        if self.supervisor.stopped:
            raise RefusedError("the hand is stopped; resume first")


@cache
def _load_solver() -> None:
    """Its first call takes a third of a second, which no frame should wait for."""
    closing_shares(GraspSettings().home(), np.ones(len(FINGERS), dtype=bool), 1.0)
