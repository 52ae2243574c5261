"""The link between a learning agent and the loop, the same in an environment and on a robot."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field, ValidationError, field_validator

from slip_control.grip.policies.anticipate import AnticipatePolicy
from slip_control.grip.policies.guard import PolicyError
from slip_control.grip.policies.observation import ObservationEncoder, signals_of
from slip_control.grip.policies.protocol import ClosingSpeed, GripState
from slip_control.robot.hand_spec import HandSpec
from slip_control.settings import Settings
from slip_control.yaml_file import first_error

if TYPE_CHECKING:
    from slip_control.grip.settings import GripSettings

DEFAULT_OBSERVATION = ("estimates", "pads")
SHORTEST_LIFT_S = 1.4
NO_LIFT_S = 3.0
"""The agent takes over after this long even if the arm has not moved."""
_UNDER_ROUNDING = 1 - 1e-9


class AgentSettings(Settings):
    """What an agent sees and how it acts. Training and use must agree on these."""

    observation: tuple[str, ...] = Field(DEFAULT_OBSERVATION, min_length=1)
    """Signals, or the groups `estimates` and `pads`."""
    per_actuator: bool = False
    """An action has a value for each actuator, in place of one that the hand shares out."""
    frames_per_action: int = Field(1, ge=1, le=1000)
    """Each action lasts for this many sensor frames."""

    @field_validator("observation", mode="before")
    @classmethod
    def _one_or_more(cls, chosen: Any) -> Any:
        return (chosen,) if isinstance(chosen, str) else chosen

    @field_validator("observation")
    @classmethod
    def _are_signals(cls, chosen: tuple[str, ...]) -> tuple[str, ...]:
        return signals_of(chosen)

    @classmethod
    def checked(cls, source: str, **fields: Any) -> "AgentSettings":
        """Raises an `InputError` that names `source`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise first_error(error, source) from error

    def action_size(self, hand: HandSpec) -> int:
        return len(hand.actuators) if self.per_actuator else 1


class AgentLink:
    """A `GripPolicy` that follows the last action that it was given. One serves one hold.

        speed = a³ × reflex speed (a > 0),   a × the fastest opening that is allowed (a ≤ 0)

    The action a is clipped to ±1. The cube gives fine steps for a slow load, and the hand's full
    speed for a slip. `anticipate` holds the object in the lift: the agent takes over once the arm
    has moved and come to rest, which it tells from the joint states alone.

    At each frame, call `is_due`; if so, give `take` an action for `observe`; then call `update`.
    """

    def __init__(self, agent: AgentSettings, settings: "GripSettings", hand: HandSpec) -> None:
        self._agent = agent
        self._encoder = ObservationEncoder(agent.observation, hand)
        self.observe = self._encoder.observe
        self._size = agent.action_size(hand)
        stiffness = np.array([actuator.in_si().stiffness for actuator in hand.actuators])
        self._gear = _UNDER_ROUNDING * stiffness[0] / stiffness
        self._lifter: AnticipatePolicy | None = AnticipatePolicy(settings, hand)
        self._gripped_s = math.inf
        self._arm_moved = False
        self._frames_left = 0
        self._action: list[float] | None = None

    def is_due(self, state: GripState) -> bool:
        """Whether the agent is to choose an action at this frame."""
        self._encoder.note(state)
        if self._lifter is not None:
            if not self._is_lifted(state):
                return False
            self._lifter = None
        self._frames_left -= 1
        if self._frames_left > 0:
            return False
        self._frames_left = self._agent.frames_per_action
        self._action = None
        return True

    def take(self, action: Any) -> None:
        """Raises `ValueError` for the wrong type or size. With a NaN, the hand will hold still."""
        values = np.asarray(action)
        if values.dtype.kind not in "fiu" or values.size != self._size:
            found = f"shape {values.shape} and type {values.dtype}"
            raise ValueError(f"an action must be numbers of shape ({self._size},), not {found}")
        numbers = (values if values.ndim == 1 else values.ravel()).tolist()
        self._action = numbers if all(map(math.isfinite, numbers)) else None

    def update(self, state: GripState) -> ClosingSpeed:
        if self._lifter is not None:
            return self._lifter.update(state)
        if self._action is None:
            raise PolicyError("the agent gave no action that is a number")
        if not self._agent.per_actuator:
            return _speed(self._action[0], state)
        return self._gear * [_speed(value, state) for value in self._action]

    def _is_lifted(self, state: GripState) -> bool:
        now_s, at_rest = state.touch.time_s, state.load.steady
        self._gripped_s = min(self._gripped_s, now_s)
        self._arm_moved |= not at_rest
        wait_s = SHORTEST_LIFT_S if self._arm_moved else NO_LIFT_S
        return at_rest and now_s - self._gripped_s >= wait_s


def _speed(action: float, state: GripState) -> float:
    if action > 0:
        return min(action, 1.0) ** 3 * state.reflex_speed
    return max(action, -1.0) * min(state.max_opening_speed, state.reflex_speed)
