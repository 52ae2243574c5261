"""Runs trials in child processes, so that a crash or a hang costs one attempt at one trial.

A `ProcessPoolExecutor` would fail every trial in flight when one worker dies, without saying whose
fault it was, and would need a `__main__` guard in each user's script.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

ATTEMPTS = 3
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_RUNNERS: dict[tuple[str, int], "Runner"] = {}


class Runner:
    """One worker process, started when it is needed and again after each death."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        """The worker's answer, or an `error` or `refusal` of our own when it gives none."""
        deaths = false_starts = 0
        while (child := self._start()) is not None:
            taken, reply, late = _ask(child, job)
            if reply.endswith("\n"):
                return dict(json.loads(reply))
            ending = _bury(child)
            deaths, false_starts = deaths + taken, false_starts + (not taken)
            if late:
                return {"error": f"it ran for more than {job['timeout_s']:g} s"}
            if deaths == ATTEMPTS:
                return {"error": f"its worker died {ATTEMPTS} times, last by {ending}"}
            if false_starts == ATTEMPTS:
                return {"refusal": f"cannot start a process for trials: it ends by {ending}"}
        return {"refusal": "was stopped"}

    def close(self) -> None:
        """End the worker for good. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._child:
                self._child.kill()
                self._child.wait()

    def _start(self) -> subprocess.Popen[str] | None:
        with self._lock:
            if not self._closed and (self._child is None or self._child.poll() is not None):
                path = os.pathsep.join(os.fspath(entry) or os.curdir for entry in sys.path)
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "slip_control.studies.sweeps.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
                    process_group=0,  # Ctrl-C comes to the sweep alone.
                )
            return None if self._closed else self._child


def run_job(job: dict[str, Any]) -> dict[str, Any]:
    """Run it on the calling thread's own worker. Local threads and Dask's both call this."""
    runner = _RUNNERS.setdefault((job["sweep"], threading.get_ident()), Runner())
    return runner.run(job) | {"trial": job["trial"], "host": socket.gethostname()}


def close_runners(sweep: str) -> None:
    """End the workers that this process started for that sweep."""
    for key in list(_RUNNERS):
        if key[0] == sweep and (runner := _RUNNERS.pop(key, None)):
            runner.close()


def _ask(child: subprocess.Popen[str], job: dict[str, Any]) -> tuple[bool, str, bool]:
    """Whether the job was taken, what came back, and whether its time ran out."""
    assert child.stdin
    assert child.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(job), file=child.stdin, flush=True)
    while (line := child.stdout.readline()) != "taken\n":  # A site hook may print at start-up.
        if not line:
            return False, "", False
    late = threading.Event()

    def give_up() -> None:
        late.set()
        child.kill()

    timer = threading.Timer(job["timeout_s"] or threading.TIMEOUT_MAX, give_up)
    timer.daemon = True
    timer.start()
    reply = child.stdout.readline()
    timer.cancel()
    return True, reply, late.is_set()


def _bury(child: subprocess.Popen[str]) -> str:
    """How it ended."""
    with suppress(BrokenPipeError), child:
        pass
    status = child.wait()
    return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit {status}"
