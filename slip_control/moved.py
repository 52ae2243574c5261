"""An import hook that resolves the old paths in `moved_names` to today's modules and classes."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from slip_control.moved_names import MODULES, NAMES

_PREFIX = "slip_control."
_OLD_PACKAGES = {old.rpartition(".")[0] for old in MODULES}


class MovedFinder(MetaPathFinder):
    """Finds a moved module, a folder that no longer exists, or a module that has lost names."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX):
            return None
        name = fullname.removeprefix(_PREFIX)
        if name in MODULES:
            return ModuleSpec(fullname, _AliasLoader())
        if name not in NAMES and name not in _OLD_PACKAGES:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(fullname, None, is_package=True)
        if name in NAMES:
            spec.loader = _OldNamesLoader(fullname, spec.origin)
        return spec


class _AliasLoader(Loader):
    """Puts the present module in the old one's place, so that both are one object."""

    def exec_module(self, module: ModuleType) -> None:
        present = MODULES[module.__name__.removeprefix(_PREFIX)]
        sys.modules[module.__name__] = importlib.import_module(_PREFIX + present)


class _OldNamesLoader(SourceFileLoader):
    """Loads a module as usual, and lets it answer to the names that it has lost."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        lost = NAMES[module.__name__.removeprefix(_PREFIX)]
        own_lookup = vars(module).get("__getattr__")

        def look_up(name: str) -> Any:
            if name in lost:
                return resolve_name(_PREFIX + lost[name])
            if own_lookup:
                return own_lookup(name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = look_up


def install() -> None:
    """Ahead of Python's own finder, which would take a stale folder for a package."""
    sys.meta_path.insert(0, MovedFinder())
