"""The grasp search: propose, check reachability, test and rank, then validate by trials."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, zip_longest

from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.handling.grasping.access import OUT_OF_REACH, ApproachPlanner, ReachableGrasp
from slip_control.handling.grasping.grasp_verdict import (
    FIRST_SEED,
    Map,
    validate_finalists,
    with_grasp,
)
from slip_control.handling.grasping.hold_test import DROPPED
from slip_control.handling.grasping.objective import GraspObjective
from slip_control.handling.grasping.proposals import Proposal, propose
from slip_control.handling.grasping.rating import Candidate, full_load_n, ranked, rate
from slip_control.sim.mesh_file import in_mm
from slip_control.trials.scenario import Scenario
from slip_control.trials.workers import local_pool

_STARTS = 20
"""In one batch. The batches do not depend on the number of workers, so neither does the result."""
_STARTS_PER_CANDIDATE = 1.6
_ROUNDS = 3
_NO_FIT = "did not fit the surface"


class Ranking(BaseModel):
    """The ranked grasps of one object, as `grasps.json` holds them.

    Attributes:
        tested: How many candidates took the hold test.
        rejected: How many of the proposals fell out, by cause.
        margin: The saved scenario's `grip.margin`.
        proven: Whether the first grasp held the whole pour, uncrushed, in each of its last trials.
        grasps: Those that passed the hold test, best first.
    """

    format: str = "slip_control.grasps"
    version: int = 1
    object: str
    seed: int
    proposed: int
    tested: int
    rejected: dict[str, int]
    full_load_n: float
    margin: float
    proven: bool
    ranking_wall_s: float
    wall_s: float
    grasps: list[Candidate]

    def scenario(self, base: Scenario, rank: int = 0) -> Scenario:
        """`base` with one of the grasps."""
        return with_grasp(base, self.grasps[rank], self.margin)


def find_grasps(
    scenario: Scenario,
    candidates: int = 100,
    *,
    seed: int = 0,
    workers: int | None = None,
    may_grip_harder: bool = True,
    say: Callable[[str], None] = lambda _: None,
) -> Ranking:
    """Raises `InputError`, naming the cause, if no grasp passes the hold test.

    Args:
        may_grip_harder: If no finalist holds the pour, try them with a wider `grip.margin`.
        say: Is told of the progress.
    """
    if scenario.gripper.digits:
        raise InputError(
            scenario.name, "gripper.digits", "grasps are found for the Shadow Hand only"
        )
    began = time.perf_counter()
    with _mapper(workers) as map_jobs:
        say("Fitting hands to the object, and checking the arm's way to each")
        grasps_in_reach, proposed, rejected = reachable_grasps(scenario, candidates, seed, map_jobs)
        say(f"Holding {len(grasps_in_reach)} candidates for 4 s each")
        seeds = [FIRST_SEED + seed] * len(grasps_in_reach)
        rated = list(map_jobs(partial(rate, scenario), grasps_in_reach, seeds))
        rejected.update(one for one in rated if isinstance(one, str))
        if not (passed := [one for one in rated if isinstance(one, Candidate)]):
            raise InputError(scenario.name, None, _failure_message(scenario, rejected))
        grasps = ranked(scenario, passed)
        ranking_s = time.perf_counter() - began
        best, margin, proven = validate_finalists(
            scenario, grasps, seed, map_jobs, may_grip_harder, say
        )
    return Ranking(
        object=scenario.name,
        seed=seed,
        proposed=proposed,
        tested=len(grasps_in_reach),
        rejected=dict(+rejected),
        full_load_n=round(full_load_n(scenario), 3),
        margin=margin,
        proven=proven,
        ranking_wall_s=round(ranking_s, 2),
        wall_s=round(time.perf_counter() - began, 2),
        grasps=[best, *(one for one in grasps if one is not best)],
    )


@contextmanager
def _mapper(workers: int | None) -> Iterator[Map]:
    if (workers or len(os.sched_getaffinity(0))) == 1:
        yield map
        return
    pool = local_pool(workers)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def reachable_grasps(
    scenario: Scenario, wanted: int, seed: int, map_jobs: Map = map
) -> tuple[list[ReachableGrasp], int, Counter[str]]:
    """The best-fitting proposals that the arm can reach, in turn of 5, 4 and 3 digits.

    Also gives the number proposed, and how many fell out for each cause.
    """
    rejected = Counter[str]()
    accepted: list[tuple[Proposal, ReachableGrasp]] = []
    count = max(round(wanted * _STARTS_PER_CANDIDATE / _STARTS), 1)
    for done in range(1, _ROUNDS + 1):
        seeds = [[seed, done, index] for index in range(count)]
        for batch in map_jobs(partial(_batch, scenario), seeds):
            rejected[_NO_FIT] += _STARTS - len(batch)
            rejected.update(reachable for _, reachable in batch if isinstance(reachable, str))
            accepted += [
                (proposal, reachable)
                for proposal, reachable in batch
                if isinstance(reachable, ReachableGrasp)
            ]
        if len(accepted) >= wanted:
            break
    accepted.sort(key=lambda pair: pair[0].cost)
    groups = [
        [reachable for one, reachable in accepted if one.used.sum() == digits]
        for digits in (5, 4, 3)
    ]
    grasps_in_reach = [
        reachable for reachable in chain(*zip_longest(*groups)) if reachable is not None
    ]
    return grasps_in_reach[:wanted], done * count * _STARTS, rejected


def _batch(scenario: Scenario, seed: list[int]) -> list[tuple[Proposal, ReachableGrasp | str]]:
    objective, planner = _objective_and_planner(
        scenario.model_dump_json(), scenario.object.geometry()
    )
    proposals = propose(objective, scenario.object.geometry(), _STARTS, seed)
    return [(proposal, planner.find(proposal.settings())) for proposal in proposals]


@lru_cache(maxsize=1)
def _objective_and_planner(settings: str, _shape: object) -> tuple[GraspObjective, ApproachPlanner]:
    scenario = Scenario.model_validate_json(settings)
    return GraspObjective(scenario), ApproachPlanner(scenario)


def _failure_message(scenario: Scenario, rejected: Counter[str]) -> str:
    causes = ", ".join(f"{count} {cause}" for cause, count in (+rejected).most_common())
    if rejected[OUT_OF_REACH] > (rejected.total() - rejected[_NO_FIT]) * 0.9:
        fix = "move the stand with lab.stand_x_m and lab.stand_y_m"
    elif rejected[DROPPED]:
        fix = "it may be too heavy or slippery for grip.first_grip_n, or more --candidates may help"
    else:
        fix = "it may be too wide or too low for the hand; try object.mesh_up, or more --candidates"
    return f"found no grasp of this {in_mm(scenario.object.size_m())} object ({causes}); {fix}"
