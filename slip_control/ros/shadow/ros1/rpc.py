"""ROS 1's XML-RPC calls, and the addresses that they go between."""

import http.client
import ipaddress
import socket
import xmlrpc.client
from typing import Any
from urllib.parse import urlsplit

from slip_control.errors import InputError

TIMEOUT_S = 2.0
LOOPBACK = "127.0.0.1"


class RpcError(ConnectionError):
    """An XML-RPC call that got no answer, or not a ROS 1 answer."""


class RefusedCallError(RpcError):
    """An XML-RPC call that was answered with a failure."""


class _Transport(xmlrpc.client.Transport):
    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = TIMEOUT_S
        return connection


def call(uri: str, method: str, *arguments: Any) -> Any:
    """The value that a master or a node answers with."""
    try:
        with xmlrpc.client.ServerProxy(uri, _Transport()) as proxy:
            code, text, value = getattr(proxy, method)(*arguments)
    except Exception as error:  # Sockets, HTTP, XML and XML-RPC each have errors of their own.
        raise RpcError(f"{uri} does not answer: {error}") from error
    if code != 1:
        raise RefusedCallError(f"{uri} refused {method}: {text}")
    return value


def master_host(uri: str) -> str:
    """The host in a master's URI, which is checked."""
    try:
        parts = urlsplit(uri)
        if parts.scheme == "http" and parts.hostname and parts.port:
            return parts.hostname
    except ValueError:
        pass
    cause = f"must be the ROS 1 master's address, as http://HOST:11311, not {uri!r}"
    raise InputError("master_uri", None, cause)


def own_host(master_uri: str, given: str) -> str:
    """The address to bind and advertise: the given one, or loopback if the master is there."""
    host = master_host(master_uri)
    if given in ("0.0.0.0", "::"):
        raise InputError("ros1_host", None, f"must be an address that others can call, not {given}")
    if given:
        return given
    try:
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return LOOPBACK
    except ValueError:
        pass
    cause = f"is needed, since the master is on {host}: give this computer's address as seen there"
    raise InputError("ros1_host", None, cause)


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]
