"""Tactile slip detection and grip control for a Shadow Hand with BioTac SP fingertips.

The names of `slip_control.api` can be imported from here. They load at their first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

from slip_control import moved

__version__ = "0.1.0"

moved.install()

# ruff: noqa: F405
__all__ = [
    "FINGERS", "Analysis", "Detection", "GripLoop", "InputError", "LoopOutput", "Percept", "Record",
    "Recording", "RefusedError", "Sample", "Scenario", "Sweep", "TactileFrame", "TrialResult",
    "analyse", "detect", "find_results", "load_scenario", "make_loop", "perceive", "read_recording",
    "read_sweep", "run_sweep", "run_trial",
]  # fmt: skip

if TYPE_CHECKING:
    from slip_control.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("slip_control.api"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
