"""The Numba types of what a kernel sees, from annotations, and the check that goes with each.

Cached code names the classes that it checks by linker symbols, which each process defines anew.
"""

import ctypes
import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import binding
from numba import extending, types
from numba.core.typeconv import Conversion

WORD = ctypes.sizeof(ctypes.c_void_p)
NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}


class Reference(types.Opaque):
    """The address of a Python object."""

    def can_convert_from(self, _: Any, other: types.Type) -> Conversion | None:
        fits = self == ANYTHING and isinstance(other, Reference | WholeArray)
        return Conversion.safe if fits else None


class Instance(Reference):
    """An object with slots. Its name holds a checksum of its code and its attributes' types."""

    def can_convert_to(self, _: Any, other: types.Type) -> Conversion | None:
        fits = isinstance(other, Instance) and issubclass(class_of(self), class_of(other))
        return Conversion.safe if fits else None


class ListOf(Reference):
    """A Python list whose items are all of one type."""

    def __init__(self, item: types.Type) -> None:
        self.item = item
        super().__init__(f"list of {item}")


class WholeArray(types.Array):
    """An array as it was read from a slot. Unlike a view of it, it can be assigned to another."""


class ArrayArgument(types.Array):
    """An array that is checked as it is passed in, where Numba would have looked up its type."""


ANYTHING = Reference("anything")


class Check(NamedTuple):
    """What a value must be, and what makes another one so."""

    kind: type
    convert: Callable[[Any], Any]
    dtype: np.dtype | None = None


class Slot(NamedTuple):
    """Where an attribute lies in its object, in bytes, and its type."""

    offset: int
    type: types.Type


_checks: dict[str, Check] = {}
slots_of: dict[Instance, dict[str, Slot]] = {}


def numba_type(annotation: Any, array: type[types.Array] = WholeArray) -> types.Type:
    """The type of what is so annotated. An array's is of the class `array`."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType) and parts[1:] == (NoneType,):
        return types.Optional(numba_type(parts[0], array))
    if origin is Annotated:
        dtype, ndim = np.dtype(parts[1]), parts[2]
        layout = parts[3] if parts[3:] else "C"
        check = Check(np.ndarray, partial(_as_array, dtype, ndim, layout), dtype)
        return _with_check(array(numba.from_dtype(dtype), ndim, layout), check)
    if origin is list:
        return _with_check(ListOf(numba_type(parts[0])), Check(list, list))
    if origin or not isinstance(annotation, type):
        return ANYTHING
    for kind, number in NUMBERS.items():
        if issubclass(annotation, kind):
            return _with_check(number, Check(kind, kind))
    if issubclass(annotation, Enum):
        _declare_members(annotation)
    is_slotted = {"__slots__", "__dataclass_fields__"} <= vars(annotation).keys()
    return _instance_type(annotation) if is_slotted else ANYTHING


def class_of(instance: Instance) -> type:
    return _checks[symbol(instance)].kind


def symbol(typ: types.Type) -> str:
    """The stem of the linker symbols of the parts of that type's `Check`."""
    return f"slip_control.{zlib.crc32(typ.name.encode())}"


def member_symbol(member: Enum) -> str:
    return f"{type(member).__module__}.{member}"


@cache
def _declare_members(enum: type[Enum]) -> None:
    extending.typeof_impl.register(enum)(lambda *_: ANYTHING)
    for member in enum:
        binding.add_symbol(member_symbol(member), id(member))


@cache
def _instance_type(cls: type) -> Instance:
    hints = get_type_hints(cls, include_extras=True)
    slots = {
        one.name: Slot(_offset(cls, one.name), numba_type(hints[one.name])) for one in fields(cls)
    }
    checksum = zlib.crc32(Path(inspect.getfile(cls)).read_bytes() + repr(slots).encode())
    instance = Instance(f"{cls.__module__}.{cls.__qualname__}.{checksum}")
    slots_of[instance] = slots
    return _with_check(instance, Check(cls, partial(_as_instance, cls)))


def _offset(cls: type, name: str) -> int:
    """Where a slot lies, found by putting a mark in it."""
    blank: object = object.__new__(cls)
    mark = object()
    object.__setattr__(blank, name, mark)
    words = (ctypes.c_void_p * (cls.__basicsize__ // WORD)).from_address(id(blank))
    return list(words).index(id(mark)) * WORD


def _as_array(dtype: np.dtype, ndim: int, layout: Any, value: Any) -> np.ndarray:
    if np.ndim(value) != ndim:
        raise TypeError(f"expected an array with {ndim} dimensions, not of shape {np.shape(value)}")
    return np.asarray(value, dtype, layout).view(dtype)


def _as_instance(cls: type, value: Any) -> Any:
    """A stand-in's attributes. Reading one that it lacks raises."""
    instance: object = object.__new__(cls)
    for field in fields(cls):
        with suppress(AttributeError):
            object.__setattr__(instance, field.name, getattr(value, field.name))
    return instance


def _with_check(typ: Any, check: Check) -> Any:
    for part, value in _checks.setdefault(symbol(typ), check)._asdict().items():
        binding.add_symbol(f"{symbol(typ)}.{part}", id(value))
    return typ


for _kind in (Reference, Instance, ListOf):
    extending.register_model(_kind)(extending.models.OpaqueModel)
for _array in (WholeArray, ArrayArgument):
    extending.register_model(_array)(extending.models.ArrayModel)
