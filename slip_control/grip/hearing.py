"""Keeps the vibration's background up to date from what the robot knows that it is doing."""

import math

import numpy as np

from slip_control.arrays import Bools, Floats, Ints
from slip_control.estimation.background import Background, Sound
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.robot.hand_state import HandState, Phase
from slip_control.tactile.contact_state import ContactState
from slip_control.tactile.sensor import SensorSetup
from slip_control.tactile.vibration import FULL_RATE

_MOTOR_HEARD_S = 0.09
"""From a command until its motor's sound has left the filters, with the delays of a real hand."""
_MOTOR_STARTS_S, _MOTOR_STOPS_S = 0.04, 0.025
_SETTLE_S = 0.25


@slotted
class Hearing:
    """A supervisor of the `Background`: it says which motors run, and when the pads may learn.

    An untouched pad learns while the arm is still. A gripping one learns only while nothing is
    poured and nothing has been felt for 0.25 s of listening: a black box, or a restarted loop, may
    begin in the middle of a pour.

    Attributes:
        running: Shape (pads,), bool: the pad's motor may be heard.
    """

    background: Background
    running: Bools
    _motors: Ints
    _calm: Bools
    _first_s: float
    _target: Floats
    _began_s: Floats
    _moved_s: Floats
    _silence: list[Sound]

    def __init__(self, setup: SensorSetup) -> None:
        hand = setup.hand
        actuators = [one.name for one in hand.actuators]
        self._motors = np.array([actuators.index(pad.actuator) for pad in hand.pads])
        self.background = Background(len(hand.pads), setup.spec.vibration.rest_power)
        self.running, self._calm = np.zeros((2, len(hand.pads)), dtype=bool)
        self._first_s = math.inf
        self._silence = []
        self._target = np.full(len(actuators), np.nan)
        self._began_s, self._moved_s = np.full((2, len(actuators)), -np.inf)

    @kernel
    def update(
        self, touch: ContactState, hand: HandState | None, arm_moved_s: float, felt_s: float
    ) -> list[Sound]:
        """Give the frame's sounds, and scale its `vibration`.

        Args:
            arm_moved_s, felt_s: When the arm last moved, and when a pour or a slip was last felt.
        """
        self._find_calm_pads(touch, hand, arm_moved_s, felt_s)
        if touch.vibration_mode is not FULL_RATE:
            self._silence = copied(self._silence)
            return self._silence
        sounds = self.background.listen(touch, self.running, self._calm, hand is None)
        touch.vibration = self.background.scaled
        return sounds

    @helper
    def _find_calm_pads(
        self, touch: ContactState, hand: HandState | None, arm_moved_s: float, felt_s: float
    ) -> None:
        now_s = touch.time_s
        self._first_s = min(self._first_s, now_s)
        starting = holding = False
        if hand is not None:
            starting = self._follow_motors(now_s, hand.target)
            holding = hand.phase == Phase.HOLDING
        since_s = max(felt_s, arm_moved_s, self._first_s) if holding else felt_s
        quiet = now_s - since_s > _SETTLE_S
        quiet &= not (starting or now_s - arm_moved_s < _SETTLE_S / 2)
        calm = self._calm
        for pad in range(len(calm)):
            calm[pad] = quiet and touch.working[pad] and (holding or not touch.contact[pad])

    @helper
    def _follow_motors(self, now_s: float, target: np.ndarray) -> bool:
        """Whether a motor has only just started or stopped, and so may or may not be heard."""
        began_s = self._began_s
        moved_s = self._moved_s
        last_began_s = last_moved_s = -np.inf
        for motor in range(min(len(target), len(moved_s))):
            if abs(target[motor] - self._target[motor]) > 0:
                if now_s - moved_s[motor] > _MOTOR_HEARD_S:
                    began_s[motor] = now_s
                moved_s[motor] = now_s
            self._target[motor] = target[motor]
            last_began_s = max(last_began_s, began_s[motor])
            last_moved_s = max(last_moved_s, moved_s[motor])
        self.running = copied(self.running)
        for pad in range(len(self.running)):
            self.running[pad] = now_s - moved_s[self._motors[pad]] <= _MOTOR_HEARD_S
        if now_s - last_moved_s > _MOTOR_HEARD_S:
            return False
        return now_s - last_began_s < _MOTOR_STARTS_S or now_s - last_moved_s > _MOTOR_STOPS_S
