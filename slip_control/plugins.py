"""Detectors from users' own packages: by entry point, or as `module:Class`."""

import re
from functools import cache
from importlib import metadata
from pkgutil import resolve_name

from slip_control.errors import InputError

ENTRY_POINT_GROUP = "slip_control.detectors"
_REFERENCE = re.compile(r"[^\W\d]\w*(\.\w+)*:\w+(\.\w+)*")


@cache
def installed_detectors() -> dict[str, str]:
    """The `module:Class` of each name that installed packages offer. Nothing is imported."""
    return {point.name: point.value for point in metadata.entry_points(group=ENTRY_POINT_GROUP)}


def names_a_plugin(name: str) -> bool:
    """Whether `load_plugin` would know where to look. Nothing is imported."""
    return bool(_REFERENCE.fullmatch(name)) or name in installed_detectors()


def load_plugin(name: str) -> type:
    """Import the detector's class. `name` must come from the user, never from a data file."""
    reference = name if _REFERENCE.fullmatch(name) else installed_detectors()[name]
    try:
        found = resolve_name(reference)
    except Exception as error:  # Importing runs the user's module, which may raise anything.
        cause = f"{reference} cannot be imported: {type(error).__name__}: {error}"
        raise InputError("detector.name", None, cause) from error
    if not isinstance(found, type) or not callable(getattr(found, "update", None)):
        cause = f"{reference} is not a class with an `update` method; see docs/training.md"
        raise InputError("detector.name", None, cause)
    return found
