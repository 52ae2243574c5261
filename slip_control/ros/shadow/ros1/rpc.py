"""ROS 1's XML-RPC calls, and the addresses that they go between."""

import http.client
import io
import ipaddress
import re
import socket
import xmlrpc.client
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import urlsplit
from xmlrpc.server import SimpleXMLRPCRequestHandler

from slip_control.errors import InputError
from slip_control.limits import XML_RPC_BYTES

TIMEOUT_S = 2.0
LOOPBACK = "127.0.0.1"


class RpcError(ConnectionError):
    """An XML-RPC call that got no answer, or not a ROS 1 answer."""


class RefusedCallError(RpcError):
    """An XML-RPC call that was answered with a failure."""


class _Response(http.client.HTTPResponse):
    def read(self, amt: int | None = None) -> bytes:
        """The whole body, unless it is past the limit."""
        if (self.length or 0) <= XML_RPC_BYTES.most:
            body = super().read(XML_RPC_BYTES.most + 1)
            if len(body) <= XML_RPC_BYTES.most:
                return body
        raise http.client.HTTPException(f"its answer {XML_RPC_BYTES.cause()}")


class _Transport(xmlrpc.client.Transport):
    accept_gzip_encoding = False  # A small answer could unpack to any size.

    def parse_response(self, response: Any) -> Any:
        return super().parse_response(cast(Any, io.BytesIO(response.read())))

    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = TIMEOUT_S
        connection.response_class = _Response
        return connection


class RpcHandler(SimpleXMLRPCRequestHandler):
    """Refuses a call that is too large or compressed, without reading it."""

    timeout = TIMEOUT_S

    def do_POST(self) -> None:
        length = self.headers.get("content-length", "").strip()
        if not re.fullmatch("[0-9]{1,20}", length):
            self.send_error(HTTPStatus.LENGTH_REQUIRED)
        elif int(length) > XML_RPC_BYTES.most:
            cause = f"the call {XML_RPC_BYTES.cause(int(length))}"
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)
        elif self.headers.get("content-encoding", "identity").lower() != "identity":
            self.send_error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        else:
            super().do_POST()

    def log_message(self, format: str, *args: Any) -> None:
        pass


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
