"""Proves the best-ranked grasps by whole trials, with the loop and the pour."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from slip_control.handling.grasping.rating import Candidate, Outcome
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import run_trial

FINALISTS = 3
FIRST_SEED = 2_000_000
SLIPPERY = 0.85
"""Every second trial has this share of the friction, so that a grasp cannot pass by a hair."""
_PAIRS = 2
_WIDER_MARGINS = (1.35, 1.8)
"""Times `grip.margin`. A cone or a ball snaps out too fast to be caught, so it must never slip."""

Map = Callable[..., Iterator[Any]]


class Verdict(NamedTuple):
    """The grasp to save, its `grip.margin`, and whether it held in all its trials with that."""

    best: Candidate
    margin: float
    proven: bool


def prove(
    scenario: Scenario,
    grasps: list[Candidate],
    seed: int,
    each: Map,
    may_grip_harder: bool,
    say: Callable[[str], None],
) -> Verdict:
    """The first finalist that always holds, or the one that held most. Adds to their `trials`."""
    usual, finalists = scenario.grip.margin, grasps[:FINALISTS]
    margins = [usual]
    if may_grip_harder and scenario.grip.enabled and scenario.grip.rule != "thesis":
        margins += [round(min(usual * factor, 4), 1) for factor in _WIDER_MARGINS]
    tried = []
    for margin in dict.fromkeys(margins):
        for rank, one in enumerate(finalists, 1):
            say(f"Pouring into grasp {rank}, with a grip margin of {margin:g}")
            chosen = with_grasp(scenario, one, margin)
            friction = {"friction": round(SLIPPERY * chosen.object.friction, 4)}
            slippery = chosen.model_copy(
                update={"object": chosen.object.model_copy(update=friction)}
            )
            for pair in range(_PAIRS):
                first = FIRST_SEED + seed + 1 + 2 * pair
                outcomes = list(each(_trial, (chosen, slippery), (first, first + 1)))
                one.trials = one.trials + outcomes
                if not all(outcome.held and not outcome.crushed for outcome in outcomes):
                    break
            else:
                return Verdict(one, margin, True)
            carried_kg = sum(trial.added_mass_kg * (not trial.crushed) for trial in outcomes)
            tried.append(((pair, round(carried_kg, 2)), Verdict(one, margin, False)))
    return max(tried, key=lambda entry: entry[0])[1]


def with_grasp(scenario: Scenario, one: Candidate, margin: float) -> Scenario:
    grip = scenario.grip.model_copy(update={"margin": margin})
    return scenario.model_copy(update={"grasp": one.grasp, "grip": grip})


def _trial(scenario: Scenario, seed: int) -> Outcome:
    conditions = {"margin": scenario.grip.margin, "friction": scenario.object.friction}
    return Outcome.model_validate(run_trial(scenario, seed).model_dump() | conditions)
