"""Copies of the loop's data for a user's code, through which it can change nothing."""

from copy import copy, deepcopy
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

_PLAIN = frozenset({bool, int, float, str, type(None)})


def read_only(value: Any) -> Any:
    """A deep copy of plain data, in which no array can be written to."""
    return _copied(value, writeable=False)


def private_copy(value: Any) -> Any:
    """The same, but its arrays are the holder's to change."""
    return _copied(value, writeable=True)


def _copied(value: Any, writeable: bool) -> Any:
    if isinstance(value, np.ndarray):
        value = value.copy()
        value.setflags(writeable)
    elif isinstance(value, list):
        value = [part if type(part) in _PLAIN else _copied(part, writeable) for part in value]
    elif isinstance(value, dict):
        value = {key: _copied(part, writeable) for key, part in value.items()}
    elif names := _field_names(value.__class__):
        original = value
        value = copy(original) if hasattr(original, "__dict__") else object.__new__(type(original))
        for name in names:
            part = getattr(original, name)
            setattr(value, name, part if type(part) in _PLAIN else _copied(part, writeable))
    elif hasattr(value, "model_copy"):
        parts = {name: part for name, part in vars(value).items() if type(part) not in _PLAIN}
        value = value.model_copy()
        vars(value).update(deepcopy(parts))
    return value


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else ()
