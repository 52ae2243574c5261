"""A ROS 1 node: it registers with the master, again if that restarts, and answers other nodes."""

import os
import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from xmlrpc.server import SimpleXMLRPCServer

from slip_control.errors import InputError
from slip_control.ros.shadow.ros1.codec import Codec
from slip_control.ros.shadow.ros1.publication import Publication
from slip_control.ros.shadow.ros1.rpc import (
    TIMEOUT_S,
    RefusedCallError,
    RpcError,
    RpcHandler,
    call,
    own_host,
)
from slip_control.ros.shadow.ros1.subscription import ErrorCallback, Reader, Subscription
from slip_control.ros.shadow.ros1.wire import Connection, WireError

MASTER_POLL_S = 0.5


class _RpcServer(socketserver.ThreadingMixIn, SimpleXMLRPCServer):
    daemon_threads = True
    request_queue_size = 128  # A driver asks for its forty topics at once.


class Node:
    """A ROS 1 node: its publications, subscriptions and registration with the master.

    Declare the topics, then `start`. All its work is on threads of its own.

    Args:
        host: The address to bind and advertise; may be "" if the master is on loopback.
        on_error: Told the topic and the error, for each malformed message.

    Attributes:
        master_problem: Why we are not registered, or None while we are.
        registrations: How many masters we have registered with.
        shutdown_reason: Why we were told to shut down, as when another node takes our name.
    """

    def __init__(self, name: str, master_uri: str, host: str, on_error: ErrorCallback) -> None:
        self.name, self.master_uri = name, master_uri
        self.master_problem: str | None = "not registered yet"
        self.registrations = 0
        self.shutdown_reason: str | None = None
        self._host = own_host(master_uri, host)
        self._on_error = on_error
        self._publications: dict[str, Publication] = {}
        self._subscriptions: dict[str, Subscription] = {}
        self._closed = threading.Event()
        try:
            self._listener = socket.create_server((self._host, 0), backlog=128)
            self._server = _RpcServer((self._host, 0), RpcHandler, logRequests=False)
        except OSError as error:
            cause = f"{self._host} is not an address of this computer: {error}"
            raise InputError("ros1_host", None, cause) from error
        self.uri = f"http://{self._host}:{self._server.server_address[1]}/"
        self._register_rpc_methods()
        self._threads = [
            threading.Thread(target=work, daemon=True)
            for work in (self._server.serve_forever, self._accept, self._keep_registered)
        ]

    def advertise(self, topic: str, codec: Codec, *, latch: bool = False) -> Publication:
        self._publications[topic] = Publication(self.name, topic, codec, latch)
        return self._publications[topic]

    def subscribe(
        self, topic: str, kind: str, reader: Callable[[], Reader], *, on_request: bool = False
    ) -> Subscription:
        """`kind` is the type's name. Any version of it is read, by its publisher's definition."""
        made = Subscription(self.name, topic, kind, reader, self._on_error, on_request)
        self._subscriptions[topic] = made
        return made

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closed.set()
        for subscription in self._subscriptions.values():
            subscription.close()
        if self._threads[-1].is_alive():
            self._threads[-1].join(TIMEOUT_S)
        for publication in self._publications.values():
            publication.close()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        if self._threads[0].is_alive():
            self._server.shutdown()
        self._server.server_close()

    def _master(self, method: str, *arguments: Any) -> Any:
        return call(self.master_uri, method, self.name, *arguments)

    def _keep_registered(self) -> None:
        registered_with = None
        while not self._closed.is_set() and self.shutdown_reason is None:
            try:
                master = self._master("getPid")
                if master != registered_with or not self._is_known():
                    registered_with = None
                    self._register()
                    registered_with = master
                self.master_problem = None
            except (RpcError, TypeError) as error:
                self.master_problem = str(error)
            self._closed.wait(MASTER_POLL_S)
        if self.master_problem is None:
            with suppress(RpcError):
                for topic in self._publications:
                    self._master("unregisterPublisher", topic, self.uri)
                for topic in self._subscriptions:
                    self._master("unregisterSubscriber", topic, self.uri)

    def _is_known(self) -> bool:
        """A master in a container comes back with the same process id."""
        try:
            self._master("lookupNode", self.name)
        except RefusedCallError:
            return False
        return True

    def _register(self) -> None:
        for topic, subscription in self._subscriptions.items():
            publishers = self._master("registerSubscriber", topic, subscription.kind, self.uri)
            subscription.set_publishers(publishers)
        for topic, publication in self._publications.items():
            self._master("registerPublisher", topic, publication.codec.name, self.uri)
        self.registrations += 1

    def _register_rpc_methods(self) -> None:
        published, subscribed = self._publications, self._subscriptions
        calls: dict[str, Callable[..., Any]] = {
            "requestTopic": self._request_topic,
            "publisherUpdate": self._publisher_update,
            "shutdown": self._shutdown,
            "getPid": lambda _: [1, "", os.getpid()],
            "getMasterUri": lambda _: [1, "", self.master_uri],
            "getBusInfo": lambda _: [1, "", []],
            "getPublications": lambda _: [1, "", [[t, p.codec.name] for t, p in published.items()]],
            "getSubscriptions": lambda _: [1, "", [[t, s.kind] for t, s in subscribed.items()]],
        }
        for name, answer in calls.items():
            self._server.register_function(answer, name)

    def _request_topic(self, _caller: str, topic: str, protocols: list[list[Any]]) -> list[Any]:
        if topic not in self._publications or ["TCPROS"] not in [one[:1] for one in protocols]:
            return [0, f"{topic} is not published here over TCPROS", []]
        return [1, "", ["TCPROS", self._host, self._listener.getsockname()[1]]]

    def _publisher_update(self, _caller: str, topic: str, uris: list[str]) -> list[Any]:
        if topic in self._subscriptions:
            self._subscriptions[topic].set_publishers(uris)
        return [1, "", 0]

    def _shutdown(self, caller: str, reason: str = "") -> list[Any]:
        self.shutdown_reason = f"{caller} shut this node down: {reason}"
        return [1, "", 0]

    def _accept(self) -> None:
        while not self._closed.is_set():
            try:
                link, _ = self._listener.accept()
            except OSError:
                self._closed.wait(0.1)
            else:
                threading.Thread(target=self._serve, args=(link,), daemon=True).start()

    def _serve(self, link: socket.socket) -> None:
        with link, suppress(OSError, WireError):
            connection = Connection(link)
            request = connection.receive_header()
            if publication := self._publications.get(request.get("topic", "")):
                publication.serve(connection, request)
            else:
                connection.send_header({"error": "that topic is not published here"})
