"""A pool of processes for trials."""

import math
import multiprocessing
import os
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """The cores that this process may run on, or fewer under a container's CPU quota."""
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # The quota is `max` where there is none.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def local_pool(workers: int | None = None) -> Executor:
    """One worker per core by default. The loop's matrices are tiny, so each gets one thread."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    workers = workers or usable_cores()
    return ProcessPoolExecutor(workers, mp_context=multiprocessing.get_context("spawn"))
