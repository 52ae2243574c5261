"""Turns a stand-alone BioTac driver's topic into `biotac/frame`."""

from typing import Any

from std_msgs.msg import String

from slip_control.errors import InputError
from slip_control.ros import messages, qos
from slip_control.ros.base import OK, WARN
from slip_control.ros.shadow.bridge.link_node import DiagnosticEntry, LinkNode
from slip_control.ros.shadow.ros1.codec import Message
from slip_control.ros.shadow.ros1.fingertips import FORMATS, parse_slots

_SILENT_S = 0.2
"""Some of these drivers wait for batches of 50 ms."""


class FingertipsNode(LinkNode):
    """The ROS 2 node that republishes a stand-alone BioTac driver's topic as frames."""

    def __init__(self, **options: Any) -> None:
        super().__init__("fingertips", **options)
        choices = ", ".join(FORMATS)
        name = self.parameter("format", "", f"The driver: {choices}.")
        if name not in FORMATS:
            raise InputError("fingertips", "format", f"must be one of {choices}, not {name!r}")
        self._format = chosen = FORMATS[name]
        self._topic = self.parameter("topic", chosen.topic, "The driver's topic.")
        self._slots = parse_slots(
            self.parameter("slots", "ff,mf,th", "Each sensor's finger in turn; - leaves one out.")
        )
        self._stream = self.create_stream(self._topic, self._on_message, stamp=chosen.stamp_s)
        self._source = None
        if chosen.kind is None:
            read = self._stream.reader()
            self.listen(String, self._topic, lambda m: read([{"data": m.data}]), qos.NEWEST_INPUT)
        else:
            ros1, self._topic = self.create_ros1_node(), f"/{self._topic.lstrip('/')}"
            self._source = ros1.subscribe(self._topic, chosen.kind, self._stream.reader)
            ros1.start()
        if chosen.caveat:
            self.get_logger().warning(chosen.caveat)

    def diagnostic_entries(self) -> list[DiagnosticEntry]:
        caveat = self._format.caveat
        return [
            *super().diagnostic_entries(),
            self.stream_status("tactile", self._topic, self._stream, self._source, _SILENT_S),
            DiagnosticEntry("format", WARN if caveat else OK, caveat or "all channels", {}),
        ]

    def _on_message(self, message: Message, time_s: float) -> bool:
        frame = self._format.frame(message, self._slots, time_s)
        self.frames.publish(messages.frame_message(frame))
        return True
