"""The five campaigns of trials over which figures are quoted: a name and a seed give a scenario."""

import json
import math
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from slip_control.errors import InputError
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.scenario import Scenario, load_scenario

OVERLOAD_KG = 1.0
"""More than either soft container can be held with under the force cap."""
_CORRECTION_OFF = {"grip.enabled": False}


@dataclass(frozen=True)
class Case:
    """One kind of trial. Its `settings` define it, so they win over the user's."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    scenario: str = "rigid_cup"
    over_envelope: bool = True


@dataclass(frozen=True)
class Campaign:
    """A series of trials that takes its cases in turn, and runs `share` of `--trials`."""

    summary: str
    cases: tuple[Case, ...]
    share: Fraction = Fraction(1)


CAMPAIGNS = {
    "slipping": Campaign(
        summary="Over the envelope with correction off, until the cup falls",
        cases=(Case(name="envelope", settings=_CORRECTION_OFF),),
    ),
    "no_slip": Campaign(
        summary="Over the envelope with correction off, filled to 60 % of the limit, then "
        "disturbed",
        cases=tuple(
            Case(
                name=kind, settings=_CORRECTION_OFF | {"disturbance.kind": kind}, scenario="no_slip"
            )
            for kind in ("none", "arm_motion", "tap", "squeeze")
        ),
    ),
    "corrected": Campaign(
        summary="Over the envelope with correction on", cases=(Case("envelope"),)
    ),
    "fragile": Campaign(
        summary="Soft and paper cups, half of them overloaded until they fall",
        cases=tuple(
            Case(name=cup + suffix, settings=pour, scenario=cup, over_envelope=False)
            for suffix, pour in ((" overloaded", {"pour.total_kg": OVERLOAD_KG}), ("", {}))
            for cup in ("paper_cup", "soft_cup")
        ),
        share=Fraction(2, 3),
    ),
    "pours": Campaign(
        summary="Over the envelope with correction on, and a pour that is not ideal",
        cases=(
            Case(name="water", settings={"pour.kind": "water"}),
            Case(name="two pauses", settings={"pour.pauses": 2}),
            Case(name="funnel 30 % fast", settings={"pour.rate_error": 0.3}),
            Case(name="funnel 30 % slow", settings={"pour.rate_error": -0.3}),
        ),
        share=Fraction(1, 5),
    ),
}


def campaign_seeds(name: str, trials: int, first_seed: int) -> range:
    """Its seeds when `--trials` is `trials`.

    The campaigns interleave, so no two share a sensor and a longer run extends a shorter one.
    """
    count = math.ceil(trials * _campaign(name).share)
    start = first_seed + list(CAMPAIGNS).index(name)
    return range(start, start + count * len(CAMPAIGNS), len(CAMPAIGNS))


def campaign_of(trial: int) -> str:
    """The campaign in which `campaign_seeds` puts the seed that lies this far after the first."""
    return list(CAMPAIGNS)[trial % len(CAMPAIGNS)]


def campaign_case(name: str, seed: int) -> Case:
    """Both consecutive seeds and those of `campaign_seeds` go through the cases in turn."""
    cases = _campaign(name).cases
    return cases[seed % len(cases)]


def campaign_scenario(name: str, seed: int, changes: Mapping[str, Any] | None = None) -> Scenario:
    """The scenario to run with that seed. `changes` are settings by their dotted keys."""
    case = campaign_case(name, seed)
    return load_scenario(case.scenario).with_settings(_settings(case, seed, changes))


def campaign_command(name: str, seed: int, changes: Mapping[str, Any] | None = None) -> str:
    """The shell command that repeats that trial, with its recording and report."""
    case = campaign_case(name, seed)
    words = ["slip-control", "run", case.scenario, "--seed", str(seed)]
    for key, value in _settings(case, seed, changes).items():
        words += "--set", f"{key}={value if isinstance(value, str) else json.dumps(value)}"
    return shlex.join(words)


def _settings(case: Case, seed: int, changes: Mapping[str, Any] | None) -> dict[str, Any]:
    drawn = draw_envelope(seed) if case.over_envelope else {}
    return {**drawn, **(changes or {}), **case.settings}


def _campaign(name: str) -> Campaign:
    if name not in CAMPAIGNS:
        raise InputError("campaign", name, f"is unknown; choose from {', '.join(CAMPAIGNS)}")
    return CAMPAIGNS[name]
