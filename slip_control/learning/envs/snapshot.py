"""Saves the state of a graph of objects, and puts it back in place."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from inspect import getmembers
from types import (
    BuiltinMethodType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, TypeVar

import mujoco
import numpy as np

from slip_control.errors import InputError
from slip_control.settings import Settings

Kind = TypeVar("Kind")
_CONSTANT = (str, bytes, int, float, type(None), np.generic, Enum, type, ModuleType, Settings)
_STATELESS_PACKAGES = (sys.stdlib_module_names - {"__main__"}) | {"mujoco", "numba"}
"""Objects of their other classes, such as a logger or a compiled function, are left alone."""


class Snapshot:
    """The state of everything that can be reached from `root`, at one moment.

    A deep copy would separate each view from its buffer, such as a slice of `MjData.qpos`. This
    writes the saved values into the same arrays, containers and attributes, so every alias stays.
    It knows no field by name, and so holds a user's sensor or detector too.

    Raises `InputError` for an iterator, whose place cannot be saved.
    """

    def __init__(self, root: object) -> None:
        self._found: dict[int, Any] = {}
        self._undo: list[Callable[[], Any]] = []
        waiting = [(root, root)]
        while waiting:
            value, owner = waiting.pop()
            if isinstance(value, _CONSTANT) or id(value) in self._found:
                continue
            if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
                cause = f"keeps a {type(value).__name__}, whose state cannot be saved for a reset"
                raise InputError(type(owner).__name__, None, f"{cause}; keep an index instead")
            self._found[id(value)] = value
            owner = owner if type(value).__module__ == "builtins" else value
            waiting += ((part, owner) for part in self._save(value))

    def restore(self) -> None:
        """Put everything back as it was. This may be done any number of times."""
        for undo in self._undo:
            undo()

    def instances(self, kind: type[Kind]) -> list[Kind]:
        """Those that it found, in an order that depends only on the graph."""
        return [value for value in self._found.values() if isinstance(value, kind)]

    def _save(self, value: Any) -> list[Any]:
        """Note how to restore one object, and give those that it refers to."""
        undo = self._undo.append
        match value:
            case np.ndarray() if isinstance(value.base, np.ndarray):
                return [value.base]
            case np.ndarray():
                if value.flags.writeable and value.size:
                    undo(partial(np.copyto, value, value.copy()))
                return list(value.flat) if value.dtype == object else []
            case np.random.Generator():
                undo(partial(setattr, value.bit_generator, "state", value.bit_generator.state))
            case mujoco.MjData():
                undo(partial(mujoco.mj_copyData, value, value.model, value.__copy__()))
            case mujoco.MjModel():  # Masses, friction and the stand change in a trial.
                return [getattr(value, name) for name in _model_arrays(value)]
            case dict():
                undo(partial(_refill, value.clear, value.update, dict(value)))
                return list(value.values())
            case list() | deque() | bytearray():
                undo(partial(_refill, value.clear, value.extend, list(value)))
                return list(value)
            case set():
                undo(partial(_refill, value.clear, value.update, list(value)))
            case tuple():
                return list(value)
            case FunctionType():
                cells = value.__closure__ or ()
                for cell in cells:
                    undo(partial(setattr, cell, "cell_contents", cell.cell_contents))
                return [cell.cell_contents for cell in cells]
            case MethodType() | BuiltinMethodType():
                return [value.__self__]
            case partial():
                return [value.func, value.args, value.keywords]
            case SimpleNamespace():
                return [vars(value)]
            case _ if type(value).__module__.partition(".")[0] not in _STATELESS_PACKAGES:
                return self._save_attributes(value)
        return []

    def _save_attributes(self, value: Any) -> list[Any]:
        names = [name for name in _slots(type(value)) if hasattr(value, name)]
        parts = [getattr(value, name) for name in names]
        for name, part in zip(names, parts, strict=True):
            self._undo.append(partial(object.__setattr__, value, name, part))
        return [*parts, getattr(value, "__dict__", None)]


def _refill(clear: Callable[[], None], fill: Callable[[Any], None], contents: Any) -> None:
    clear()
    fill(contents)


def _slots(kind: type) -> list[str]:
    members = (vars(base).items() for base in kind.__mro__ if "__slots__" in vars(base))
    return [name for own in members for name, one in own if isinstance(one, MemberDescriptorType)]


def _model_arrays(model: mujoco.MjModel) -> list[str]:
    return [name for name, value in getmembers(model) if isinstance(value, np.ndarray)]
