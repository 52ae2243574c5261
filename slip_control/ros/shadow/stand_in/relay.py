"""Our end of the pipes to the rospy node."""

import json
import os
import select
from collections.abc import Mapping

from slip_control.errors import InputError
from slip_control.ros.shadow.ros1.codec import Codec
from slip_control.ros.shadow.stand_in.rospy_side import PACKET, SUBSCRIBERS
from slip_control.ros.shadow.stand_in.system_ros import Ros1Process

_START_S = 30.0
_ENDED = "its ROS 1 node has ended, as it does when another of the same name starts"


class Relay:
    """A rospy node in a child process, with pipes that carry its serialised messages.

    Its topics are registered once it is made.

    Attributes:
        connected: The published topics that have a subscriber.
    """

    def __init__(
        self,
        name: str,
        master_uri: str,
        host: str,
        publish: Mapping[str, Codec],
        subscribe: Mapping[str, Codec],
    ) -> None:
        self.connected: set[str] = set()
        self._places = {topic: place for place, topic in enumerate(publish)}
        self._subscribed = list(subscribe)
        self._unread = b""
        spec = {"name": name, "publish": _described(publish), "subscribe": _described(subscribe)}
        self._child = Ros1Process("node", json.dumps(spec), master_uri, host)
        if not select.select([self._child.output], [], [], _START_S)[0]:
            self.close()
            raise InputError("stand-in", None, f"could not register with {master_uri}")

    def publish(self, messages: list[tuple[str, bytes]]) -> None:
        """Send serialised messages, each with its topic."""
        packets = [PACKET.pack(self._places[topic], len(data)) + data for topic, data in messages]
        try:
            self._child.input.write(b"".join(packets))
            self._child.input.flush()
        except BrokenPipeError as error:
            raise InputError("stand-in", None, _ENDED) from error

    def receive(self) -> list[tuple[str, bytes]]:
        """The messages that have come since the last call. It does not wait."""
        while select.select([self._child.output], [], [], 0)[0]:
            data = os.read(self._child.output.fileno(), 1 << 16)
            if not data:
                raise InputError("stand-in", None, _ENDED)
            self._unread += data
        messages = []
        while len(self._unread) >= PACKET.size:
            place, length = PACKET.unpack_from(self._unread)
            end = PACKET.size + length
            if len(self._unread) < end:
                break
            payload, self._unread = self._unread[PACKET.size : end], self._unread[end:]
            if place == SUBSCRIBERS:
                self.connected = {topic for topic, at in self._places.items() if payload[at]}
            else:
                messages.append((self._subscribed[place], payload))
        return messages

    def close(self) -> None:
        self._child.close()


def _described(topics: Mapping[str, Codec]) -> list[dict[str, str]]:
    return [
        {"name": topic, "type": codec.name, "md5": codec.md5, "text": codec.text}
        for topic, codec in topics.items()
    ]
