"""Says once that the first run after an install is compiling, however many processes do."""

import os
import secrets
from contextlib import suppress
from functools import cache

from slip_control.caches import private_folder

NOTICE = (
    "Compiling the inner loops for this computer, which takes a minute or two. "
    "Later runs reuse the result."
)
_RUN = "SLIP_CONTROL_RUN"
"""The variable by which a command's workers and nodes know that they belong to one run."""


def begin_run() -> None:
    """This process, and all that it starts, will give the notice once between them."""
    os.environ[_RUN] = secrets.token_hex(8)


def join_run() -> None:
    """As `begin_run`, unless this process was started by one that has begun a run."""
    if not os.environ.get(_RUN, "").isalnum():
        begin_run()


def announce() -> None:
    """Call when compiling starts."""
    join_run()
    _announce_once(os.environ[_RUN])


@cache
def _announce_once(run: str) -> None:
    try:
        if folder := private_folder():
            (folder / f"compiling-{run}").touch(exist_ok=False)
    except FileExistsError:
        return
    except OSError:
        pass
    with suppress(OSError):
        os.write(2, f"{NOTICE}\n".encode())
