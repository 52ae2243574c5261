"""The last check between the controller and the hand. It takes nothing on trust."""

import math

import numpy as np

from slip_control.arrays import Floats
from slip_control.grip.controller import LONGEST_STEP_PERIODS
from slip_control.grip.gripper import Gripper
from slip_control.kernels import helper, kernel, slotted
from slip_control.rates import REFERENCE_PERIOD_S
from slip_control.robot.hand_state import Phase

_ROUNDING = 1e-9
_AT_REST = (Phase.OPEN, Phase.DROPPED)
_OBJECTIONS = (
    None,
    "a command was not a number",
    "stopped on request",
    "a command was beyond a joint's limit",
    "a command was too fast",
    "a fingertip already presses harder than {limit_n:g} N",
    "a command would have moved the hand unasked",
)
_NONE, _NOT_A_NUMBER, _STOPPED, _BEYOND, _TOO_FAST, _TOO_HARD, _UNASKED = range(len(_OBJECTIONS))


@slotted
class Supervisor:
    """The safety monitor, through which every command passes. It keeps its own copies.

    Attributes:
        stopped: The hand is frozen until this is cleared; not even a release moves it.
    """

    stopped: bool
    _lower: Floats
    _upper: Floats
    _largest_steps: Floats
    _command: Floats
    _holding: bool
    _first_grip: Floats
    """The command with which the hold began, while `_holding`."""

    def __init__(self, gripper: Gripper, period_s: float = REFERENCE_PERIOD_S) -> None:
        self.stopped = False
        self._lower = gripper.lower.copy()
        self._upper = gripper.upper.copy()
        self._largest_steps = gripper.max_speeds * LONGEST_STEP_PERIODS * period_s + _ROUNDING
        self._command = np.full(len(self._lower), np.nan)
        self._holding = False
        self._first_grip = self.command
        self.check(self.command, Phase.OPEN, 0.0, 0.0)  # Compiles.

    @property
    def command(self) -> np.ndarray:
        """A copy of the last target that it passed, shape (actuators,); NaN before the first."""
        return self._command.copy()

    def start_from(self, target: np.ndarray) -> None:
        """Take a target on trust: where the actuators are when a move is asked for."""
        self._command[:] = target
        self._holding = False

    def check(self, target: np.ndarray, phase: Phase, force_n: float, limit_n: float) -> str | None:
        """Make `target` the command, or else say why the hand must stay where it is.

        Args:
            phase: The controller's, when it chose the target.
            force_n: The most that any pad may be pressing with.
        """
        if phase is not Phase.HOLDING:
            self._holding = False
        elif not self._holding:
            self._holding = True
            self._first_grip[:] = self._command
        if target.shape != self._command.shape:
            return "a command had the wrong shape"
        may_close = not force_n > limit_n or phase is Phase.RELEASING
        objection = _OBJECTIONS[self._take(target, may_close, phase not in _AT_REST)]
        return objection and objection.format(limit_n=limit_n)

    @kernel
    def _take(self, target: Floats, may_close: bool, may_move: bool) -> int:
        """Make it the command, unless there is an objection."""
        command = self._command
        same = unknown = True
        for index in range(len(command)):
            same &= target[index] == command[index]
            unknown &= math.isnan(target[index]) and math.isnan(command[index])
        if same or unknown:
            return _NONE
        for index in range(len(command)):
            objection = self._objection(index, target[index], may_close, may_move)
            if objection != _NONE:
                return objection
        for index in range(len(command)):
            command[index] = target[index]
        return _NONE

    @helper
    def _objection(self, index: int, to: float, may_close: bool, may_move: bool) -> int:
        step = to - self._command[index]
        if not math.isfinite(step):
            return _NOT_A_NUMBER
        if self.stopped and step != 0:
            return _STOPPED
        if to < self._lower[index] or (step > 0 and to > self._upper[index]):
            return _BEYOND
        if abs(step) > self._largest_steps[index]:
            return _TOO_FAST
        if step > 0 and not may_close:
            return _TOO_HARD
        slackens = self._holding and to < self._first_grip[index] - _ROUNDING
        return _UNASKED if slackens or (step != 0 and not may_move) else _NONE
