"""Grip that follows the load: tighten before it slips, and ease off to a small margin after."""

import math
from typing import TYPE_CHECKING

from slip_control.grip.policies.protocol import GripState
from slip_control.robot.hand_spec import HandSpec

if TYPE_CHECKING:
    from slip_control.grip.settings import GripSettings

_LEAD_S = 0.3
"""The load is foreseen by this much, which makes up for the lag of the loop."""
_TIGHTEN_PER_S = 5.0
_URGENT_PER_S, _URGENT_S = 30.0, 0.15
_EASE_PER_S = 0.6
_START_EASING, _STOP_EASING = 1.15, 1.05
"""Grip over the wanted grip. The hysteresis keeps noise from pumping the hand."""
_CALM_S = 0.6
_REFLEX_S = 0.5
_UNCONFIRMED = 2.0
"""A hum can pass for a pour, so timing alone may raise the grip only this much between slips."""


class AnticipatePolicy:
    """A proportional controller of the grip force, with the load fed forward.

        wanted = margin × (load + 0.3 s × its rate) / μ
        error = (wanted - grip) / stiffness
        speed = 5 /s × error, or 30 /s × (error - pending travel) just after a sign of slip

    While the object slips, it closes at the correction speed. Once all has been calm for 0.6 s, a
    grip that is 15 % over the wanted one eases off at 0.6 /s × error.

    Attributes:
        spare_travel: How far the hand could open and keep its margin; infinite if not known.
    """

    def __init__(self, settings: "GripSettings", hand: HandSpec) -> None:
        self.spare_travel = math.inf
        self._alarmed_s = -math.inf
        self._disturbed_s = -math.inf
        self._easing = False
        self._confirmed_n = 0.0

    def update(self, state: GripState) -> float:
        now_s, evidence, load = state.touch.time_s, state.evidence, state.load
        if evidence.slipping or evidence.warning or evidence.hint:
            self._alarmed_s = self._disturbed_s = now_s
        elif not load.steady:
            self._disturbed_s = now_s
        if self._alarmed_s == now_s or not self._confirmed_n:
            self._confirmed_n = load.grip_n
        speed = 0.0
        self.spare_travel = math.inf
        if load.followable and load.grip_n > 0 and self._follows_load(now_s - self._alarmed_s):
            speed = self._follow_load(state)
        return state.correction_speed if evidence.slipping else speed

    def _follows_load(self, since_alarm_s: float) -> bool:
        return True

    def _may_ease(self, state: GripState) -> bool:
        return state.max_opening_speed > 0 and state.touch.time_s - self._disturbed_s > _CALM_S

    def _follow_load(self, state: GripState) -> float:
        load = state.load
        lead_n = _LEAD_S * max(load.load_n_s, 0.0) if load.steady else 0.0
        wanted_n = state.settings.margin * (load.load_n + lead_n) / state.friction
        if not load.measured:
            wanted_n = min(wanted_n, _UNCONFIRMED * self._confirmed_n)
        error = (wanted_n - load.grip_n) / state.stiffness
        self.spare_travel = max(state.pending_travel - error, 0.0)
        if error >= 0:
            self._easing = False
            urgent = state.touch.time_s - self._alarmed_s < _URGENT_S
            hurry = _URGENT_PER_S * (error - state.pending_travel) if urgent else 0.0
            return min(max(_TIGHTEN_PER_S * error, hurry), state.correction_speed)
        over = load.grip_n / max(wanted_n, 1e-9)
        threshold = _STOP_EASING if self._easing else _START_EASING
        self._easing = self._may_ease(state) and over > threshold
        return _EASE_PER_S * error if self._easing else 0.0


class ReflexPolicy(AnticipatePolicy):
    """The same controller, but only for 0.5 s after a slip or its warning, and never easing."""

    def _follows_load(self, since_alarm_s: float) -> bool:
        return since_alarm_s <= _REFLEX_S

    def _may_ease(self, state: GripState) -> bool:
        return False
