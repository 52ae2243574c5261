"""Calls into kernels, between them, and from them back into Python.

Each kernel is compiled and cached by itself. One calls another through a pointer, since Numba would
otherwise optimise the callee again in every caller.
"""

import ctypes
import inspect
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial, wraps
from pathlib import Path
from typing import Any, cast, get_type_hints

import numba
from llvmlite import binding
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, Signature, infer_global

from slip_control.compiled import Function, in_place
from slip_control.kernels.object_types import (
    NUMBERS,
    ArrayArgument,
    Instance,
    class_of,
    numba_type,
    slots_of,
)
from slip_control.kernels.slots import boxed, raise_if_null

_VERSION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
"""It is part of each cache file's name, so that a change to this folder compiles all afresh."""


class Kernel:
    """A function that is compiled for its annotations, and has machine code of its own."""

    def __init__(self, source: Callable[..., Any]) -> None:
        self.source = source
        name = source.__qualname__
        source.__qualname__ = f"{name}.{_VERSION}"
        self.dispatcher = cast(Any, in_place(source))
        self.dispatcher.targetoptions["no_cfunc_wrapper"] = True
        source.__qualname__ = name
        self._symbol = f"{source.__module__}.{name}.address"
        self._address = ctypes.c_void_p()
        binding.add_symbol(self._symbol, ctypes.addressof(self._address))

    @cached_property
    def parameters(self) -> tuple[types.Type, ...]:
        hints = get_type_hints(self.source, include_extras=True)
        if owner := self.source.__qualname__.rpartition(".")[0]:
            hints["self"] = getattr(sys.modules[self.source.__module__], owner)
        names = inspect.signature(self.source).parameters
        return tuple(numba_type(hints[name], ArrayArgument) for name in names)

    @cached_property
    def compiled(self) -> Any:
        self.dispatcher.compile(self.parameters)
        found = self.dispatcher.overloads[self.parameters]
        self._address.value = found.library.get_pointer_to_function(found.fndesc.llvm_func_name)
        return found

    def load(self) -> Callable[..., Any]:
        """What Python calls. All that it may call is loaded too, so that no later frame waits."""
        classes = {class_of(one) for one in _instances(*self.parameters)}
        waiting: list[Kernel | _Helper] = [self]
        found = set(waiting)
        while waiting:
            source = waiting.pop().source
            for name in source.__code__.co_names:
                function = source.__globals__.get(name)
                callees = {_member(cls, name) for cls in classes}
                callees.add(_callees.get(function) if inspect.isfunction(function) else None)
                new = {one for one in callees if isinstance(one, Kernel | _Helper)} - found
                found |= new
                waiting += new
        for one in found:
            if isinstance(one, Kernel):
                _ = one.compiled
        return cast(Callable[..., Any], self.compiled.entry_point)

    def typed(self, context: Any, arguments: tuple[types.Type, ...]) -> Signature | None:
        if len(arguments) != len(self.parameters):
            return None
        if None in map(context.can_convert, arguments, self.parameters):
            return None
        return self.compiled.signature

    def emit(self, context: Any, builder: Any, _: Signature, arguments: Any) -> Any:
        result, convention = self.compiled.signature.return_type, context.call_conv
        shape = convention.get_function_type(result, self.parameters).as_pointer()
        address = context.get_python_api(builder).get_c_object(self._symbol)
        function = builder.load(builder.bitcast(address, shape.as_pointer()))
        with builder.if_then(cgutils.is_null(builder, function), likely=False):
            convention.return_user_exc(builder, RuntimeError, (f"{self._symbol} was replaced",))
        status, value = convention.call_function(
            builder, function, result, self.parameters, arguments
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return value


class _Helper:
    """A function that is compiled for whatever it is given, and linked into its caller."""

    def __init__(self, source: Callable[..., Any]) -> None:
        self.source = source

    @cached_property
    def _dispatcher(self) -> Any:
        unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return numba.njit(error_model="numpy", _nrt=False, **unwrapped)(self.source)

    def typed(self, context: Any, arguments: tuple[types.Type, ...]) -> Signature | None:
        # Any kind of array counts as a plain one, so that it is compiled once for them all.
        plain = tuple(one.copy() if isinstance(one, types.Array) else one for one in arguments)
        return types.Dispatcher(self._dispatcher).get_call_type(context, plain, {})

    def emit(self, context: Any, builder: Any, signature: Signature, arguments: Any) -> Any:
        function = context.get_function(types.Dispatcher(self._dispatcher), signature)
        context.add_linking_libs(function.libs)
        return function(builder, arguments)


class _Interpreted:
    """A method of that name or, with a linker symbol for a name, a function that Python runs."""

    def __init__(self, name: str, result: types.Type, *, is_method: bool) -> None:
        self._name = name
        self._result = result
        self._is_method = is_method

    def typed(self, _: Any, arguments: tuple[types.Type, ...]) -> Signature | None:
        return Signature(self._result, tuple(map(types.unliteral, arguments)), None)

    def emit(self, context: Any, builder: Any, signature: Signature, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        objects = list(map(partial(boxed, context, builder), signature.args, arguments))
        if self._is_method:
            result = python.call_method(objects[0], self._name, objects[1:])
        else:
            result = python.call_function_objargs(python.get_c_object(self._name), objects)
        for one in objects:
            python.decref(one)
        raise_if_null(context, builder, result)
        value = python.to_native_value(self._result, result).value
        python.decref(result)
        return value


_Callee = Kernel | _Helper | _Interpreted
_callees: dict[Callable[..., Any], _Callee] = {}
_members: dict[str, _Callee] = {}
"""By their full names, since a program may have put something else in their classes."""


def kernel(function: Function) -> Function:
    """Compile a method or a function for its annotations at the first call, and cache it on disk.

    The cache also watches the file of each class that the annotations lead to.
    """
    signature = inspect.signature(function)
    count = len(signature.parameters)
    compiled = Kernel(function)
    entry = None

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = compiled.load()
        if named or len(arguments) != count:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments = bound.args
        return entry(*arguments)

    return _declared(cast(Function, call), compiled)


def helper(function: Function) -> Function:
    """A function, a method or a property's getter that is compiled into the kernels that call it.

    Called from Python, it runs as Python.
    """
    return _declared(function, _Helper(function))


def in_python(name: str, function: Callable[..., float]) -> Callable[..., float]:
    """A function of numbers that kernels leave to Python."""
    binding.add_symbol(f"{__name__}.{name}", id(function))
    callee = _Interpreted(f"{__name__}.{name}", types.float64, is_method=False)
    return _declared(lambda *arguments: function(*arguments), callee, is_function=True)


def all_kernels() -> list[Kernel]:
    """Those of the modules that have been imported."""
    return [one for one in _callees.values() if isinstance(one, Kernel)]


def _declared(called: Function, callee: _Callee, *, is_function: bool = False) -> Function:
    _callees[called] = callee
    if "." in called.__qualname__ and not is_function:
        _members[f"{called.__module__}.{called.__qualname__}"] = callee
    else:
        infer_global(called, types.Function(_template(called, callee)))
        extending.lower_builtin(called, types.VarArg(types.Any))(partial(callee.emit))
    return called


def _member(cls: type, name: str) -> _Callee | None:
    """The kernel or helper that the class defines or inherits under that name."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), cls)
    return _members.get(f"{owner.__module__}.{owner.__qualname__}.{name}")


def _template(called: Any, callee: _Callee, *this: Instance) -> type:
    class Call(AbstractTemplate):
        key = called

        def generic(self, arguments: tuple[types.Type, ...], named: dict[str, Any]) -> Any:
            found = None if named else callee.typed(self.context, (*this, *arguments))
            if found is None or not this:
                return found
            return Signature(found.return_type, found.args[1:], found.args[0])

    return Call


@extending.infer_getattr
class _Methods(AttributeTemplate):
    key = Instance

    def generic_resolve(self, instance: Instance, name: str) -> types.Type | None:
        found = getattr(class_of(instance), name, None)
        if isinstance(found, property) and (callee := _member(class_of(instance), name)):
            return _property(instance, name, callee)
        return _method(instance, name, found) if inspect.isfunction(found) else None


@cache
def _property(instance: Instance, name: str, callee: _Callee) -> types.Type:
    signature: Any = callee.typed(cpu_target.typing_context, (instance,))

    @extending.lower_getattr(instance, name)
    def emit(context: Any, builder: Any, _: Instance, address: Any) -> Any:
        return callee.emit(context, builder, signature, [address])

    cpu_target.target_context.refresh()
    return signature.return_type


@cache
def _method(instance: Instance, name: str, method: Callable[..., Any]) -> types.BoundFunction:
    result = NUMBERS.get(method.__annotations__.get("return", object), types.none)
    callee = _member(class_of(instance), name) or _Interpreted(name, result, is_method=True)
    extending.lower_builtin((instance, name), types.VarArg(types.Any))(partial(callee.emit))
    cpu_target.target_context.refresh()
    return types.BoundFunction(_template((instance, name), callee, instance), instance)


def _instances(*kinds: types.Type) -> Iterator[Instance]:
    """The objects' types among those, and all that their attributes lead to."""
    for kind in kinds:
        kind = getattr(kind, "type", kind)
        kind = getattr(kind, "item", kind)
        if isinstance(kind, Instance):
            yield kind
            yield from _instances(*(slot.type for slot in slots_of[kind].values()))
