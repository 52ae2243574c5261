"""The control node's `detector.*` and `grip.*` parameters. The scenario gives the defaults."""

from collections.abc import Callable

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter

from slip_control.errors import InputError
from slip_control.grip.checkpoint import LIVE_SETTINGS
from slip_control.grip.grasp_options import PER_GRASP
from slip_control.grip.settings import GripSettings
from slip_control.ros.base import StackNode
from slip_control.trials.scenario import Scenario, setting_meaning

_LIVE = tuple(f"grip.{name}" for name in LIVE_SETTINGS + PER_GRASP)
_FIXED = (
    "detector.name",
    "detector.model",
    "grip.rule",
    "grip.friction_guess",
    "grip.calibration",
    "pour.rate_kg_s",
)


class LoopParameters:
    """The settings that are also ROS parameters, some of which may change while the node runs.

    Attributes:
        scenario: With the parameters' present values.
        changes: The settings that differ from the defaults.
        on_change: Given the new grip settings after each accepted change.
    """

    def __init__(self, node: StackNode, scenario: Scenario) -> None:
        self._node = node
        stored = scenario.as_dict()
        given = {}
        for key in _LIVE + _FIXED:
            section, name = key.split(".")
            meaning = setting_meaning(key)
            given[key] = node.parameter(key, stored[section][name], meaning, live=key in _LIVE)
        self.scenario = scenario.with_settings(given, node.get_name())
        defaults, chosen = Scenario().as_dict(), self.scenario.as_dict()
        self.changes = {
            f"{section}.{name}": value
            for section in ("robot", "detector", "grip", "pour")
            for name, value in chosen[section].items()
            if value != defaults[section][name]
        }
        self.on_change: Callable[[GripSettings], None] = lambda _: None
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def set(self, **grip: bool | float) -> None:
        """Change live settings from inside the node, so that the parameters tell the truth."""
        changes = [Parameter(f"grip.{name}", value=value) for name, value in grip.items()]
        self._node.set_parameters_atomically(changes)

    def _changed(self, parameters: list[Parameter]) -> Scenario:
        changes = {one.name: one.value for one in parameters if one.name in _LIVE}
        return self.scenario.with_settings(changes, self._node.get_name())

    def _check(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._changed(parameters)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, parameters: list[Parameter]) -> None:
        self.scenario = self._changed(parameters)
        self.on_change(self.scenario.grip)
