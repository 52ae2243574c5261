"""Validates the best-ranked grasps by whole trials, with the loop and the pour."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from slip_control.handling.grasping.rating import Candidate, TrialOutcome
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import run_trial

FINALISTS = 3
FIRST_SEED = 2_000_000
LOW_FRICTION_RATIO = 0.85
"""Every second trial has this share of the friction, so that a marginal grasp fails."""
_PAIRS = 2
_WIDER_MARGINS = (1.35, 1.8)
"""Times `grip.margin`. A cone or a ball snaps out too fast to be caught, so it must never slip."""

Map = Callable[..., Iterator[Any]]


class GraspVerdict(NamedTuple):
    """The grasp to save, its `grip.margin`, and whether it held in all its trials with that."""

    best: Candidate
    margin: float
    proven: bool


def validate_finalists(
    scenario: Scenario,
    grasps: list[Candidate],
    seed: int,
    map_jobs: Map,
    may_grip_harder: bool,
    progress: Callable[[str], None],
) -> GraspVerdict:
    """The first finalist that always holds, or the one that held most. Adds to their `trials`."""
    usual = scenario.grip.margin
    finalists = grasps[:FINALISTS]
    margins = [usual]
    if may_grip_harder and scenario.grip.enabled and scenario.grip.rule != "thesis":
        margins += [round(min(usual * factor, 4), 1) for factor in _WIDER_MARGINS]
    tried = []
    for margin in dict.fromkeys(margins):
        for rank, candidate in enumerate(finalists, 1):
            progress(f"Pouring into grasp {rank}, with a grip margin of {margin:g}")
            chosen = with_grasp(scenario, candidate, margin)
            friction = {"friction": round(LOW_FRICTION_RATIO * chosen.object.friction, 4)}
            slippery = chosen.model_copy(
                update={"object": chosen.object.model_copy(update=friction)}
            )
            for pair in range(_PAIRS):
                first = FIRST_SEED + seed + 1 + 2 * pair
                outcomes = list(map_jobs(_trial, (chosen, slippery), (first, first + 1)))
                candidate.trials = candidate.trials + outcomes
                if not all(outcome.held and not outcome.crushed for outcome in outcomes):
                    break
            else:
                return GraspVerdict(candidate, margin, True)
            carried_kg = sum(trial.added_mass_kg * (not trial.crushed) for trial in outcomes)
            tried.append(((pair, round(carried_kg, 2)), GraspVerdict(candidate, margin, False)))
    return max(tried, key=lambda entry: entry[0])[1]


def with_grasp(scenario: Scenario, candidate: Candidate, margin: float) -> Scenario:
    grip = scenario.grip.model_copy(update={"margin": margin})
    return scenario.model_copy(update={"grasp": candidate.grasp, "grip": grip})


def _trial(scenario: Scenario, seed: int) -> TrialOutcome:
    conditions = {"margin": scenario.grip.margin, "friction": scenario.object.friction}
    return TrialOutcome.model_validate(run_trial(scenario, seed).model_dump() | conditions)
