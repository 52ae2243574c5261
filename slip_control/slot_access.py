"""The Numba extension behind `kernels`: it reads and writes the slots of Python objects.

An object is passed as its address, and an attribute is the pointer at a fixed offset from that.
Each read first checks the value's type, and has Python convert one that does not fit. Kernels hold
the interpreter's lock throughout. Cached code names the types that it checks by linker symbols,
which each process defines anew.
"""

import ctypes
import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, Signature, infer_global
from numba.np.arrayobj import populate_array

_CALLEE = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
"""For a function that only compiled code calls."""

_OBJECT, _INT = cgutils.voidptr_t, cgutils.int32_t
_WORD = ctypes.sizeof(ctypes.c_void_p)
_HEAD = object.__basicsize__
_TYPE = _HEAD - _WORD
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_HEAD, _HEAD + 7 * _WORD, _WORD)
"""The offsets of a `PyArrayObject`'s fields, which are part of NumPy's binary interface."""
_C_CONTIGUOUS = 1
_NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}


class _Instance(types.Type):
    """An object with slots. Its name holds a checksum of its code and its attributes' types."""


class _ArrayArgument(types.Array):
    """An array that is checked as it is passed in, where Numba would have looked up its type."""


class _Check(NamedTuple):
    """What a value must be, and what makes another one so."""

    kind: type
    convert: Callable[[Any], Any]
    dtype: np.dtype | None = None


class _Slot(NamedTuple):
    offset: int
    type: types.Type


_checks: dict[str, _Check] = {}
_slots: dict[types.Type, dict[str, _Slot]] = {}
_dispatchers: dict[Callable[..., Any], Any] = {}
"""A dispatcher's type refers to it only weakly."""


def argument_type(annotation: Any) -> types.Type:
    """The Numba type of a kernel's parameter."""
    found = _numba_type(annotation, _ArrayArgument)
    if found is None:
        raise TypeError(f"a kernel cannot take {annotation}")
    return found


