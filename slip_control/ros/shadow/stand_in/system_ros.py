"""Starts `rospy_side` on the system's Python, where apt puts ROS 1."""

import os
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from slip_control.errors import InputError

SYSTEM_PYTHON = "/usr/bin/python3"
PACKAGES = {"rosmaster": "python3-rosmaster", "rospy": "python3-rospy"}
_SCRIPT = Path(__file__).with_name("rospy_side.py")


@cache
def missing_packages() -> list[str]:
    """The apt packages that the stand-in needs and this computer lacks."""
    probe = f"import importlib.util as u; print(*filter(u.find_spec, {list(PACKAGES)}))"
    try:
        found = subprocess.check_output([SYSTEM_PYTHON, "-I", "-c", probe], env={}, text=True)
    except (OSError, subprocess.CalledProcessError):
        found = ""
    return [package for module, package in PACKAGES.items() if module not in found.split()]


class Ros1Process:
    """A child process that runs ROS 1 code on the system's Python.

    It sees none of the caller's ROS 2 environment, and leaves no logs behind.

    Args:
        host: The address that it advertises. On a loopback address, it binds nothing else.
    """

    def __init__(self, role: str, argument: str, master_uri: str, host: str) -> None:
        if missing := missing_packages():
            cause = f"needs ROS 1: sudo apt install {' '.join(missing)}"
            raise InputError("stand-in", None, cause)
        self._home = tempfile.TemporaryDirectory(prefix="stand-in-", ignore_cleanup_errors=True)
        environment = {"PATH": os.defpath, "ROS_HOME": self._home.name, "OPENBLAS_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [SYSTEM_PYTHON, "-I", "-W", "ignore", str(_SCRIPT), role, argument],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | {"ROS_MASTER_URI": master_uri, "ROS_HOSTNAME": host},
            start_new_session=True,  # Ctrl-C is for the parent, which ends things in order.
        )
        assert self.process.stdin
        assert self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def close(self) -> None:
        with suppress(OSError):
            self.input.close()
        try:
            self.process.wait(3)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.output.close()
        self._home.cleanup()
