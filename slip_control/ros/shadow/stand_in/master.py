"""A real ROS 1 master on loopback."""

import socket
import time

from slip_control.errors import InputError
from slip_control.ros.shadow.ros1.rpc import LOOPBACK, RpcError, call, free_port
from slip_control.ros.shadow.stand_in.system_ros import Ros1Process

_START_S = 30.0


class Master:
    """A ROS 1 master on loopback, as a child process.

    It answers at `uri` once it is made. Port 0 takes a free one.
    """

    def __init__(self, port: int = 0) -> None:
        self.port = port or free_port()
        self.uri = f"http://{LOOPBACK}:{self.port}"
        self._start()

    def restart(self) -> None:
        """A new master at the same address, which knows no node."""
        self.close()
        self._start()

    def close(self) -> None:
        self._child.close()

    def _start(self) -> None:
        try:
            socket.create_server((LOOPBACK, self.port)).close()
        except OSError as error:
            cause = f"{error.strerror}; choose another, or join a running master with --master"
            raise InputError("--port", str(self.port), cause) from error
        self._child = Ros1Process("master", str(self.port), self.uri, LOOPBACK)
        deadline_s = time.monotonic() + _START_S
        while self._child.process.poll() is None and time.monotonic() < deadline_s:
            try:
                call(self.uri, "getPid", "/stand_in")
                return
            except RpcError:
                time.sleep(0.05)
        self.close()
        raise InputError("stand-in", None, "the ROS 1 master did not start")
