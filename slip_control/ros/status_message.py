"""The grip's status as a `DiagnosticArray` with one entry, which stock tools can show."""

from collections.abc import Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray

from slip_control.grip.status import WARNING_STATES, GripStatus, State
from slip_control.ros.base import ERROR, OK, WARN
from slip_control.ros.messages import diagnostic, stamp_s, to_stamp

SILENT_AFTER_S = 0.3
"""A status comes ten times a second; without one for this long, the control node is gone."""
CONTROL_IS_GONE = GripStatus(
    State.FAULT, "the control node is silent; the hand keeps its last command"
)


class Reported(NamedTuple):
    """A status message as it was read: its stamp, the grip's status, and its other fields."""

    time_s: float
    status: GripStatus
    values: dict[str, str]


def level_of(status: GripStatus) -> bytes:
    if status.state is State.FAULT:
        return ERROR
    return WARN if status.state in WARNING_STATES or status.state is State.STOPPED else OK


def status_message(
    time_s: float, status: GripStatus, values: Mapping[str, object]
) -> DiagnosticArray:
    entry = diagnostic(
        "grip", level_of(status), status.reason, {"state": status.state.value, **values}
    )
    message = DiagnosticArray(status=[entry])
    message.header.stamp = to_stamp(time_s)
    return message


def read_status(message: DiagnosticArray) -> Reported:
    entry = message.status[0]
    values = {pair.key: pair.value for pair in entry.values}
    return Reported(stamp_s(message), GripStatus(State(values["state"]), entry.message), values)
