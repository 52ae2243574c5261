"""How compiled code reads and writes the slots of Python objects, and the items of lists.

An object is passed as its address, and an attribute is the pointer at a fixed offset from that.
Each read first checks the value's type, and has Python convert one that does not fit. Kernels hold
the interpreter's lock throughout.
"""

import operator
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import lower_constant, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    bound_function,
    infer_global,
)
from numba.core.typing.templates import signature as signature_of
from numba.np.arrayobj import populate_array

from slip_control.kernels.object_types import (
    ANYTHING,
    WORD,
    ArrayArgument,
    Check,
    Instance,
    ListOf,
    Reference,
    WholeArray,
    member_symbol,
    slots_of,
    symbol,
)

OBJECT = cgutils.voidptr_t
_INT = cgutils.int32_t
_HEAD = object.__basicsize__
_TYPE = _HEAD - WORD
_LENGTH, _ITEMS = _HEAD, _HEAD + WORD
"""The offsets of a `PyListObject`'s fields."""
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_HEAD, _HEAD + 7 * WORD, WORD)
"""And of a `PyArrayObject`'s, which are part of NumPy's binary interface."""


def field_of(builder: Any, address: Any, offset: int, of: Any = OBJECT) -> Any:
    """A pointer to what lies so many bytes into an object."""
    return builder.bitcast(builder.gep(address, [cgutils.intp_t(offset)]), of.as_pointer())


def _converter(context: Any, module: ir.Module) -> ir.Function:
    """`convert(slot, kind, convert)`, for a value that failed its check: the slot's value, or NULL.

    An instance of a subclass of `kind` stays, and any other is replaced by `convert(value)`.
    """
    shape = ir.FunctionType(OBJECT, [OBJECT.as_pointer(), OBJECT, OBJECT])
    function = cgutils.get_or_insert_function(module, shape, "slip_control.convert_slot")
    if not function.is_declaration:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)
    slot, kind, convert = function.args
    value = builder.load(slot)
    with builder.if_then(cgutils.is_not_null(builder, value)):
        shape = ir.FunctionType(_INT, [OBJECT, OBJECT])
        is_subtype = cgutils.get_or_insert_function(module, shape, "PyType_IsSubtype")
        found = builder.call(is_subtype, [builder.load(field_of(builder, value, _TYPE)), kind])
        with builder.if_then(cgutils.is_true(builder, found)):
            builder.ret(value)
    converted = python.call_function_objargs(convert, [value])
    with builder.if_then(cgutils.is_not_null(builder, converted)):
        builder.store(converted, slot)
        python.decref(value)
    builder.ret(converted)
    return function


def _checked(
    context: Any, builder: Any, typ: types.Type, slot: Any, failed: Callable[[], Any]
) -> Any:
    """The slot's value, once it fits. `failed` emits what to do if Python has raised instead."""
    python = context.get_python_api(builder)
    kind, convert, dtype = (python.get_c_object(f"{symbol(typ)}.{part}") for part in Check._fields)
    same = partial(builder.icmp_unsigned, "==")
    value = builder.load(slot)
    # The class stands in for what cannot be looked into. It fails the tests, and needs no branch.
    seen = builder.select(cgutils.is_null(builder, value), kind, value)
    fits = same(builder.load(field_of(builder, seen, _TYPE)), kind)
    if isinstance(typ, types.Array):
        seen = builder.select(fits, seen, kind)
        fits = same(builder.load(field_of(builder, seen, _DTYPE)), dtype)
        ndim, flags = (builder.load(field_of(builder, seen, at, _INT)) for at in (_NDIM, _FLAGS))
        fits = builder.and_(fits, same(ndim, _INT(typ.ndim)))
        if typ.layout == "C":  # The lowest flag says so.
            fits = builder.and_(fits, builder.trunc(flags, cgutils.bool_t))
        kind = python.borrow_none()  # No array may pass as a subclass.
    checked = builder.basic_block
    with builder.if_then(builder.not_(fits), likely=False):
        converted = builder.call(_converter(context, builder.module), [slot, kind, convert])
        with builder.if_then(cgutils.is_null(builder, converted), likely=False):
            failed()
        after_converting = builder.basic_block
    result = builder.phi(OBJECT)
    result.add_incoming(value, checked)
    result.add_incoming(converted, after_converting)
    return result


