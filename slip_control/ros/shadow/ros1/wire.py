"""TCPROS: blocks with their length in front, of which the first each way is a header."""

import socket
import struct
from collections.abc import Mapping
from contextlib import suppress

from slip_control.limits import TCPROS_BYTES

HANDSHAKE_S = 3.0
_LENGTH = struct.Struct("<I")
_READ_BYTES = 1 << 18


class WireError(ValueError):
    """An error for bytes that are not what ROS 1 would send."""


def block(payload: bytes) -> bytes:
    return _LENGTH.pack(len(payload)) + payload


def split_blocks(data: bytes) -> tuple[list[bytes], bytes]:
    """The whole blocks at the start of `data`, and what is left over."""
    blocks, at = [], 0
    while len(data) - at >= _LENGTH.size:
        (length,) = _LENGTH.unpack_from(data, at)
        if length > TCPROS_BYTES.most:
            raise WireError(f"a block claims {length} bytes; the most is {TCPROS_BYTES.most}")
        end = at + _LENGTH.size + length
        if end > len(data):
            break
        blocks.append(data[at + _LENGTH.size : end])
        at = end
    return blocks, data[at:]


def encode_header(fields: Mapping[str, str]) -> bytes:
    return b"".join(block(f"{key}={value}".encode()) for key, value in fields.items())


def decode_header(payload: bytes) -> dict[str, str]:
    entries, rest = split_blocks(payload)
    if rest or not all(b"=" in entry for entry in entries):
        raise WireError("the connection header is not a list of KEY=VALUE")
    pairs = (entry.decode(errors="replace").partition("=") for entry in entries)
    return {key: value for key, _, value in pairs}


class Connection:
    """One TCPROS socket. Raises `OSError` once it is closed, and `WireError` on broken framing."""

    def __init__(self, link: socket.socket) -> None:
        self._socket = link
        self._unread = b""
        self._early: list[bytes] = []
        link.settimeout(HANDSHAKE_S)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A host that loses power closes nothing. These end the connection within 5 s, and with it
        # any command that is still waiting to be sent.
        link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 4000)

    def send_header(self, fields: Mapping[str, str]) -> None:
        self._socket.sendall(block(encode_header(fields)))

    def receive_header(self) -> dict[str, str]:
        first, *self._early = self.receive()
        self._socket.settimeout(None)
        return decode_header(first)

    def receive(self) -> list[bytes]:
        """Wait for a block, and give all that have arrived, oldest first."""
        blocks, self._early = self._early, []
        while not blocks:
            data = self._socket.recv(_READ_BYTES)
            if not data:
                raise ConnectionError("closed by the other end")
            blocks, self._unread = split_blocks(self._unread + data)
        return blocks

    def send(self, payload: bytes) -> bool:
        """Never waits: a peer that has stopped reading is cut off, and the answer is False."""
        data = block(payload)
        with suppress(OSError):
            if self._socket.send(data, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL) == len(data):
                return True
        self.shutdown()
        return False

    def shutdown(self) -> None:
        """Wake the thread that is receiving. The socket's owner still closes it."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
