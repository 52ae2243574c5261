"""Heavy libraries are extras; what needs one says which to install."""

import importlib.util

from slip_control.errors import InputError


def require_extra(job: str, extra: str, *modules: str) -> None:
    """Raise `InputError`, naming `job`, unless every one of `modules` can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise InputError(job, None, f'needs {module}: pip install ".[{extra}]"')
