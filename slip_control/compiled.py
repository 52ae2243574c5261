"""Numba, set up once for the few functions that a profile names."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile at the first call, and keep the machine code on disk for the next process.

    Division follows NumPy: it gives inf or NaN and never raises. The cache watches only the
    function's own file, so keep the compiled functions that it calls there too.
    """
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def vectorised(function: Function) -> Function:
    """As `compiled`, but sums may be reordered, which lets long ones use vector instructions."""
    options = {"cache": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    return cast(Function, numba.njit(**options)(function))