def _numba_type(annotation: Any, array: type[types.Array] = types.Array) -> types.Type | None:
    """None for what compiled code cannot see."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType) and parts[1:] == (NoneType,):
        inner = _numba_type(parts[0], array)
        return None if inner is None else types.Optional(inner)
    if origin is Annotated:
        dtype, ndim = np.dtype(parts[1]), parts[2]
        layout = parts[3] if parts[3:] else "C"
        check = _Check(np.ndarray, partial(_as_array, dtype, ndim, layout), dtype)
        return _with_check(array(numba.from_dtype(dtype), ndim, layout), check)
    if origin or not isinstance(annotation, type):
        return None
    for kind, number in _NUMBERS.items():
        if issubclass(annotation, kind):
            return _with_check(number, _Check(kind, kind))
    return _instance_type(annotation) if hasattr(annotation, "__dataclass_fields__") else None


@cache
def _instance_type(cls: type) -> _Instance:
    slots = {
        name: _Slot(_offset(cls, name), found)
        for name, annotation in get_type_hints(cls, include_extras=True).items()
        if (found := _numba_type(annotation)) is not None
    }
    checksum = zlib.crc32(Path(inspect.getfile(cls)).read_bytes() + repr(slots).encode())
    instance = _Instance(f"{cls.__module__}.{cls.__qualname__}.{checksum}")
    _slots[instance] = slots
    return _with_check(instance, _Check(cls, partial(_as_instance, cls)))


def _offset(cls: type, name: str) -> int:
    """Where a slot lies, found by putting a mark in it."""
    blank: object = object.__new__(cls)
    mark = object()
    object.__setattr__(blank, name, mark)
    words = (ctypes.c_void_p * (cls.__basicsize__ // _WORD)).from_address(id(blank))
    return list(words).index(id(mark)) * _WORD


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


def _symbol(typ: types.Type) -> str:
    return f"slip_control.{zlib.crc32(typ.name.encode())}"


def _with_check(typ: Any, check: _Check) -> Any:
    for part, value in _checks.setdefault(_symbol(typ), check)._asdict().items():
        binding.add_symbol(f"{_symbol(typ)}.{part}", id(value))
    return typ


def _field(builder: Any, address: Any, offset: int, of: Any = _OBJECT) -> Any:
    """A pointer to what lies so many bytes into an object."""
    return builder.bitcast(builder.gep(address, [cgutils.intp_t(offset)]), of.as_pointer())


def _checker(context: Any, module: ir.Module) -> ir.Function:
    """`check(slot, kind, convert, dtype, ndim, flags)`: the slot's value, or NULL after an error.

    A value that does not fit is replaced by `convert(value)`. `ndim` is 0 for all but arrays.
    """
    shape = ir.FunctionType(_OBJECT, [_OBJECT.as_pointer(), *[_OBJECT] * 3, _INT, _INT])
    function = cgutils.get_or_insert_function(module, shape, "slip_control.check_slot")
    if not function.is_declaration:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)
    slot, kind, convert, dtype, ndim, flags = function.args
    value = builder.load(slot)

    def field(offset: int, of: Any = _OBJECT) -> Any:
        return builder.load(_field(builder, value, offset, of))

    def return_if(first: Any, *others: Any) -> None:
        for other in others:
            first = builder.and_(first, other)
        with builder.if_then(first, likely=True):
            builder.ret(value)

    same = partial(builder.icmp_unsigned, "==")
    with builder.if_then(cgutils.is_not_null(builder, value), likely=True):
        with builder.if_then(same(ndim, _INT(0))):
            return_if(same(field(_TYPE), kind))
            shape = ir.FunctionType(_INT, [_OBJECT, _OBJECT])
            is_subtype = cgutils.get_or_insert_function(module, shape, "PyType_IsSubtype")
            return_if(cgutils.is_true(builder, builder.call(is_subtype, [field(_TYPE), kind])))
        with builder.if_then(same(field(_TYPE), kind), likely=True):
            has_flags = same(builder.and_(field(_FLAGS, _INT), flags), flags)
            fits = same(field(_DTYPE), dtype), same(field(_NDIM, _INT), ndim)
            return_if(*fits, has_flags)
    converted = python.call_function_objargs(convert, [value])
    with builder.if_then(cgutils.is_not_null(builder, converted)):
        builder.store(converted, slot)
        python.decref(value)
    builder.ret(converted)
    return function


def _checked(context: Any, builder: Any, typ: types.Type, slot: Any) -> Any:
    python = context.get_python_api(builder)
    check = [python.get_c_object(f"{_symbol(typ)}.{part}") for part in _Check._fields]
    ndim = _INT(getattr(typ, "ndim", 0))
    flags = _INT(_C_CONTIGUOUS if getattr(typ, "layout", None) == "C" else 0)
    return builder.call(_checker(context, builder.module), [slot, *check, ndim, flags])


def _native(context: Any, builder: Any, typ: types.Type, value: Any) -> Any:
    """The compiled form of a checked object."""
    python = context.get_python_api(builder)
    if typ == types.float64:
        return builder.load(_field(builder, value, _HEAD, ir.DoubleType()))
    if typ == types.int64:
        return python.long_as_longlong(value)
    if typ == types.boolean:
        return builder.icmp_unsigned("==", value, python.get_c_object("_Py_TrueStruct"))
    if isinstance(typ, _Instance):
        return value
    array = context.make_array(typ)(context, builder)
    sizes = ir.ArrayType(cgutils.intp_t, typ.ndim).as_pointer()
    populate_array(
        array,
        data=builder.load(_field(builder, value, _DATA, array.data.type)),
        shape=builder.load(builder.load(_field(builder, value, _SHAPE, sizes))),
        strides=builder.load(builder.load(_field(builder, value, _STRIDES, sizes))),
        itemsize=context.get_abi_sizeof(context.get_data_type(typ.dtype)),
        meminfo=None,
    )
    return array._getvalue()


def _raise_if_null(context: Any, builder: Any, value: Any) -> None:
    with builder.if_then(cgutils.is_null(builder, value), likely=False):
        context.call_conv.return_exc(builder)


def _read(context: Any, builder: Any, typ: types.Type, slot: Any) -> Any:
    if not isinstance(typ, types.Optional):
        value = _checked(context, builder, typ, slot)
        _raise_if_null(context, builder, value)
        return _native(context, builder, typ, value)
    result = cgutils.alloca_once_value(builder, context.make_optional_none(builder, typ.type))
    none = context.get_python_api(builder).borrow_none()
    with builder.if_then(builder.icmp_unsigned("!=", builder.load(slot), none)):
        inner = _read(context, builder, typ.type, slot)
        builder.store(context.make_optional_value(builder, typ.type, inner), result)
    return builder.load(result)


extending.register_model(_Instance)(extending.models.OpaqueModel)
extending.register_model(_ArrayArgument)(extending.models.ArrayModel)
extending.lower_cast(_ArrayArgument, types.Array)(lambda _, __, ___, ____, value: value)


@extending.unbox(_Instance)
@extending.unbox(_ArrayArgument)
def _unbox(typ: types.Type, argument: Any, unboxing: Any) -> extending.NativeValue:
    """An argument is checked in a slot of its own, which holds it until the kernel returns."""
    context, builder, python = unboxing.context, unboxing.builder, unboxing.pyapi
    python.incref(argument)
    slot = cgutils.alloca_once_value(builder, argument)
    value = _checked(context, builder, typ, slot)
    failed = cgutils.is_null(builder, value)
    result = cgutils.alloca_once(builder, context.get_value_type(typ))
    with builder.if_else(failed, likely=False) as (then, otherwise):
        with then:
            python.decref(argument)
            builder.store(_OBJECT(None), slot)
        with otherwise:
            builder.store(_native(context, builder, typ, value), result)
    return extending.NativeValue(
        builder.load(result), failed, cleanup=lambda: python.decref(builder.load(slot))
    )


@extending.infer_getattr
class _Attributes(AttributeTemplate):
    key = _Instance

    def generic_resolve(self, instance: _Instance, name: str) -> types.Type | None:
        slot = _slots[instance].get(name)
        return slot.type if slot else _method(instance, name)


@lower_getattr_generic(_Instance)
def _get(context: Any, builder: Any, instance: _Instance, address: Any, name: str) -> Any:
    offset, typ = _slots[instance][name]
    return _read(context, builder, typ, _field(builder, address, offset))


@lower_setattr_generic(_Instance)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (instance, given), (address, value) = signature.args, arguments
    offset, typ = _slots[instance][name]
    if getattr(typ, "type", typ) not in _NUMBERS.values():
        raise TypeError(f"a kernel cannot assign to {name}, which is no number")
    python, slot = context.get_python_api(builder), _field(builder, address, offset)
    boxed = python.from_native_value(typ, context.cast(builder, value, given, typ))
    _raise_if_null(context, builder, boxed)
    old = builder.load(slot)
    builder.store(boxed, slot)
    python.decref(old)


def declare_function(called: Callable[..., Any], source: Callable[..., Any]) -> None:
    """Where compiled code calls `called`, a function or a method, compile `source` into it."""
    called.__dict__["compiled_from"] = source
    if "." not in source.__qualname__:
        template = _template(called, source)
        infer_global(called, types.Function(template))
        extending.lower_builtin(called, types.VarArg(types.Any))(partial(_call, source))


@cache
def _method(instance: _Instance, name: str) -> types.BoundFunction | None:
    method = getattr(_checks[_symbol(instance)].kind, name, None)
    if not inspect.isfunction(method):
        return None
    source = getattr(method, "compiled_from", None)
    emit = partial(_call, source) if source else partial(_call_python, name)
    extending.lower_builtin((instance, name), instance, types.VarArg(types.Any))(emit)
    cpu_target.target_context.refresh()
    return types.BoundFunction(_template((instance, name), source, instance), instance)


def _template(called: Any, source: Callable[..., Any] | None, *this: _Instance) -> type:
    """Types a call by compiling `source` for its arguments; without one, a call into Python."""

    class Call(AbstractTemplate):
        key = called

        def generic(self, arguments: tuple[types.Type, ...], named: dict[str, Any]) -> Any:
            if source is None:
                return None if arguments or named else Signature(types.none, (), *this)
            found = _callee(source).get_call_type(self.context, (*this, *arguments), named)
            return found.as_method() if this else found

    return Call


@cache
def _callee(source: Callable[..., Any]) -> types.Dispatcher:
    return types.Dispatcher(_dispatchers.setdefault(source, numba.njit(**_CALLEE)(source)))


def _call(
    source: Callable[..., Any], context: Any, builder: Any, signature: Any, arguments: Any
) -> Any:
    function = context.get_function(_callee(source), signature)
    context.add_linking_libs(function.libs)
    return function(builder, arguments)


def _call_python(name: str, context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    python = context.get_python_api(builder)
    result = python.call_method(arguments[0], name)
    _raise_if_null(context, builder, result)
    python.decref(result)
    return context.get_dummy_value()
