"""A package's public names, imported at their first use so that importing it stays quick."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def lazy_exports(
    package: str, **names_by_module: str
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__all__`, `__getattr__` and `__dir__`.

    Args:
        names_by_module: For each of its modules, the names to export, with spaces between.
    """
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def look_up(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)

    return sorted(homes), look_up, lambda: sorted({*vars(sys.modules[package]), *homes})
