"""One topic that we read, from each of its publishers."""

import socket
import threading
from collections.abc import Callable, Iterable

from slip_control.ros.shadow.ros1.codec import Codec, Message, cached_codec
from slip_control.ros.shadow.ros1.rpc import call
from slip_control.ros.shadow.ros1.wire import HANDSHAKE_S, Connection, WireError

RETRY_S = 0.25
MALFORMED = (ValueError, KeyError, IndexError, TypeError, AttributeError, ArithmeticError)
"""What a message of the wrong shape raises in the code that reads it."""

Reader = Callable[[list[Message]], None]
"""Takes all the messages that were waiting, oldest first, on the connection's own thread."""
ErrorCallback = Callable[[str, Exception], None]


class Subscription:
    """A ROS 1 subscriber to one topic, with a connection to each of its publishers.

    A connection ends only when its socket does: a restarted master lists no publishers, though
    they are still there.

    Args:
        reader: Called for each new connection, to make what reads it.
        on_error: Told the topic and the error, for each malformed message.
        on_request: Connect only after `request`, and only for one batch.

    Attributes:
        problem: Why the last connection failed or ended.
    """

    def __init__(
        self,
        caller: str,
        topic: str,
        kind: str,
        reader: Callable[[], Reader],
        on_error: ErrorCallback,
        on_request: bool,
    ) -> None:
        self.topic, self.kind = topic, kind
        self.problem = "it has no publisher"
        self._caller, self._reader, self._on_error = caller, reader, on_error
        self._on_request, self._wanted = on_request, not on_request
        self._listed: set[str] = set()
        self._followed: set[str] = set()
        self._connections: set[Connection] = set()
        self._lock = threading.RLock()
        self._closed = threading.Event()

    @property
    def connected(self) -> bool:
        return bool(self._connections)

    def request(self) -> None:
        with self._lock:
            self._wanted = True
            self.set_publishers(self._listed)

    def set_publishers(self, uris: Iterable[str]) -> None:
        with self._lock:
            self._listed = set(map(str, uris))
            for uri in self._listed - self._followed if self._wanted else ():
                self._followed.add(uri)
                threading.Thread(target=self._follow, args=(uri,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        for connection in list(self._connections):
            connection.shutdown()

    def _follow(self, uri: str) -> None:
        while True:
            opened: list[Connection] = []
            try:
                self._read(uri, opened)
            except OSError as error:
                self.problem = str(error)
            except MALFORMED as error:
                self.problem = str(error)
                self._on_error(self.topic, error)
            finally:
                self._connections.difference_update(opened)
            with self._lock:
                if self._closed.is_set() or not self._wanted or not (opened or uri in self._listed):
                    self._followed.remove(uri)
                    return
            self._closed.wait(RETRY_S)

    def _read(self, uri: str, opened: list[Connection]) -> None:
        _, host, port = call(uri, "requestTopic", self._caller, self.topic, [["TCPROS"]])
        with socket.create_connection((host, port), HANDSHAKE_S) as link:
            connection = Connection(link)
            codec = self._handshake(connection)
            opened.append(connection)
            self._connections.add(connection)
            read = self._reader()
            while self._wanted and not self._closed.is_set():
                self._deliver(codec, connection.receive(), read)

    def _handshake(self, connection: Connection) -> Codec:
        request = {"callerid": self._caller, "topic": self.topic, "type": self.kind, "md5sum": "*"}
        connection.send_header(request | {"tcp_nodelay": "1"})
        answer = connection.receive_header()
        if "error" in answer:
            raise ConnectionError(f"its publisher says: {answer['error']}")
        if answer.get("type") != self.kind:
            raise WireError(f"it carries {answer.get('type')}, not {self.kind}")
        return cached_codec(self.kind, answer.get("message_definition", ""))

    def _deliver(self, codec: Codec, payloads: list[bytes], read: Reader) -> None:
        messages = []
        for payload in payloads:
            try:
                messages.append(codec.decode(payload))
            except WireError as error:
                self._on_error(self.topic, error)
        if messages and not self._closed.is_set():
            self._wanted = not self._on_request
            try:
                read(messages)
            except MALFORMED as error:
                self._on_error(self.topic, error)
