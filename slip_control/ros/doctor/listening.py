"""Listens to a running stack for the doctor. It publishes nothing and changes nothing."""

import json
import math
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import String

from slip_control.ros import names, qos
from slip_control.ros.doctor.survey import Diagnostic, Endpoint, Survey, Topic
from slip_control.ros.listener import DISCOVERY_S, Listener, listening
from slip_control.ros.messages import read_frame, read_positions
from slip_control.ros.status_message import read_status

_SERVICE_TIMEOUT_S = 3.0
_RELIABLE = {ReliabilityPolicy.RELIABLE: True, ReliabilityPolicy.BEST_EFFORT: False}
_LATCHED = {DurabilityPolicy.TRANSIENT_LOCAL: True, DurabilityPolicy.VOLATILE: False}
_STREAMS = (names.FRAME, names.JOINT_STATES, names.STATUS)


def take_survey(namespace: str, duration_s: float) -> Survey:
    """Listen for that long, once DDS has found the stack. `namespace` starts with a slash."""
    with listening("doctor", namespace) as listener:
        node = listener.node
        survey = Survey(namespace, node.context.get_domain_id())
        inbox: dict[str, list[tuple[float, Any]]] = {topic: [] for topic in _TOPICS}
        for topic, (kind, profile, _) in _TOPICS.items():
            keep = inbox[topic].append
            node.create_subscription(kind, topic, _with_arrival_time(keep), profile)
        listener.spin(DISCOVERY_S, until=lambda: all(inbox[topic] for topic in _STREAMS))
        listener.spin(0.3)  # Discovery comes in a burst, which would pass for delay.
        for topic in _STREAMS:
            inbox[topic].clear()
        listener.spin(duration_s)
        survey.ended_s = time.time()
        for topic, (_, _, read) in _TOPICS.items():  # Only now, so that reading delays nothing.
            for arrived_s, message in inbox[topic]:
                try:
                    read(survey, message)
                    survey.arrivals_s.setdefault(topic, []).append(arrived_s)
                except (ValueError, KeyError, IndexError, TypeError) as error:
                    survey.malformed[topic] = str(error).removeprefix(f"{topic}: ")
        _read_graph(survey, node)
        if "controller_manager" in survey.nodes:
            _list_controllers(survey, listener)
    return survey


def _with_arrival_time(keep: Callable[[tuple[float, Any]], None]) -> Callable[[Any], None]:
    return lambda message: keep((time.time(), message))


def _read_frame(survey: Survey, message: PointCloud2) -> None:
    survey.frames.append(read_frame(message, names.FRAME))


def _read_joints(survey: Survey, message: JointState) -> None:
    positions = read_positions(message, names.JOINT_STATES)
    survey.joints.update(name for name, value in positions.items() if math.isfinite(value))


def _read_status(survey: Survey, message: DiagnosticArray) -> None:
    _, survey.status, survey.status_values = read_status(message)


def _read_info(survey: Survey, message: String) -> None:
    survey.info = dict(json.loads(message.data))


def _read_diagnostics(survey: Survey, message: DiagnosticArray) -> None:
    for entry in message.status:
        node, _, part = entry.name.partition(": ")
        name = _relative(survey, node)
        if name and "/" not in name and entry.hardware_id == "slip_control":
            values = {pair.key: pair.value for pair in entry.values}
            survey.diagnostics[f"{name}: {part}"] = Diagnostic(
                ord(entry.level), entry.message, values
            )


_TOPICS: dict[str, tuple[type, QoSProfile, Callable[[Survey, Any], None]]] = {
    names.FRAME: (PointCloud2, qos.DEEP_INPUT, _read_frame),
    names.JOINT_STATES: (JointState, qos.DEEP_INPUT, _read_joints),
    names.STATUS: (DiagnosticArray, qos.INPUT, _read_status),
    names.LOOP_INFO: (String, qos.LATCHED, _read_info),
    names.DIAGNOSTICS: (DiagnosticArray, qos.INPUT, _read_diagnostics),
}


def _relative(survey: Survey, name: str) -> str | None:
    prefix = survey.namespace.rstrip("/") + "/"
    return name.removeprefix(prefix) if name.startswith(prefix) else None


def _read_graph(survey: Survey, node: Node) -> None:
    own_name = node.get_name()

    def endpoints(found: list[Any]) -> list[Endpoint]:
        return [
            Endpoint(
                node=one.node_name,
                message_type=one.topic_type,
                reliable=_RELIABLE.get(one.qos_profile.reliability),
                latched=_LATCHED.get(one.qos_profile.durability),
            )
            for one in found
            if one.node_name != own_name
        ]

    survey.nodes = [
        name
        for name, namespace in node.get_node_names_and_namespaces()
        if namespace == survey.namespace and name != own_name and not name.startswith("_")
    ]
    for full_name, _ in node.get_topic_names_and_types():
        topic = Topic(
            endpoints(node.get_publishers_info_by_topic(full_name)),
            endpoints(node.get_subscriptions_info_by_topic(full_name)),
        )
        name = full_name if full_name == names.CLOCK else _relative(survey, full_name)
        if name and (topic.publishers or topic.subscriptions):
            survey.topics[name] = topic
        if topic.publishers and name != names.FRAME and full_name.endswith(f"/{names.FRAME}"):
            survey.elsewhere.append(full_name.removesuffix(f"/{names.FRAME}") or "/")


def _list_controllers(survey: Survey, listener: Listener) -> None:
    try:
        from controller_manager_msgs.srv import ListControllers
    except ImportError:
        return
    survey.can_list_controllers = True
    client = listener.node.create_client(ListControllers, "controller_manager/list_controllers")
    listener.spin(_SERVICE_TIMEOUT_S, until=client.service_is_ready)
    for _ in range(2):  # DDS can lose the first reply to a new client.
        future = client.call_async(ListControllers.Request())
        listener.spin(_SERVICE_TIMEOUT_S, until=future.done)
        if future.done():
            survey.controllers = {one.name: one.state for one in future.result().controller}
            return
