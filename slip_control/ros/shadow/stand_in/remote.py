"""Starts a stand-in and injects its faults, from a test or a campaign."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from slip_control.ros.shadow.ros1 import stand_in_topics
from slip_control.ros.shadow.ros1.node import Node
from slip_control.ros.shadow.ros1.standard import STRING
from slip_control.ros.shadow.stand_in.faults import Faults

_START_S = 60.0


class FaultSwitch:
    """A publisher on the fault topic of whichever stand-in the master has."""

    def __init__(self, master_uri: str, host: str = "") -> None:
        name = f"/fault_switch_{os.getpid()}_{id(self)}"
        self._node = Node(name, master_uri, host, lambda *_: None)
        self._topic = self._node.advertise(stand_in_topics.FAULT, STRING)
        self._node.start()

    def wait(self, timeout_s: float = _START_S) -> None:
        """Until a stand-in listens."""
        deadline_s = time.monotonic() + timeout_s
        while not self._topic.connected:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"no stand-in listens on {stand_in_topics.FAULT}")
            time.sleep(0.01)

    def inject(self, fault: str) -> None:
        """Such as `stall 0.5`. Raises `ValueError` unless it is one of `faults.USAGE`."""
        Faults(0).switch(fault, 0.0)
        self.wait()
        self._topic.publish(STRING.encode({"data": fault}))

    def close(self) -> None:
        self._node.close()


class StandIn:
    """`slip-control stand-in` as a child process, which is on the master once this is made.

    Args:
        arguments: More of its command line, such as `["soft_cup", "--seed", "3"]`.
    """

    def __init__(
        self, master_uri: str, arguments: Sequence[str] = (), log: Path | None = None
    ) -> None:
        command = [sys.executable, "-m", "slip_control", "stand-in", "--master", master_uri]
        command += [*arguments, *(["--log", str(log)] if log else [])]
        self._switch = FaultSwitch(master_uri)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        try:
            output = self.process.stdout
            if not (output and select.select([output], [], [], _START_S)[0] and output.readline()):
                raise RuntimeError("the stand-in did not start")
            self._switch.wait()
        except BaseException:
            self.close()
            raise

    def inject(self, fault: str) -> None:
        """See `FaultSwitch.inject`."""
        self._switch.inject(fault)

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        self._switch.close()
