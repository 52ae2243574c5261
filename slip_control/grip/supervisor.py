"""The last check between the controller and the hand. It takes nothing on trust."""

import numpy as np

from slip_control.grip.gripper import Gripper
from slip_control.robot.hand_state import Phase
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S

MAX_SPEED_RAD_S = 2.0
"""The Shadow Hand's own limit for J2."""
_LARGEST_STEP_RAD = MAX_SPEED_RAD_S * 2 * FRAME_PERIOD_S + 1e-9


class Supervisor:
    """Attributes:
    stopped: The hand is frozen until this is cleared; not even a release moves it.
    command: Its own copy of the last target that it passed, which no controller can edit.
    """

    def __init__(self, gripper: Gripper) -> None:
        self.stopped = False
        self._gripper = gripper
        self.command = np.full(len(gripper.lower), np.nan)
        self._grip_rad: np.ndarray | None = None

    def start_from(self, target: np.ndarray) -> None:
        """Take a target on trust: where the joints are when a move is asked for."""
        self.command = target.copy()

    def objection(
        self,
        last: np.ndarray,
        target: np.ndarray,
        phase: Phase,
        force_n: np.ndarray,
        limit_n: float,
    ) -> str | None:
        """Why the hand must stay at `last` and not go to `target`, or None if it may.

        Args:
            phase: The controller's, when it chose the target.
            force_n: Each fingertip's estimate, shape (5,).
        """
        if phase is not Phase.HOLDING:
            self._grip_rad = None
        elif self._grip_rad is None:
            self._grip_rad = last
        if target.tobytes() == last.tobytes():
            return None
        step = target - last
        if not np.isfinite(step).all():
            return "a command was not a number"
        if self.stopped and step.any():
            return "stopped on request"
        if (target < self._gripper.lower).any() or (
            target > np.maximum(self._gripper.upper, last)
        ).any():
            return "a command was beyond a joint's limit"
        if np.abs(step).max() > _LARGEST_STEP_RAD:
            return "a command was too fast"
        if step.max() > 0 and phase is not Phase.RELEASING and force_n.max() > limit_n:
            return f"a fingertip already presses harder than {limit_n:g} N"
        slackens = self._grip_rad is not None and (target < self._grip_rad - 1e-9).any()
        if slackens or (phase in (Phase.OPEN, Phase.DROPPED) and step.any()):
            return "a command would have moved the hand unasked"
        return None
