"""The thesis's rule."""

from typing import TYPE_CHECKING

import numpy as np

from slip_control.grip.policies.protocol import GripState
from slip_control.robot.hand_spec import HandSpec

if TYPE_CHECKING:
    from slip_control.grip.settings import GripSettings


class ThesisPolicy:
    """A bang-bang law: every actuator closes at the correction speed while the object slips."""

    def __init__(self, settings: "GripSettings", hand: HandSpec) -> None:
        stiffness = np.array([actuator.in_si().stiffness for actuator in hand.actuators])
        self._equal_forces = stiffness[0] / stiffness

    def update(self, state: GripState) -> np.ndarray:
        return self._equal_forces * (state.correction_speed * state.evidence.slipping)
