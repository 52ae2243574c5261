"""A trained policy as a file of plain numbers, which `grip.rule` can name."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.errors import InputError
from slip_control.grip.policies.agent import AgentSettings
from slip_control.grip.policies.learned import LearnedPolicy
from slip_control.grip.policies.observation import value_names
from slip_control.network import Network, outputs
from slip_control.robot.hand_spec import HandSpec
from slip_control.settings import Settings
from slip_control.stored import load_json
from slip_control.tactile.sensor import SensorSetup

if TYPE_CHECKING:
    from slip_control.grip.settings import GripSettings


class PolicyFile(Settings):
    """A network from observations to actions, and the hand and sensor that it was trained on."""

    format: str = "slip_control.policy"
    version: int = 1
    source: str = ""
    """How it was trained, in its author's words."""
    hand: str
    actuators: tuple[str, ...] = Field(min_length=1)
    pads: tuple[str, ...] = Field(min_length=1)
    sensor: str
    rate_hz: float = Field(gt=0)
    agent: AgentSettings
    inputs: tuple[str, ...]
    """The name of each value of an observation."""
    network: Network

    @model_validator(mode="after")
    def _network_fits(self) -> Self:
        wanted = len(self.inputs), len(self.actuators) if self.agent.per_actuator else 1
        found = len(self.network.direct), len(self.network.bias)
        if found != wanted:
            raise ValueError(f"the network's inputs and outputs number {found}, not {wanted}")
        return self

    def check(self, path: Path, setup: SensorSetup) -> None:
        """Raise `InputError` unless it was trained on that hand and sensor."""
        for field, found in describe_rig(setup).items():
            if (trained := getattr(self, field)) != found:
                cause = f"the policy was trained with {trained}, but this robot has {found}"
                raise InputError(path, field, f"{cause}; use that robot, or train on this one")
        if list(self.inputs) != value_names(self.agent.observation, setup):
            raise InputError(path, "inputs", "are not the values that agent.observation gives")


def describe_rig(setup: SensorSetup) -> dict[str, object]:
    """The fields of a `PolicyFile` that tie it to a hand and a sensor."""
    return {
        "hand": setup.hand.name,
        "actuators": tuple(actuator.name for actuator in setup.hand.actuators),
        "pads": setup.pads,
        "sensor": setup.spec.name,
        "rate_hz": setup.spec.rate_hz,
    }


class NetworkPolicy(LearnedPolicy):
    """The policy in the file that `grip.rule` names.

    Args:
        setup: The hand and the sensor that it is to run on.
    """

    def __init__(self, settings: "GripSettings", hand: HandSpec, setup: SensorSetup) -> None:
        path = Path(settings.rule).expanduser()
        stored = load_json(path, PolicyFile)
        stored.check(path, setup)
        vars(self).update(stored.agent)
        super().__init__(settings, hand)
        self._network = stored.network.packed()

    def act(self, observation: np.ndarray) -> np.ndarray:
        return outputs(self._network, observation)
