"""The worker processes of a pool, on the machines of a Dask cluster."""

import logging
import re
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any

from slip_control.errors import InputError
from slip_control.extras import require_extra
from slip_control.studies.jobs import RESUME_HINT
from slip_control.trials.worker import Worker

CONNECT_S = 10
_WORKERS: dict[tuple[str, int], Worker] = {}
"""In a Dask worker: the process of each of its threads, by the pool's token and the thread."""


class ClusterPool(Executor):
    """An executor that gives each thread of each Dask worker a `Worker` process of its own.

    Args:
        workers: The most calls in flight; by default enough to keep every thread busy.
        timeout_s: The longest that one call may take, by the wall clock.
        say: Told when the cluster's size changes.
    """

    def __init__(
        self, url: str, workers: int | None, timeout_s: float | None, say: Callable[[str], None]
    ) -> None:
        require_extra("--scheduler", "cluster", "distributed")
        from distributed import Client

        if not re.fullmatch(r"(\w+://)?(\[[0-9a-fA-F:]+\]|[\w.-]+):[0-9]{1,5}/?", url):
            raise InputError("--scheduler", url, "must be an address such as tcp://HOST:8786")
        try:
            self._client = Client(url.rstrip("/"), timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise InputError("--scheduler", url, f"no Dask scheduler answers: {error}") from error
        self.name = url
        self._executor = self._client.get_executor(pure=False)
        self._token = secrets.token_hex(8)
        self._most_calls = workers
        self._timeout_s = timeout_s
        self._say = say
        self._threads: int | None = None

    def capacity(self) -> int:
        """How many calls to keep in flight. It follows the cluster's size."""
        try:
            threads = sum(self._client.nthreads().values())
        except Exception as error:  # Dask raises several kinds, by how far it has shut down.
            raise InputError(self.name, None, f"the scheduler was lost. {RESUME_HINT}") from error
        if threads != self._threads:
            self._threads = threads
            size = f"{threads} threads" if threads else "no workers; waiting"
            self._say(f"{self.name} has {size}")
        enough = 2 * threads + 1
        return min(enough, self._most_calls or enough)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        call = partial(fn, *args, **kwargs)
        return self._executor.submit(_run_on_worker, self._token, call, self._timeout_s)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End this pool's processes and any call in them. The cluster itself goes on."""
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        if self._client.status == "running":
            with suppress(Exception):
                self._executor.shutdown(wait=False)
                self._client.run(_close_workers, self._token, callback_timeout=CONNECT_S)
        with suppress(Exception):
            self._client.close()


def _run_on_worker(token: str, call: Callable[[], Any], timeout_s: float | None) -> Any:
    return _WORKERS.setdefault((token, threading.get_ident()), Worker()).run(call, timeout_s)


def _close_workers(token: str) -> None:
    for key in list(_WORKERS):
        if key[0] == token and (worker := _WORKERS.pop(key, None)):
            worker.close()
