"""Users' own classes, by entry point or as `module:Class`: detectors, policies and sensors."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pkgutil import resolve_name
from typing import Any

from slip_control.errors import InputError

_REFERENCE = re.compile(r"[^\W\d]\w*(\.\w+)*:\w+(\.\w+)*")


@cache
def entry_points(group: str) -> dict[str, str]:
    """The `module:Class` of each name that installed packages offer. Nothing is imported."""
    return {point.name: point.value for point in metadata.entry_points(group=group)}


@dataclass(frozen=True)
class PluginKind:
    """One kind of class that users may supply.

    Attributes:
        noun: What such a class is called in messages.
        group: Its entry-point group.
        setting: The key that names one.
        method: The one that such a class must have.
    """

    noun: str
    group: str
    setting: str
    method: str = "update"

    def knows(self, name: str) -> bool:
        """Whether `load` would know where to look. Nothing is imported."""
        return bool(_REFERENCE.fullmatch(name)) or name in entry_points(self.group)

    def names(self, ours: Any) -> list[str]:
        """Ours, then those that installed packages offer. A package cannot replace one of ours."""
        return list(dict.fromkeys([*ours, *sorted(entry_points(self.group))]))

    def check(self, name: str, ours: Any) -> str:
        """For a setting's validator: the name, or a `ValueError` that lists the choices."""
        if name not in ours and not self.knows(name):
            known = ", ".join(self.names(ours))
            raise ValueError(f"{name!r} is not a {self.noun}; choose from {known}, or module:Class")
        return name

    def load(self, name: str) -> type:
        """Import the class. `name` must come from the user, never from a recording or a model."""
        reference = name if _REFERENCE.fullmatch(name) else entry_points(self.group)[name]
        try:
            found = resolve_name(reference)
        except (Exception, SystemExit) as error:  # Importing runs the user's module.
            cause = f"{reference} cannot be imported: {describe(error)}"
            raise InputError(self.setting, None, cause) from error
        if not isinstance(found, type) or not callable(getattr(found, self.method, None)):
            method = f"{'an' if self.method[0] in 'aeiou' else 'a'} `{self.method}` method"
            cause = f"{reference} is not a class with {method}; see docs/architecture.md"
            raise InputError(self.setting, None, cause)
        return found

    def build(self, name: str, *arguments: Any) -> Any:
        """Import the class, and make one."""
        kind = self.load(name)
        try:
            return kind(*arguments)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{name} refused its settings: {describe(error)}"
            raise InputError(self.setting, None, cause) from error


def is_names(value: Any) -> bool:
    """Whether an attribute of a user's class is a collection of names, and not one bare name."""
    is_collection = isinstance(value, Collection) and not isinstance(value, str)
    return is_collection and all(isinstance(name, str) for name in value)


def describe(error: BaseException) -> str:
    """An exception from a user's code, on one short line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
