"""Chooses and builds a policy from `grip.rule`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from slip_control.errors import InputError
from slip_control.grip.policies.anticipate import AnticipatePolicy, ReflexPolicy
from slip_control.grip.policies.guard import GuardedPolicy
from slip_control.grip.policies.policy_file import NetworkPolicy
from slip_control.grip.policies.protocol import GripPolicy
from slip_control.grip.policies.thesis import ThesisPolicy
from slip_control.grip.policies.timed import TimedPolicy
from slip_control.plugins import PluginKind
from slip_control.robot.hand_spec import HandSpec
from slip_control.tactile.registry import set_up_sensor
from slip_control.tactile.sensor import SensorSetup

if TYPE_CHECKING:
    from slip_control.grip.gripper import Gripper
    from slip_control.grip.settings import GripSettings

ORACLE, TIMED = "oracle", "timed"
POLICY_PLUGINS = PluginKind("grip rule", "slip_control.policies", "grip.rule")
POLICIES: dict[str, Callable[["GripSettings", HandSpec], GripPolicy]] = {
    "anticipate": AnticipatePolicy,
    "reflex": ReflexPolicy,
    "thesis": ThesisPolicy,
    TIMED: TimedPolicy,
}
RULES = (*POLICIES, ORACLE)


def names_a_policy_file(rule: str) -> bool:
    """Whether that value of `grip.rule` is a path."""
    return rule.lower().endswith(".json")


def make_policy(
    settings: "GripSettings", gripper: "Gripper", sensor: SensorSetup | None = None
) -> GripPolicy:
    """A fresh policy. A user's is guarded; one that cannot be built is an `InputError`."""
    if settings.rule == ORACLE:
        if not hasattr(settings, "oracle_for"):  # Only a simulated trial's settings have it.
            cause = "oracle reads the simulator's truth, so it needs a simulated trial, without ROS"
            raise InputError("grip.rule", None, f"{cause}; choose from {', '.join(POLICIES)}")
        oracle: GripPolicy = settings.oracle_for(gripper)
        return oracle
    if settings.rule in POLICIES:
        return POLICIES[settings.rule](settings, gripper.hand)
    if names_a_policy_file(settings.rule):
        return NetworkPolicy(settings, gripper.hand, sensor or set_up_sensor(hand=gripper.hand))
    copies = settings.model_copy(deep=True), gripper.hand.model_copy(deep=True)
    policy = POLICY_PLUGINS.build(settings.rule, *copies)
    return GuardedPolicy(settings.rule, policy, gripper.max_speeds, gripper.max_speed)
