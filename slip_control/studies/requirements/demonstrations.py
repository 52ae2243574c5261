"""The demonstrations that a requirement can name, and how one is run."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from slip_control.errors import InputError

if TYPE_CHECKING:
    from slip_control.studies.requirements.bench import Bench

_OF_THE_SIMULATOR = (
    *("equipment", "cup", "laboratory", "urdf", "kinematics", "dynamics", "engine"),
    *("arm_motion", "hand_motion", "weight_force", "friction", "friction_force"),
)
_OF_THE_SYSTEM = (
    *("autonomy", "outside_control", "position_out", "orientation_out", "force_out", "held_out"),
    *("matlab", "ros"),
)
DEMONSTRATIONS = {
    **dict.fromkeys(_OF_THE_SIMULATOR, "simulator_demonstrations"),
    **dict.fromkeys(_OF_THE_SYSTEM, "system_demonstrations"),
}
"""Each is the function of that name in that module, which is imported only to run it."""


class Outcome(NamedTuple):
    """The result of one demonstration.

    `missing` names what this computer lacks for it; it has then neither passed nor failed.
    """

    passed: bool | np.bool_
    evidence: str
    missing: str = ""


def demonstrate(name: str, bench: "Bench") -> Outcome:
    """Run it. One that breaks has failed; bad input is still bad input."""
    module = importlib.import_module(f"{__package__}.{DEMONSTRATIONS[name]}")
    try:
        passed, evidence, missing = getattr(module, name)(bench)
    except InputError:
        raise
    except Exception as error:
        return Outcome(passed=False, evidence=f"It broke off with {type(error).__name__}: {error}")
    return Outcome(passed=bool(passed), evidence=evidence, missing=missing)
