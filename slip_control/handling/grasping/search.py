"""The whole search: propose, check the arm's way, test and rank, then prove the best by trials."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, zip_longest

from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.handling.grasping.access import OUT_OF_REACH, Access, Way
from slip_control.handling.grasping.grasp_verdict import FIRST_SEED, Map, prove, with_grasp
from slip_control.handling.grasping.hold_test import DROPPED
from slip_control.handling.grasping.objective import Objective
from slip_control.handling.grasping.proposals import Proposal, propose
from slip_control.handling.grasping.rating import Candidate, full_load_n, ranked, rate
from slip_control.sim.mesh_file import in_mm
from slip_control.trials.scenario import Scenario
from slip_control.trials.workers import local_pool

_STARTS = 20
"""In one batch. The batches do not depend on the number of workers, so neither does the result."""
_STARTS_PER_CANDIDATE, _ROUNDS = 1.6, 3
_NO_FIT = "did not fit the surface"


class Ranking(BaseModel):
    """What `grasps.json` holds.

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
    with _mapper(workers) as each:
        say("Fitting hands to the object, and checking the arm's way to each")
        ways, proposed, rejected = reachable_grasps(scenario, candidates, seed, each)
        say(f"Holding {len(ways)} candidates for 4 s each")
        seeds = [FIRST_SEED + seed] * len(ways)
        rated = list(each(partial(rate, scenario), ways, seeds))
        rejected.update(one for one in rated if isinstance(one, str))
        if not (passed := [one for one in rated if isinstance(one, Candidate)]):
            raise InputError(scenario.name, None, _why_none(scenario, rejected))
        grasps, ranking_s = ranked(scenario, passed), time.perf_counter() - began
        best, margin, proven = prove(scenario, grasps, seed, each, may_grip_harder, say)
    return Ranking(
        object=scenario.name,
        seed=seed,
        proposed=proposed,
        tested=len(ways),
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
    scenario: Scenario, wanted: int, seed: int, each: Map = map
) -> tuple[list[Way], int, Counter[str]]:
    """The best-fitting proposals that the arm can reach, in turn of 5, 4 and 3 digits.

    Also gives the number proposed, and how many fell out for each cause.
    """
    rejected = Counter[str]()
    found: list[tuple[Proposal, Way]] = []
    count = max(round(wanted * _STARTS_PER_CANDIDATE / _STARTS), 1)
    for done in range(1, _ROUNDS + 1):
        seeds = [[seed, done, index] for index in range(count)]
        for batch in each(partial(_batch, scenario), seeds):
            rejected[_NO_FIT] += _STARTS - len(batch)
            rejected.update(way for _, way in batch if isinstance(way, str))
            found += [(proposal, way) for proposal, way in batch if isinstance(way, Way)]
        if len(found) >= wanted:
            break
    found.sort(key=lambda pair: pair[0].cost)
    groups = [[way for one, way in found if one.used.sum() == digits] for digits in (5, 4, 3)]
    ways = [way for way in chain(*zip_longest(*groups)) if way is not None]
    return ways[:wanted], done * count * _STARTS, rejected


def _batch(scenario: Scenario, seed: list[int]) -> list[tuple[Proposal, Way | str]]:
    objective, access = _tools(scenario.model_dump_json(), scenario.object.geometry())
    proposals = propose(objective, scenario.object.geometry(), _STARTS, seed)
    return [(proposal, access.find(proposal.settings())) for proposal in proposals]


@lru_cache(maxsize=1)
def _tools(settings: str, _shape: object) -> tuple[Objective, Access]:
    scenario = Scenario.model_validate_json(settings)
    return Objective(scenario), Access(scenario)


def _why_none(scenario: Scenario, rejected: Counter[str]) -> str:
    causes = ", ".join(f"{count} {cause}" for cause, count in (+rejected).most_common())
    if rejected[OUT_OF_REACH] > (rejected.total() - rejected[_NO_FIT]) * 0.9:
        fix = "move the stand with lab.stand_x_m and lab.stand_y_m"
    elif rejected[DROPPED]:
        fix = "it may be too heavy or slippery for grip.first_grip_n, or more --candidates may help"
    else:
        fix = "it may be too wide or too low for the hand; try object.mesh_up, or more --candidates"
    return f"found no grasp of this {in_mm(scenario.object.size_m())} object ({causes}); {fix}"
