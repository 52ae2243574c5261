"""Where a sweep's trials run: on this machine's cores, or on a Dask cluster."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.studies.sweeps.runner import ATTEMPTS, close_runners, run_job

Job = dict[str, Any]
CONNECT_S = 10
_RESUME = "The finished trials are kept; the same command takes up the rest"


class Pool(NamedTuple):
    """Attributes:
    width: How many jobs to keep in flight; a cluster's size can change.
    """

    name: str
    executor: Executor
    width: Callable[[], int]


@contextmanager
def local_workers(sweep: str, workers: int) -> Iterator[Pool]:
    """Each thread only waits on its worker process."""
    executor = ThreadPoolExecutor(workers)
    try:
        yield Pool("this machine", executor, lambda: workers)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        close_runners(sweep)


@contextmanager
def cluster_workers(
    sweep: str, url: str, most: int | None, say: Callable[[str], None]
) -> Iterator[Pool]:
    """Each thread of each Dask worker runs trials in a process of its own."""
    require_extra("--scheduler", "cluster", "distributed")
    from distributed import Client

    if not re.fullmatch(r"(\w+://)?(\[[0-9a-fA-F:]+\]|[\w.-]+):[0-9]{1,5}/?", url):
        raise InputError("--scheduler", url, "must be an address such as tcp://HOST:8786")
    try:
        client = Client(url.rstrip("/"), timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError("--scheduler", url, f"no Dask scheduler answers: {error}") from error
    threads = -1

    def width() -> int:
        nonlocal threads
        before = threads
        try:
            threads = sum(client.nthreads().values())
        except Exception as error:  # Dask raises several kinds, by how far it has shut down.
            raise InputError(url, None, f"the scheduler was lost. {_RESUME}") from error
        if threads != before:
            say(f"{url} has {threads} threads" if threads else f"{url} has no workers; waiting")
        return min(2 * threads + 1, most or 2 * threads + 1)

    executor = client.get_executor(pure=False)
    try:
        yield Pool(url, executor, width)
    finally:
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        if client.status == "running":
            with suppress(Exception):
                executor.shutdown(wait=False)
                client.run(close_runners, sweep, callback_timeout=CONNECT_S)
        with suppress(Exception):
            client.close()


def outcomes(pool: Pool, jobs: Iterator[Job]) -> Iterator[Job]:
    """One answer for each job, with a `result` or an `error`, in the order in which they end."""
    flying: dict[Future[Job], Job] = {}
    losses: Counter[int] = Counter()
    while True:
        for job in itertools.islice(jobs, max(pool.width() - len(flying), 0)):
            flying[pool.executor.submit(run_job, job)] = job
        if not flying:
            return
        for future in wait(flying, 2.0, FIRST_COMPLETED).done:
            job = flying.pop(future)
            if future.cancelled():
                raise InputError(pool.name, None, f"the trials were cancelled there. {_RESUME}")
            if (error := future.exception()) is None:
                yield _accepted(future.result())
            elif type(error).__name__ != "KilledWorker":
                cause = f"cannot run trials ({type(error).__name__}: {error})"
                hint = "; install slip_control beside the scheduler and every worker"
                raise InputError(pool.name, None, cause + hint * (not isinstance(error, OSError)))
            else:  # Dask blames every task that a dead worker held, and gives up on the fourth.
                losses[job["trial"]] += 1
                if losses[job["trial"]] < ATTEMPTS:
                    jobs = itertools.chain([job], jobs)
                else:
                    yield {"trial": job["trial"], "error": "Dask workers kept dying under it"}


def _accepted(answer: Job) -> Job:
    if "refusal" in answer:
        raise InputError(f"the worker on {answer['host']}", None, f"{answer['refusal']}. {_RESUME}")
    return answer