def native(context: Any, builder: Any, typ: types.Type, value: Any) -> Any:
    """The compiled form of a checked object."""
    python = context.get_python_api(builder)
    if typ == types.float64:
        return builder.load(field_of(builder, value, _HEAD, ir.DoubleType()))
    if typ == types.int64:
        return python.long_as_longlong(value)
    if typ == types.boolean:
        return builder.icmp_unsigned("==", value, python.get_c_object("_Py_TrueStruct"))
    if isinstance(typ, Reference):
        return value
    array = context.make_array(typ)(context, builder)
    sizes = ir.ArrayType(cgutils.intp_t, typ.ndim).as_pointer()
    populate_array(
        array,
        data=builder.load(field_of(builder, value, _DATA, array.data.type)),
        shape=builder.load(builder.load(field_of(builder, value, _SHAPE, sizes))),
        strides=builder.load(builder.load(field_of(builder, value, _STRIDES, sizes))),
        itemsize=context.get_abi_sizeof(context.get_data_type(typ.dtype)),
        meminfo=None,
        parent=value,
    )
    return array._getvalue()


def raise_if_null(context: Any, builder: Any, value: Any) -> None:
    with builder.if_then(cgutils.is_null(builder, value), likely=False):
        context.call_conv.return_exc(builder)


def _read(context: Any, builder: Any, typ: types.Type, slot: Any) -> Any:
    if typ == ANYTHING:
        value = builder.load(slot)
        with builder.if_then(cgutils.is_null(builder, value), likely=False):
            context.call_conv.return_user_exc(builder, AttributeError, ("a slot is not set",))
        return value
    if not isinstance(typ, types.Optional):
        value = _checked(
            context, builder, typ, slot, partial(context.call_conv.return_exc, builder)
        )
        return native(context, builder, typ, value)
    result = cgutils.alloca_once_value(builder, context.make_optional_none(builder, typ.type))
    none = context.get_python_api(builder).borrow_none()
    with builder.if_then(builder.icmp_unsigned("!=", builder.load(slot), none)):
        inner = _read(context, builder, typ.type, slot)
        builder.store(context.make_optional_value(builder, typ.type, inner), result)
    return builder.load(result)


def boxed(context: Any, builder: Any, typ: types.Type, value: Any) -> Any:
    """A new reference to a value's Python form."""
    kinds = Reference | WholeArray | types.Number | types.Boolean | types.NoneType
    if not isinstance(getattr(typ, "type", typ), kinds):
        raise TypeError(f"a kernel cannot hand {typ} to Python; pass a `copied` one")
    found = context.get_python_api(builder).from_native_value(typ, value)
    raise_if_null(context, builder, found)
    return found


@extending.unbox(Reference)
@extending.unbox(ArrayArgument)
def _unbox(typ: types.Type, argument: Any, unboxing: Any) -> extending.NativeValue:
    """An argument is checked in a slot of its own, which holds it until the kernel returns."""
    if typ == ANYTHING:
        return extending.NativeValue(argument)
    context, builder, python = unboxing.context, unboxing.builder, unboxing.pyapi
    python.incref(argument)
    slot = cgutils.alloca_once_value(builder, argument)
    value = _checked(context, builder, typ, slot, lambda: None)
    failed = cgutils.is_null(builder, value)
    result = cgutils.alloca_once(builder, context.get_value_type(typ))
    with builder.if_else(failed, likely=False) as (then, otherwise):
        with then:
            python.decref(argument)
            builder.store(OBJECT(None), slot)
        with otherwise:
            builder.store(native(context, builder, typ, value), result)
    return extending.NativeValue(
        builder.load(result), failed, cleanup=lambda: python.decref(builder.load(slot))
    )


@extending.box(Reference)
def _box(_: Reference, address: Any, boxing: Any) -> Any:
    boxing.pyapi.incref(address)
    return address


