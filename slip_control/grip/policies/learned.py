"""Runs a policy that was trained in an environment as a `GripPolicy`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from slip_control.grip.policies.agent import DEFAULT_OBSERVATION, AgentLink, AgentSettings
from slip_control.grip.policies.protocol import ClosingSpeed, GripState
from slip_control.robot.hand_spec import HandSpec

if TYPE_CHECKING:
    from slip_control.grip.settings import GripSettings


class LearnedPolicy(ABC):
    """The base of a policy that maps an environment's observations to its actions.

    One is built for each grasp, so a recurrent policy may keep its state in `self`.

    Attributes:
        observation, per_actuator, frames_per_action: As the environment was given them.
    """

    observation: Sequence[str] = DEFAULT_OBSERVATION
    per_actuator: bool = False
    frames_per_action: int = 1

    def __init__(self, settings: "GripSettings", hand: HandSpec) -> None:
        chosen = {name: getattr(self, name) for name in AgentSettings.model_fields}
        self._link = AgentLink(AgentSettings.checked(type(self).__name__, **chosen), settings, hand)

    @abstractmethod
    def act(self, observation: np.ndarray) -> Any:
        """The action for a float32 observation, as the environment's `step` takes it."""

    def update(self, state: GripState) -> ClosingSpeed:
        link = self._link
        if link.is_due(state):
            link.take(self.act(link.observe(state)))
        return link.update(state)


def as_grip_policy(act: Callable[[np.ndarray], Any], **as_trained: Any) -> type[LearnedPolicy]:
    """A class for `grip.rule=module:Name`, from any function of an observation to an action.

    Args:
        as_trained: `observation`, `per_actuator` and `frames_per_action`, if the environment was
            given any.
    """
    agent = AgentSettings.checked("as_grip_policy", **as_trained)
    return type("AdaptedPolicy", (LearnedPolicy,), {"act": staticmethod(act), **dict(agent)})
