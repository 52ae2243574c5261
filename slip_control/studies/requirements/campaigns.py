"""The campaigns of trials over which figures are quoted: a name and a seed give a scenario."""

import json
import math
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from slip_control.errors import InputError
from slip_control.limits import CAMPAIGN_TRIALS
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.scenario import Scenario, load_scenario

OVERLOAD_KG = 1.0
"""More than either soft container can be held with under the force cap."""
TASKS = ("carry", "tilt", "sudden_load", "tug", "handover", "place")
ORACLE_SETTINGS = {"grip.enabled": True, "grip.rule": "oracle"}
MOST_TRIALS = CAMPAIGN_TRIALS.most
"""In one campaign."""
_POUR_KINDS = ("pellets", "water")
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
    """A series of trials that takes its cases in turn, and runs `share` of `--trials`.

    Attributes:
        row: The function of `trial_rows` that runs one.
    """

    summary: str
    cases: tuple[Case, ...]
    share: Fraction = Fraction(1)
    row: str = "trial_row"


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
    "weighing": Campaign(
        summary="Over the envelope, after the guided calibration on the same robot",
        cases=tuple(
            Case(name=kind, settings={"grip.calibration": "guided", "pour.kind": kind})
            for kind in _POUR_KINDS
        ),
        share=Fraction(1, 3),
    ),
    "tasks": Campaign(
        summary="Each task over the envelope, and the oracle with the same seeds",
        cases=tuple(Case(name=task, settings={"task.name": task}) for task in TASKS),
        row="paired_row",
    ),
    "correlation": Campaign(
        summary="Over the envelope with correction on, and only the correlation detector",
        cases=(Case(name="envelope", settings={"detector.name": "correlation"}),),
        share=Fraction(1, 3),
    ),
    "faults": Campaign(
        summary="Overloaded soft and paper cups, each with a random sensor or joint fault",
        cases=tuple(
            Case(
                name=f"{cup} of {kind}",
                settings={"pour.total_kg": OVERLOAD_KG, "pour.kind": kind, "fault.kind": "random"},
                scenario=cup,
                over_envelope=False,
            )
            for kind in _POUR_KINDS
            for cup in ("paper_cup", "soft_cup")
        ),
        share=Fraction(5, 3),
        row="fault_row",
    ),
}
INTERLEAVED = tuple(CAMPAIGNS)[:5]
"""Their trials' numbers take turns, so stored journals fix this list. Each later campaign has a
block of numbers, so a new one goes at the end."""
_BLOCK = len(INTERLEAVED) * MOST_TRIALS
_IN_BLOCKS = tuple(CAMPAIGNS)[len(INTERLEAVED) :]


def campaign_size(name: str, trials: int) -> int:
    """How many trials it has when `--trials` is `trials`."""
    return math.ceil(trials * _campaign(name).share)


def campaign_trials(name: str, count: int) -> range:
    """The numbers that its first `count` trials have in a journal."""
    _campaign(name)
    if name in INTERLEAVED:
        start = INTERLEAVED.index(name)
        return range(start, start + count * len(INTERLEAVED), len(INTERLEAVED))
    start = (1 + _IN_BLOCKS.index(name)) * _BLOCK
    return range(start, start + count)


def campaign_seeds(name: str, trials: int, first_seed: int) -> range:
    """Its seeds when `--trials` is `trials`. A longer run extends a shorter one.

    No two of `INTERLEAVED` share a seed. The others each count up from `first_seed`.
    """
    numbers = campaign_trials(name, campaign_size(name, trials))
    start = seed_of(numbers.start, first_seed)
    return range(start, start + len(numbers) * numbers.step, numbers.step)


def campaign_of(trial: int) -> str:
    """The campaign of the trial with that number."""
    block = trial // _BLOCK
    return _IN_BLOCKS[block - 1] if block else INTERLEAVED[trial % len(INTERLEAVED)]


def seed_of(trial: int, first_seed: int) -> int:
    """The seed of the trial with that number."""
    return first_seed + trial % _BLOCK


def parse_campaigns(choices: Iterable[str], trials: int) -> dict[str, int]:
    """How many trials to run of each `NAME` or `NAME=COUNT`."""
    counts: dict[str, int] = {}
    for choice in choices:
        name, given, count = (part.strip() for part in choice.partition("="))
        if name in counts:
            raise InputError("--campaign", name, "is given twice")
        counts[name] = campaign_size(name, trials)
        if given:
            if not (re.fullmatch("[0-9]{1,7}", count) and 1 <= int(count) <= MOST_TRIALS):
                cause = f"needs a count from 1 to {MOST_TRIALS}, not {count!r}"
                raise InputError("--campaign", name, cause)
            counts[name] = int(count)
    return counts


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
