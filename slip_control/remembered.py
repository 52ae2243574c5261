"""Keeps on disk, beside the compiled code, what every start would otherwise work out anew."""

import hashlib
import inspect
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np
import scipy

from slip_control.caches import private_folder
from slip_control.files import can_write_in

Given = ParamSpec("Given")
Made = TypeVar("Made")


def remembered(function: Callable[Given, Made]) -> Callable[Given, Made]:
    """For a function of few, plain arguments whose result depends on nothing else but its module.

    It runs again when that module, NumPy or SciPy changes, and wherever nothing can be kept.
    """
    source = Path(inspect.getfile(function))

    @wraps(function)
    def recall(*arguments: Given.args, **keywords: Given.kwargs) -> Made:
        beside = source.with_name("__pycache__")
        if not (folder := beside if can_write_in(beside) else private_folder()):
            return function(*arguments, **keywords)
        given = repr((arguments, keywords, np.__version__, scipy.__version__))
        key = hashlib.sha256(source.read_bytes() + given.encode()).hexdigest()[:24]
        path = folder / f"{source.stem}.{function.__name__}.{key}.pickle"
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(path.read_bytes())
        made = function(*arguments, **keywords)
        _keep(path, pickle.dumps(made))
        return made

    return recall


def _keep(path: Path, content: bytes) -> None:
    """Another process sees the whole file or none."""
    scratch = path.with_suffix(f".{secrets.token_hex(4)}")
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        scratch.write_bytes(content)
        scratch.replace(path)
