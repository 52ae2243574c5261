"""`copied`: the one way in which a kernel makes a new array, list or object.

The copy is made at the moment when it is assigned or appended. It starts with no reference counted,
and its new holder takes the first.
"""

from copy import copy
from typing import Any, TypeVar

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.np.numpy_support import as_dtype

from slip_control.kernels.object_types import Instance, ListOf, WholeArray, slots_of, symbol
from slip_control.kernels.slots import OBJECT, field_of, native, raise_if_null

Value = TypeVar("Value")


def copied(value: Value) -> Value:
    """A shallow copy. A kernel can only assign it to an attribute, or append it to a list."""
    return copy(value)


class _Copy(types.Type):
    """A copy that is still to be made."""

    def __init__(self, source: types.Type) -> None:
        self.source = source
        super().__init__(f"copy of {source}")

    def can_convert_to(self, _: Any, other: types.Type) -> Conversion | None:
        fits = isinstance(other, Instance | ListOf | WholeArray) and other.name == self.source.name
        fits &= getattr(other, "layout", "C") == "C"
        return Conversion.safe if fits else None


@extending.register_model(_Copy)
class _CopyModel(extending.models.StructModel):
    def __init__(self, manager: Any, typ: _Copy) -> None:
        super().__init__(manager, typ, [("source", typ.source)])


@extending.type_callable(copied)
def _type_copied(_: Any) -> Any:
    return lambda value: _Copy(value)


@extending.lower_builtin(copied, types.Any)
def _note_source(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pending = context.make_helper(builder, signature.return_type)
    pending.source = arguments[0]
    return pending._getvalue()


@extending.lower_cast(_Copy, Instance)
def _copy_object(context: Any, builder: Any, given: _Copy, typ: Instance, pending: Any) -> Any:
    python = context.get_python_api(builder)
    source = context.make_helper(builder, given, pending).source
    kind = python.get_c_object(f"{symbol(typ)}.kind")
    made = _create(context, builder, "PyType_GenericAlloc", kind, cgutils.intp_t(0))
    for offset, _ in slots_of[typ].values():
        value = builder.load(field_of(builder, source, offset))
        python.incref(value)
        builder.store(value, field_of(builder, made, offset))
    return made


@extending.lower_cast(_Copy, ListOf)
def _copy_list(context: Any, builder: Any, given: _Copy, _: ListOf, pending: Any) -> Any:
    source = context.make_helper(builder, given, pending).source
    length = context.get_python_api(builder).list_size(source)
    return _create(context, builder, "PyList_GetSlice", source, cgutils.intp_t(0), length)


@extending.lower_cast(_Copy, WholeArray)
def _copy_array(context: Any, builder: Any, given: _Copy, typ: WholeArray, pending: Any) -> Any:
    source = context.make_helper(builder, given, pending).source
    source = context.make_array(given.source)(context, builder, source)
    shape, strides = (
        builder.bitcast(cgutils.alloca_once_value(builder, sizes), OBJECT)
        for sizes in (source.shape, source.strides)
    )
    dtype, integer = as_dtype(typ.dtype), cgutils.int32_t
    layout = integer(typ.ndim), shape, strides, OBJECT(None)
    kind = integer(dtype.num), integer(dtype.itemsize)
    address = _create(context, builder, "numba_ndarray_new", *layout, *kind)
    made = native(context, builder, typ, address)
    data = context.make_array(typ)(context, builder, made).data
    cgutils.raw_memcpy(builder, data, source.data, source.nitems, dtype.itemsize)
    return made


def _create(context: Any, builder: Any, name: str, *arguments: Any) -> Any:
    """Call a C function that gives a new reference, and take that reference off the count."""
    shape = ir.FunctionType(OBJECT, [argument.type for argument in arguments])
    made = builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)
    raise_if_null(context, builder, made)
    builder.store(cgutils.intp_t(0), field_of(builder, made, 0, cgutils.intp_t))
    return made
