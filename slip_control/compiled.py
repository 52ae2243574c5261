"""Numba, set up once for the few functions that a profile names.

Sums are never reordered (`fastmath`). A reordered loop takes its vector or its scalar path by where
its arrays happen to lie in memory, so the last bit, and with it a whole trial, would not repeat.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from slip_control import compile_notice
from slip_control.caches import private_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "fastmath": False}
_IN_PLACE: dict[str, Any] = _OPTIONS | {"_nrt": False}


def compiled(function: Function) -> Function:
    """Compile at the first call, and keep the machine code on disk for the next process.

    Division follows NumPy: it gives inf or NaN and never raises. The cache watches only the
    function's own file: after editing one that it calls from another, delete the `*.nb?` files.
    """
    return cast(Function, _dispatcher(function, _OPTIONS))


def in_place(function: Function) -> Function:
    """As `compiled`, for a function of every frame that makes no array, and so cannot allocate.

    Its arrays are not reference-counted, which costs more than a short function's arithmetic.
    """
    return cast(Function, _dispatcher(function, _IN_PLACE))


def _dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Numba caches beside the source, or else in the home. It raises if both are read-only."""
    try:
        return numba.njit(**options)(function)
    except RuntimeError:
        folder = private_folder()
        if folder is None or os.environ.get("NUMBA_CACHE_DIR") == str(folder / "numba"):
            uncached: dict[str, Any] = options | {"cache": False}
            return numba.njit(**uncached)(function)
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "numba")
        numba.config.reload_config()
        return _dispatcher(function, options)


class _Announcer(event.Listener):
    """Numba raises this event only for code that is not in its cache."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            compile_notice.announce()

    def on_end(self, ended: event.Event) -> None:
        pass


compile_notice.join_run()
event.register("numba:compile", _Announcer())
