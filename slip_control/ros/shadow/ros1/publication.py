"""One topic that we publish."""

import threading
from collections.abc import Mapping

from slip_control.ros.shadow.ros1.codec import Codec
from slip_control.ros.shadow.ros1.wire import Connection


class Publication:
    """A ROS 1 publisher on one topic.

    Nothing is queued. Only a latched topic gives a new subscriber the last message.

    Attributes:
        connection_count: How many subscribers have ever connected.
        first_connections: How many of them found no other.
    """

    def __init__(self, caller: str, topic: str, codec: Codec, latch: bool) -> None:
        self.topic, self.codec = topic, codec
        self.connection_count = self.first_connections = 0
        self._caller, self._latch = caller, latch
        self._last: bytes | None = None
        self._connections: list[Connection] = []
        self._lock = threading.Lock()

    @property
    def connected(self) -> bool:
        return bool(self._connections)

    def publish(self, payload: bytes) -> bool:
        """Send without waiting, and say whether anyone was sent it."""
        with self._lock:
            self._last = payload
            return sum(connection.send(payload) for connection in self._connections) > 0

    def serve(self, connection: Connection, request: Mapping[str, str]) -> None:
        """Answer a subscriber's header, and return when it has gone."""
        codec = self.codec
        if request.get("md5sum") not in ("*", codec.md5):
            connection.send_header({"error": f"{self.topic} is {codec.name}, md5 {codec.md5}"})
            return
        who = {"callerid": self._caller, "topic": self.topic, "latching": str(int(self._latch))}
        what = {"type": codec.name, "md5sum": codec.md5, "message_definition": codec.text}
        connection.send_header(who | what)
        with self._lock:
            self.connection_count += 1
            self.first_connections += not self._connections
            self._connections.append(connection)
            if self._latch and self._last is not None:
                connection.send(self._last)
        try:
            while True:
                connection.receive()
        finally:
            with self._lock:
                self._connections.remove(connection)

    def close(self) -> None:
        with self._lock:
            for connection in self._connections:
                connection.shutdown()
