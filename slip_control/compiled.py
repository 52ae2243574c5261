"""Numba, set up once for the few functions that a profile names.

Sums are never reordered (`fastmath`). A reordered loop takes its vector or its scalar path by where
its arrays happen to lie in memory, so the last bit, and with it a whole trial, would not repeat.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numba.extending

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "fastmath": False}
_IN_PLACE: dict[str, Any] = _OPTIONS | {"_nrt": False}


def compiled(function: Function) -> Function:
    """Compile at the first call, and keep the machine code on disk for the next process.

    Division follows NumPy: it gives inf or NaN and never raises. The cache watches only the
    function's own file: after editing one that it calls from another, delete the `*.nb?` files.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def in_place(function: Function) -> Function:
    """As `compiled`, for a function of every frame that makes no array, and so cannot allocate.

    Its arrays are not reference-counted, which costs more than a short function's arithmetic.
    """
    return cast(Function, numba.njit(**_IN_PLACE)(function))


def bound(function: Any, *first: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """Compile a function now, and fix its first arguments. `then` has an example of each other one.

    A call skips Numba's look at each argument's type, which costs more than most of our functions.
    So pass only numbers, and arrays that are sure to have their example's type, rank and layout.
    """
    if numba.extending.is_jitted(function):
        function = function.compile(tuple(map(numba.typeof, (*first, *then))))
    return partial(function, *first)