@extending.box(WholeArray)
def _box_array(typ: WholeArray, array: Any, boxing: Any) -> Any:
    return _box(ANYTHING, _parent(boxing.context, boxing.builder, typ, ANYTHING, array), boxing)


@extending.lower_cast(WholeArray, Reference)
def _parent(context: Any, builder: Any, typ: WholeArray, _: Reference, array: Any) -> Any:
    return context.make_array(typ)(context, builder, array).parent


@extending.lower_cast(Reference, Reference)
@extending.lower_cast(WholeArray, types.Array)
@extending.lower_cast(ArrayArgument, types.Array)
@extending.lower_cast(types.Array, ArrayArgument)
@extending.lower_cast(WholeArray, ArrayArgument)
@extending.lower_cast(ArrayArgument, ArrayArgument)
def _as_it_is(_: Any, __: Any, given: types.Type, wanted: types.Type, value: Any) -> Any:
    if isinstance(wanted, WholeArray):
        raise TypeError(f"a kernel cannot keep {given} as {wanted}; keep a `copied` one")
    return value


@extending.lower_builtin(operator.is_, Reference, Reference)
def _is(_: Any, builder: Any, __: Any, addresses: Any) -> Any:
    return builder.icmp_unsigned("==", *addresses)


@lower_constant(Reference)
def _member(context: Any, builder: Any, _: Reference, member: Enum) -> Any:
    return context.get_python_api(builder).get_c_object(member_symbol(member))


@extending.infer_getattr
class _Attributes(AttributeTemplate):
    key = Instance

    def generic_resolve(self, instance: Instance, name: str) -> types.Type | None:
        slot = slots_of[instance].get(name)
        return slot.type if slot else None


@lower_getattr_generic(Instance)
def _get(context: Any, builder: Any, instance: Instance, address: Any, name: str) -> Any:
    offset, typ = slots_of[instance][name]
    return _read(context, builder, typ, field_of(builder, address, offset))


@lower_setattr_generic(Instance)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (instance, given), (address, value) = signature.args, arguments
    offset, typ = slots_of[instance][name]
    new = boxed(context, builder, typ, context.cast(builder, value, given, typ))
    slot = field_of(builder, address, offset)
    old = builder.load(slot)
    builder.store(new, slot)
    context.get_python_api(builder).decref(old)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, arguments: tuple[types.Type, ...], _: Any) -> Any:
        return types.intp(*arguments) if isinstance(arguments[0], ListOf) else None


@extending.lower_builtin(len, ListOf)
def _length(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
    return builder.load(field_of(builder, arguments[0], _LENGTH, cgutils.intp_t))


@infer_global(operator.getitem)
class _Item(AbstractTemplate):
    def generic(self, arguments: tuple[types.Type, ...], _: Any) -> Any:
        items = arguments[0]
        return signature_of(items.item, items, types.intp) if isinstance(items, ListOf) else None


@extending.lower_builtin(operator.getitem, ListOf, types.intp)
def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, index = arguments
    outside = builder.icmp_unsigned(">=", index, _length(context, builder, signature, arguments))
    with builder.if_then(outside, likely=False):
        context.call_conv.return_user_exc(builder, IndexError, ("list index out of range",))
    items = builder.load(field_of(builder, address, _ITEMS, OBJECT.as_pointer()))
    return _read(context, builder, signature.return_type, builder.gep(items, [index]))


@extending.infer_getattr
class _ListMethods(AttributeTemplate):
    key = ListOf

    @bound_function("slip_control.append")
    def resolve_append(self, items: ListOf, arguments: tuple[types.Type, ...], _: Any) -> Any:
        fits = self.context.can_convert(arguments[0], items.item)
        return None if fits is None else types.none(items.item)


@extending.lower_builtin("slip_control.append", ListOf, types.Any)
def _append(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    python = context.get_python_api(builder)
    item = boxed(context, builder, signature.args[1], arguments[1])
    failed = python.list_append(arguments[0], item)
    python.decref(item)
    with builder.if_then(cgutils.is_true(builder, failed), likely=False):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()
