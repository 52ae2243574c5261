"""Joint efforts out of `sensor_msgs/JointState` messages, without ROS."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.cdr import Stamp, standard_types
from slip_control.recordings.cloud import Source
from slip_control.recordings.topics import JOINTS_TYPE
from slip_control.robot.hand_state import HandState
from slip_control.robot.robot import Robot


class HandEfforts:
    """The newest efforts of the hand's joints, from the joint states of any number of publishers.

    The arm's are dropped: a UR driver reports motor currents there.

    Attributes:
        newest: Shape (joints,), NaN where unknown; None if all are.
    """

    def __init__(self, robot: Robot, source: Source) -> None:
        self._source = source
        self._places = {name: robot.index[name] for name in robot.hand.joints}
        self._unknown = np.full(len(robot.joints), np.nan)
        self.newest: np.ndarray | None = None

    def update(self, message: Any) -> None:
        """Take a `JointState`, be it rclpy's or rosbags'. A malformed one changes nothing."""
        names, values = message.name, list(message.effort)
        if values and len(values) != len(names):
            cause = f"has {len(values)} values for {len(names)} names"
            raise InputError(self._source, "effort", cause)
        if not values and self.newest is None:
            return
        efforts = (self._unknown if self.newest is None else self.newest).copy()
        for name, value in zip(names, values or [np.nan] * len(names), strict=True):
            if name in self._places:
                efforts[self._places[name]] = value
        known = np.isfinite(efforts)
        self.newest = np.where(known, efforts, np.nan) if known.any() else None


def decode_joints(raw: bytes) -> tuple[Stamp, Any]:
    """A `sensor_msgs/JointState` and its stamp."""
    message: Any = standard_types().deserialize_cdr(raw, JOINTS_TYPE)
    return (message.header.stamp.sec, message.header.stamp.nanosec), message


def with_efforts(
    messages: Iterable[tuple[int, Any]], efforts: HandEfforts
) -> Iterator[tuple[int, Any]]:
    """Drop the joint states, and give their newest efforts to each hand state that has none."""
    for stamp, message in messages:
        if getattr(message, "__msgtype__", None) == JOINTS_TYPE:
            efforts.update(message)
        elif _lacks_efforts(message):
            yield stamp, replace(message, efforts=efforts.newest)
        else:
            yield stamp, message


def _lacks_efforts(message: Any) -> bool:
    """A hand state without positions is from a loop whose joint states were stale."""
    if not isinstance(message, HandState) or message.efforts is not None:
        return False
    return not np.isnan(message.joints).all()
