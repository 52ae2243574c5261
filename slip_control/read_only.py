"""Copies of the loop's data for a user's code, through which it can change nothing."""

from copy import copy
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def read_only(value: Any) -> Any:
    """A deep copy of plain data, in which no array can be written to."""
    return _copied(value, writeable=False)


def private_copy(value: Any) -> Any:
    """The same, but its arrays are the holder's to change."""
    return _copied(value, writeable=True)


def _copied(value: Any, writeable: bool) -> Any:
    if isinstance(value, np.ndarray):
        value = value.copy()
        value.flags.writeable = writeable
    elif isinstance(value, list):
        value = [_copied(part, writeable) for part in value]
    elif isinstance(value, dict):
        value = {key: _copied(part, writeable) for key, part in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        value = copy(value)
        for field in fields(value):
            setattr(value, field.name, _copied(getattr(value, field.name), writeable))
    elif hasattr(value, "model_copy"):
        value = value.model_copy(deep=True)
    return value
