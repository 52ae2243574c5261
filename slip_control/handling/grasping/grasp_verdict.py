"""Validates the best-ranked grasps by whole trials, with the loop and the scenario's task."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from slip_control.handling.grasping.loads import (
    CARRY,
    Changes,
    firmer,
    has_own_mass,
    known_rigid,
    pours,
)
from slip_control.handling.grasping.rating import TrialOutcome, with_grasp
from slip_control.robot.lab import GraspSettings
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import run_trial

FINALISTS = 4
FIRST_SEED = 2_000_000
LOW_FRICTION_RATIO = 0.85
"""Half of the trials have this share of the friction, so that a marginal grasp fails."""
_FRICTION_RATIOS = (LOW_FRICTION_RATIO, 1)
_FIRMER = (1.35, 1.8)
"""Times the grip. A cone or a ball snaps out too fast to be caught, so it must never slip."""

Map = Callable[..., Iterator[Any]]


class Finalist(Protocol):
    """A candidate of either kind of hand."""

    grasp: GraspSettings
    settings: Changes
    trials: list[TrialOutcome]


Grasp = TypeVar("Grasp", bound=Finalist)


class GraspVerdict(NamedTuple, Generic[Grasp]):
    """The grasp to save, its `grip.margin`, and whether it held in all its trials with that."""

    best: Grasp
    margin: float
    proven: bool


def validate_finalists(
    scenario: Scenario,
    grasps: list[Grasp],
    seed: int,
    map_jobs: Map,
    may_grip_harder: bool,
    progress: Callable[[str], None],
) -> GraspVerdict[Grasp]:
    """The first finalist that always holds, or the one that held longest.

    It adds to their `trials`, and gives that one the `settings` with which it did so.
    """
    tried = []
    for factor in (1.0, *_FIRMER) if may_grip_harder and scenario.grip.enabled else (1.0,):
        for rank, candidate in enumerate(grasps[:FINALISTS], 1):
            chosen = with_grasp(scenario, candidate.grasp, candidate.settings)
            if not (changes := _firmer_by(factor, chosen)) and factor > 1:
                continue
            progress(f"Trying grasp {rank} in whole trials{', gripping harder' * (factor > 1)}")
            chosen = chosen.with_settings(changes)
            outcomes = _prove(chosen, FIRST_SEED + seed + 1, map_jobs)
            candidate.trials = candidate.trials + outcomes
            verdict = GraspVerdict(candidate, chosen.grip.margin, all(map(is_sound, outcomes)))
            merit = (
                verdict.proven,
                sum(map(is_sound, outcomes)),
                sum(one.held and not one.crushed for one in outcomes),
                round(sum(one.added_mass_kg * (not one.crushed) for one in outcomes), 2),
            )
            tried.append((merit, verdict, candidate.settings | changes))
            if verdict.proven:
                break
        if verdict.proven:
            break
    _, verdict, settings = max(tried, key=lambda entry: entry[0])
    verdict.best.settings = settings
    return verdict


def is_sound(outcome: TrialOutcome) -> bool:
    return outcome.fault is None


def _firmer_by(factor: float, scenario: Scenario) -> Changes:
    if factor == 1:
        return {}
    grip = scenario.grip
    changes = known_rigid(scenario)
    if grip.rule != "thesis":
        changes["grip.margin"] = round(min(grip.margin * factor, 4), 1)
    if _is_carried(scenario):
        changes |= firmer(scenario, factor * grip.first_grip_n)
    return changes


def _is_carried(scenario: Scenario) -> bool:
    return not pours(scenario) or has_own_mass(scenario)


def _prove(scenario: Scenario, seed: int, map_jobs: Map) -> list[TrialOutcome]:
    """Two trials with less friction and, unless one fails, two more."""
    other = scenario.with_settings({"task.name": CARRY}) if _is_carried(scenario) else scenario
    outcomes: list[TrialOutcome] = []
    for ratio in _FRICTION_RATIOS:
        friction = {"object.friction": max(round(ratio * scenario.object.friction, 4), 0.1)}
        pair = [one.with_settings(friction) for one in (scenario, other)]
        first = seed + len(outcomes)
        for outcome in map_jobs(_trial, pair, (first, first + 1)):
            outcomes.append(outcome)
            if not is_sound(outcome):
                return outcomes
    return outcomes


def _trial(scenario: Scenario, seed: int) -> TrialOutcome:
    conditions = {
        "margin": scenario.grip.margin,
        "friction": scenario.object.friction,
        "first_grip_n": scenario.grip.first_grip_n,
        "max_force_n": scenario.grip.max_force_n,
    }
    result = run_trial(scenario, seed)
    if scenario.robot.load().hand.adhesion:
        conditions["only_bent"] = result.held and result.slip_onset_s is None
    return TrialOutcome.model_validate(result.model_dump() | conditions)
