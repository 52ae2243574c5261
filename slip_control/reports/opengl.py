"""Finds an OpenGL that MuJoCo can draw with. Each is tried in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

from slip_control.errors import InputError

_BACKENDS = ("egl", "osmesa", "glfw")
_TRY_OPENGL = """
import slip_control  # On a workstation, this is what puts MuJoCo on the path.
import mujoco
mujoco.Renderer(mujoco.MjModel.from_xml_string("<mujoco/>"), 16, 16).close()
"""


def working_backend(job: str) -> str:
    """A value of `MUJOCO_GL` under which a new process can draw. An error names `job`."""
    chosen = os.environ.get("MUJOCO_GL")
    for backend in (chosen,) if chosen else _BACKENDS:
        if run_python(backend, "-c", _TRY_OPENGL).returncode == 0:
            return backend
    cause = "found no working OpenGL; on Debian or Ubuntu, install libosmesa6 or libegl1"
    raise InputError(job, "MUJOCO_GL" if chosen else None, cause)


def run_python(backend: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | {"MUJOCO_GL": backend},
        capture_output=True,
        text=True,
        check=False,
    )
