"""A planned trial as a job for a pool, and the journal entry that it ends in."""

import itertools
import socket
import traceback
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Protocol

from slip_control.errors import InputError
from slip_control.software import file_digest, software, software_differences
from slip_control.studies.journal import Entry
from slip_control.trials.worker import ATTEMPTS, CallLostError, WorkerStartError

RESUME_HINT = "The finished trials are kept; the same command takes up the rest"
_POLL_S = 2.0


@dataclass(frozen=True, kw_only=True)
class Job:
    """One trial, with all that a worker needs to run it as it was planned.

    Attributes:
        trial: Its number in the journal.
        function: As `module:name`. It takes `settings`, `seed` and `folder`, and gives plain data.
        folder: Where the trial keeps its files, if it does.
        software, files: The versions, and the SHA-256 by path, that the worker must find.
    """

    trial: int
    function: str
    settings: dict[str, Any]
    seed: int
    folder: str | None = None
    software: dict[str, str]
    files: dict[str, str]


class Pool(Protocol):
    """What `run_jobs` needs of a `WorkerPool` or a `ClusterPool`."""

    name: str

    def capacity(self) -> int: ...

    def submit(self, fn: Any, /, *args: Any) -> Future[Any]: ...


def run_jobs(pool: Pool, jobs: Iterator[Job]) -> Iterator[Entry]:
    """An entry for each job, in the order in which they end.

    Raises `InputError` for a fault that is no trial's own, so that no trial is recorded as failed.
    """
    in_flight: dict[Future[Entry], Job] = {}
    losses: Counter[int] = Counter()
    while True:
        for job in itertools.islice(jobs, max(pool.capacity() - len(in_flight), 0)):
            in_flight[pool.submit(run_job, job)] = job
        if not in_flight:
            return
        for future in wait(in_flight, _POLL_S, FIRST_COMPLETED).done:
            job = in_flight.pop(future)
            if future.cancelled():
                raise InputError(pool.name, None, f"the trials were cancelled there. {RESUME_HINT}")
            error = future.exception()
            if error is None:
                yield future.result()
            elif isinstance(error, CallLostError):
                yield Entry(trial=job.trial, error=str(error))
            elif type(error).__name__ == "KilledWorker":
                # Dask blames every task that a dead worker held, and gives up on the fourth.
                losses[job.trial] += 1
                if losses[job.trial] < ATTEMPTS:
                    jobs = itertools.chain([job], jobs)
                else:
                    yield Entry(trial=job.trial, error="Dask workers kept dying under it")
            else:
                raise _pool_error(pool, error) from error


def run_job(job: Job) -> Entry:
    """What a worker does. A trial that raises an error gives an entry too."""
    _check_machine(job)
    try:
        function = resolve_name(job.function)
    except Exception as error:
        raise _refusal(f"cannot load {job.function}: {error}") from error
    host = socket.gethostname()
    try:
        result = function(job.settings, job.seed, job.folder)
    except Exception as error:
        if job.folder and isinstance(error.__cause__, OSError):
            raise _refusal(f"cannot keep a trial's files: {error}") from error
        message = f"{type(error).__name__}: {error}"
        return Entry(trial=job.trial, error=message, traceback=traceback.format_exc(), host=host)
    return Entry(trial=job.trial, result=result, host=host)


def _check_machine(job: Job) -> None:
    """Refuse the job if this machine's result would not be that of the plan."""
    if differences := "; ".join(software_differences(job.software, software())):
        raise _refusal(f"has {differences}. Every worker needs the same software as the plan")
    for path, digest in job.files.items():
        if (found := file_digest(path)) != digest:
            state = "cannot read" if found is None else "has other contents in"
            raise _refusal(f"{state} {path}. Every worker needs that file, unchanged, at that path")


def _refusal(cause: str) -> InputError:
    return InputError(f"the worker on {socket.gethostname()}", None, cause)


def _pool_error(pool: Pool, error: BaseException) -> InputError:
    if isinstance(error, InputError):
        return InputError(error.source, error.field, f"{error.cause}. {RESUME_HINT}")
    if isinstance(error, WorkerStartError):
        return InputError(pool.name, None, f"{error}. {RESUME_HINT}")
    cause = f"cannot run trials ({type(error).__name__}: {error})"
    if not isinstance(error, OSError):
        cause += "; install slip_control beside the scheduler and every worker"
    return InputError(pool.name, None, cause)
