"""One worker process: the parent's handle on it, and the loop that the child runs.

They exchange pickles over a private pipe. The child acknowledges each call before it starts on
it, so that a death after that is the call's doing and one before it is not.
"""

import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing import Pipe, spawn
from multiprocessing.connection import Connection
from typing import Any

ATTEMPTS = 3
IDLE_S = 120.0
"""A worker without a call ends after this long, so a killed sweep leaves none on a cluster."""
_LONGEST_POLL_S = 2e6
"""The system call counts milliseconds in 32 bits."""
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SERVE = "from slip_control.trials.worker import serve; serve()"
_importing_script = threading.Event()


class CallLostError(RuntimeError):
    """A call that ran out of time, or under which its worker kept dying."""


class WorkerStartError(RuntimeError):
    """A worker that could not start or was stopped, through no fault of the call."""


class Worker:
    """A child process that runs one call at a time, and is started anew after each death."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._pipe: Connection | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, call: Callable[[], Any], timeout_s: float | None = None) -> Any:
        """Return what the call returns there, or raise what it raises."""
        script = getattr(sys.modules["__main__"], "__file__", None)
        request = (script, pickle.dumps(call))
        deaths = 0
        false_starts = 0
        while True:
            child, pipe = self._start()
            taken = False
            try:
                pipe.send(request)
                taken = pipe.recv()
                if not pipe.poll(timeout_s and min(timeout_s, _LONGEST_POLL_S)):
                    _reap(child)
                    raise CallLostError(f"it ran for more than {timeout_s:g} s")
                reply = pipe.recv_bytes()
                break
            except (EOFError, OSError):
                ending = _describe_exit(child.wait())
            deaths += taken
            false_starts += not taken
            if deaths == ATTEMPTS:
                raise CallLostError(f"its worker died {ATTEMPTS} times, last by {ending}")
            if false_starts == ATTEMPTS:
                raise WorkerStartError(f"cannot start a process for trials: it ends by {ending}")
        value, error = pickle.loads(reply)
        if error is not None:
            raise error
        return value

    def close(self) -> None:
        """End the process for good, even in the middle of a call. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._child:
                _reap(self._child)

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        if _importing_script.is_set():
            raise WorkerStartError('start the pool under `if __name__ == "__main__":`')
        with self._lock:
            if self._closed:
                raise WorkerStartError("was stopped")
            if self._child is None or self._pipe is None or self._child.poll() is not None:
                self._pipe, far_end = Pipe()
                path = os.pathsep.join(os.fspath(entry) or os.curdir for entry in sys.path)
                with far_end:
                    self._child = subprocess.Popen(
                        [sys.executable, "-P", "-c", _SERVE, str(far_end.fileno())],
                        stdin=subprocess.DEVNULL,
                        stdout=2,  # What a library prints must stay out of `--json` output.
                        pass_fds=[far_end.fileno()],
                        env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
                        process_group=0,  # Ctrl-C comes to the parent alone.
                    )
            return self._child, self._pipe


def serve() -> None:
    """The child's program. Its one argument is the pipe's file descriptor."""
    pipe = Connection(int(sys.argv.pop()))
    os.set_inheritable(pipe.fileno(), False)
    requests: queue.SimpleQueue[tuple[str | None, bytes]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pipe.recv())
        finally:  # The parent has gone, however it ended: stop, even in the middle of a call.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            script, call = requests.get(timeout=IDLE_S)
            pipe.send(True)
            pipe.send_bytes(_answer(script, call))
    except (queue.Empty, OSError):
        os._exit(0)


class _CallUnpickler(pickle.Unpickler):
    """Imports the parent's script only for a call that names something in it."""

    def __init__(self, call: bytes, script: str | None) -> None:
        super().__init__(io.BytesIO(call))
        self._script = script

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__" and self._script:
            _importing_script.set()
            try:
                spawn.import_main_path(self._script)
            finally:
                _importing_script.clear()
        return super().find_class(module, name)


def _answer(script: str | None, call: bytes) -> bytes:
    """The pickled pair of a value and an error."""
    try:
        return pickle.dumps((_CallUnpickler(call, script).load()(), None))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        try:
            reply = pickle.dumps((None, error))
            pickle.loads(reply)
        except Exception:  # Not every exception can be rebuilt from its arguments.
            reply = pickle.dumps((None, RuntimeError("".join(traceback.format_exception(error)))))
        return reply


def _reap(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.wait()


def _describe_exit(status: int) -> str:
    return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit {status}"
