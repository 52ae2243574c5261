"""The sim node's pour, tap and truth, when the simulator is behind the stand-in."""

import math
import time
from functools import partial

from sensor_msgs.msg import PointCloud2

from slip_control.grip.status import RefusedError
from slip_control.ros import messages, names, qos
from slip_control.ros.base import StackNode
from slip_control.ros.shadow.ros1 import stand_in_topics
from slip_control.ros.shadow.ros1.clock import RemoteClock
from slip_control.ros.shadow.ros1.codec import Message
from slip_control.ros.shadow.ros1.node import Node
from slip_control.ros.shadow.ros1.standard import STRING, stamp_s
from slip_control.ros.shadow.ros1.stream import Stream
from slip_control.ros.shadow.ros1.subscription import Reader
from slip_control.sim import truth
from slip_control.tactile.biotac.frame import FRAME_PERIOD_S

_SAME_CLOCK_S = 0.005


class StandInBridge:
    """The bridge for the stand-in's own topics: pour, tap and ground truth.

    Truth is for scoring, so none of it is dropped for being late.
    """

    def __init__(self, node: StackNode, ros1: Node, frames: Stream, commands: bool) -> None:
        self._frames = frames
        self._last_s = -math.inf
        self._truth = node.create_publisher(PointCloud2, names.TRUTH, qos.LOG)
        self._actions = ros1.advertise(stand_in_topics.ACTION, STRING) if commands else None
        ros1.subscribe(stand_in_topics.TRUTH, stand_in_topics.TRUTH_ROWS.name, self._reader)
        node.offer(names.POUR, partial(self._act, "pour", "pouring"))
        node.offer(names.TAP, partial(self._act, "tap", "tapped"))

    def _act(self, action: str, done: str) -> str:
        if self._actions is None:
            raise RefusedError("commands is false, so nothing is sent")
        if not self._actions.publish(STRING.encode({"data": action})):
            raise RefusedError("no stand-in is connected")
        return done

    def _reader(self) -> Reader:
        clock = RemoteClock(FRAME_PERIOD_S, late_s=0.04)

        def read(batch: list[Message]) -> None:
            now_s, wall_s = time.monotonic(), time.time()
            ages_s = clock.ages([stamp_s(message) for message in batch], now_s)
            # The frames' offset, unless they are stalled or have yet to see a step of the clock.
            apart_s = self._frames.clock.offset_s - clock.offset_s
            wall_s += apart_s if abs(apart_s) < _SAME_CLOCK_S else 0.0
            for message, age_s in zip(batch, ages_s, strict=True):
                rows = message["rows"].reshape(-1, len(truth.COLUMNS)).copy()
                time_s = max(wall_s - age_s, self._last_s + 1e-6 - rows[0, truth.TIME])
                rows[:, truth.TIME] += time_s
                self._last_s = time_s
                self._truth.publish(messages.table_message(truth.COLUMNS, rows, time_s))

        return read
