"""A snapshot of a running ROS graph and its messages, as plain data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slip_control.grip.status import GripStatus
from slip_control.tactile.biotac.frame import TactileFrame

BACKENDS = ("mujoco", "real", "mock", "bag", "direct")
"""The launch file's, and `direct`: the simulator without ros2_control, as in `live`."""


class Endpoint(NamedTuple):
    """A publisher or a subscription. A policy that DDS does not tell is None."""

    node: str
    message_type: str
    reliable: bool | None = True
    latched: bool | None = False


@dataclass
class Topic:
    """One topic's publishers and subscriptions."""

    publishers: list[Endpoint] = field(default_factory=list)
    subscriptions: list[Endpoint] = field(default_factory=list)


class Diagnostic(NamedTuple):
    """An entry of `/diagnostics`. `level` is 0 for OK, 1 for a warning, and more for an error."""

    level: int
    message: str
    values: dict[str, str]


@dataclass
class Survey:
    """A snapshot of a running ROS graph, and of the messages received from it.

    Names are relative to the namespace. Arrivals are on this machine's wall clock.

    Attributes:
        elsewhere: Other namespaces in which frames are published.
        arrivals_s: When each message came, by topic. Those of frames pair with `frames`.
        malformed: The last reason for which a message could not be read, by topic.
        joints: The joints for which a finite position came.
        status: The control node's last one; `status_values` holds its fields.
        info: How the control node says that it is set up.
        diagnostics: By `node: part`.
        controllers: Each one's state; None if the manager could not be asked or did not answer.
        can_list_controllers: Whether `controller_manager_msgs` is installed.
    """

    namespace: str = "/"
    domain: int = 0
    nodes: list[str] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    topics: dict[str, Topic] = field(default_factory=dict)
    arrivals_s: dict[str, list[float]] = field(default_factory=dict)
    ended_s: float = 0.0
    malformed: dict[str, str] = field(default_factory=dict)
    frames: list[TactileFrame] = field(default_factory=list)
    joints: set[str] = field(default_factory=set)
    status: GripStatus | None = None
    status_values: dict[str, str] = field(default_factory=dict)
    info: dict[str, Any] = field(default_factory=dict)
    diagnostics: dict[str, Diagnostic] = field(default_factory=dict)
    controllers: dict[str, str] | None = None
    can_list_controllers: bool = False

    def backend(self) -> str | None:
        """The backend that the running nodes belong to, if they tell."""
        managed = "controller_manager" in self.nodes or "robot_state_publisher" in self.nodes
        if "bridge" in self.nodes or "fingertips" in self.nodes:
            return "real"
        if "sim" in self.nodes:
            return "mujoco" if managed else "direct"
        if "player" in self.nodes:
            return "bag"
        return "mock" if "controller_manager" in self.nodes else None

    def setting(self, section: str, name: str) -> Any:
        """One of the control node's settings; None if it has not said."""
        return self.info.get("scenario", {}).get(section, {}).get(name)
