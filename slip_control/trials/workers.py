"""The pool of processes for trials, sweeps, training and searches.

A `ProcessPoolExecutor` would fail every call in flight when one worker dies, without saying whose
fault it was, cannot end a call that hangs, and needs a `__main__` guard in each user's script.
"""

import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from slip_control.limits import WORKERS
from slip_control.trials.worker import Worker

Value = TypeVar("Value")
_THREAD = threading.local()


class WorkerPool(Executor):
    """An executor in whose child processes a crash or a hang costs only the call that caused it.

    A call's future raises `CallLostError` if it ran out of time or kept killing its worker. The
    loop's matrices are tiny, so each process gets one thread.

    Args:
        workers: How many calls run at once; by default one for each core.
        timeout_s: The longest that one call may take, by the wall clock.
    """

    name = "this machine"

    def __init__(self, workers: int | None = None, timeout_s: float | None = None) -> None:
        WORKERS.check(workers or 1, "workers")
        self._timeout_s = timeout_s
        self._workers = [Worker() for _ in range(workers or usable_cores())]
        free = list(self._workers)
        # Each thread only waits on its own process, which starts with its first call.
        self._threads = ThreadPoolExecutor(
            len(free), initializer=lambda: setattr(_THREAD, "worker", free.pop())
        )

    def capacity(self) -> int:
        """How many calls to keep in flight."""
        return len(self._workers)

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        call = partial(fn, *args, **kwargs)
        return self._threads.submit(lambda: _THREAD.worker.run(call, self._timeout_s))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the processes. Unless it is to wait for every call, those in flight end with them."""
        try:
            self._threads.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        finally:
            for worker in self._workers:
                worker.close()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def local_pool(workers: int | None = None) -> WorkerPool:
    """A pool on this machine, with one worker for each core by default."""
    return WorkerPool(workers)


def usable_cores() -> int:
    """The cores that this process may run on, or fewer under a container's CPU quota."""
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # The quota is `max` where there is none.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores
