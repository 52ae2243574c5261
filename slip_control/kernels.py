"""Compiled methods of ordinary Python objects, for the steps that run on every frame.

    @slotted
    class LowPass:
        level: Floats
        gain: float

        @kernel
        def update(self, touch: ContactState) -> None:
            level = self.level
            for pad in range(len(level)):
                level[pad] += self.gain * (touch.normal_n[pad] - level[pad])

A call of a plain Numba function spends microseconds on finding its arguments' types. A kernel has
them from its annotations, and reads each attribute straight from the object's slot. The state stays
in Python's hands, so an object is inspected, copied and pickled like any other.

A kernel sees attributes and arguments that are annotated as `float`, `int`, `bool`, one of
`slip_control.arrays`, a dataclass with slots, or one of those `| None`. A value of another type or
layout is converted first, or raises if it cannot be. Its rules are these:

- It allocates nothing. It may assign numbers and None to attributes, and write into arrays.
- It may call kernels, helpers, and an object's Python methods that take no argument and return
  nothing. Those are for rare work, such as wording a fault.
- It only borrows an attribute's array. After a Python method that replaces one, read it again.
- Reading an attribute takes a few nanoseconds, so an inner loop keeps its arrays in local names.
"""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast, get_type_hints

from slip_control.compiled import Function, in_place
from slip_control.slot_access import argument_type, declare_function

Class = TypeVar("Class", bound=type)


def slotted(cls: Class) -> Class:
    """Give a class a slot for each attribute that it annotates, so that kernels can reach them."""
    return cast(Class, dataclass(slots=True, init=False, repr=False, eq=False)(cls))


def kernel(function: Function) -> Function:
    """Compile a method or a function for its annotations at the first call, and cache it on disk.

    The cache also watches the file of each class that the annotations lead to.
    """
    signature = inspect.signature(function)
    count = len(signature.parameters)
    dispatcher: Any = in_place(function)
    entry = None

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = dispatcher.compile(_argument_types(function))
        if named or len(arguments) != count:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments = bound.args
        return entry(*arguments)

    call.__dict__["dispatcher"] = dispatcher
    declare_function(call, function)
    return cast(Function, call)


def helper(function: Function) -> Function:
    """A method or a function that is compiled into the kernels that call it.

    Called from Python, it runs as Python.
    """
    declare_function(function, function)
    return function


def _argument_types(function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = get_type_hints(function, include_extras=True)
    if owner := function.__qualname__.rpartition(".")[0]:
        hints["self"] = getattr(sys.modules[function.__module__], owner)
    return tuple(argument_type(hints[name]) for name in inspect.signature(function).parameters)
