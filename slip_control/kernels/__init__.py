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

A kernel can work with what is annotated as `float`, `int`, `bool`, one of `slip_control.arrays`, a
dataclass with slots, a list of such things, or one of those `| None`. A value of another type or
layout is converted first, or raises if it cannot be. Anything else, such as a string or an enum's
member, it can only pass on and compare with `is`. Its rules are these:

- It makes an array, a list or an object only by assigning or appending a `copied` one.
- A kernel's array arguments, and views, can be kept only as copies.
- It may call other kernels, helpers, and an object's Python methods, which are for rare work such
  as wording a fault. Arguments go by position. A Python method returns a number or nothing.
- It only borrows what an attribute holds. Once the attribute is replaced, a local name for its old
  value must not be used.
- Reading an attribute takes a few nanoseconds, so an inner loop keeps its arrays in local names.
- Its calls of kernels and helpers are fixed: patching one from Python does not change them.
- As in any compiled code, indices are not checked.
"""

import math
from dataclasses import dataclass
from typing import TypeVar, cast

from slip_control.kernels.calls import helper, in_python, kernel
from slip_control.kernels.copies import copied
from slip_control.rates import gain_at

__all__ = ["copied", "helper", "hypot", "kernel", "power", "slotted"]

Class = TypeVar("Class", bound=type)


def slotted(cls: Class) -> Class:
    """Give a class a slot for each attribute that it annotates, so that kernels can reach them."""
    return cast(Class, dataclass(slots=True, init=False, repr=False, eq=False)(cls))


hypot = in_python("hypot", math.hypot)
power = in_python("power", math.pow)
"""Python's own. Compiled, they would round differently, and a chaotic trial shows the last bit."""

helper(gain_at)  # Here, so that its own module loads without Numba.
