"""A pool of processes for trials."""

import multiprocessing
import os
from concurrent.futures import Executor, ProcessPoolExecutor


def local_pool(workers: int | None = None) -> Executor:
    """One worker per core by default. The loop's matrices are tiny, so each gets one thread."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    workers = workers or len(os.sched_getaffinity(0))
    return ProcessPoolExecutor(workers, mp_context=multiprocessing.get_context("spawn"))
