"""The grasp search: propose, check reachability, test and rank, then validate by trials."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from slip_control.errors import InputError
from slip_control.handling.grasping import remedies
from slip_control.handling.grasping.access import ApproachPlanner, ReachableGrasp, find_from_nearer
from slip_control.handling.grasping.grasp_verdict import FIRST_SEED, Map, validate_finalists
from slip_control.handling.grasping.kinds import KINDS
from slip_control.handling.grasping.loads import first_grip, full_load_n, most_grip_n
from slip_control.handling.grasping.objective import GraspObjective
from slip_control.handling.grasping.proposals import Proposal, propose
from slip_control.handling.grasping.rating import Candidate, ranked, rate, with_grasp
from slip_control.handling.grasping.starts import StartSampler
from slip_control.robot.hand_spec import DEFAULT_HAND
from slip_control.trials.scenario import Scenario
from slip_control.trials.task_spec import POUR
from slip_control.trials.workers import local_pool, usable_cores

_STARTS = 30
"""In one batch. The batches do not depend on the number of workers, so neither does the result."""
_STARTS_PER_CANDIDATE = 3
_ROUNDS = 3
_HOPELESS = 1.6
"""Times the most grip that the limits allow. The estimate of the need is no better than this."""
_VARIETY = 0.1
"""Each further proposal with the same digits counts as this much costlier."""


class NoGraspError(InputError):
    """No grasp passed the hold test."""


class BaseRanking(BaseModel):
    """What the rankings of all kinds of hand have.

    Attributes:
        tested: How many candidates took the hold test.
        rejected: How many of the proposals fell out, by cause.
        margin: The saved scenario's `grip.margin`.
        proven: Whether the first grasp held through the task in each of its last trials.
        remedy: What to try, if it did not.
        grasps: Those that passed the hold test, best first.
    """

    format: str = "slip_control.grasps"
    version: int = 1
    object: str
    hand: str = DEFAULT_HAND
    task: str = POUR
    seed: int
    proposed: int
    tested: int
    rejected: dict[str, int]
    full_load_n: float
    margin: float
    proven: bool
    remedy: str | None = None
    ranking_wall_s: float
    wall_s: float
    grasps: list[Any]

    def scenario(self, base: Scenario, rank: int = 0) -> Scenario:
        """`base` with one of the grasps, and the settings that it needs."""
        chosen = self.grasps[rank]
        return with_grasp(base, chosen.grasp, chosen.settings | {"grip.margin": self.margin})


class Ranking(BaseRanking):
    """The ranked grasps of one object by a hand with fingers, as `grasps.json` holds them."""

    grasps: list[Candidate]


class Shortlist(NamedTuple):
    """The proposals that are to take the hold test.

    Attributes:
        rejected: How many fell out, by cause.
        least_grip_n: The least with which any proposal would carry the whole load.
    """

    grasps: list[ReachableGrasp]
    proposed: int
    rejected: Counter[str]
    least_grip_n: float


def find_grasps(
    scenario: Scenario,
    candidates: int = 100,
    *,
    seed: int = 0,
    workers: int | None = None,
    may_grip_harder: bool = True,
    say: Callable[[str], None] = lambda _: None,
    kind: str | None = None,
) -> Ranking:
    """Raises `InputError`, naming the cause and a remedy, if no grasp passes the hold test.

    Args:
        may_grip_harder: Fit the first grip to the weight, and if no finalist holds, try them with a
            firmer one and a wider `grip.margin`.
        say: Is told of the progress.
        kind: Only grasps of this kind: `pinch`, `above`, `rim` or `power`.
    """
    scenario.robot.load().hand.require_fingers("find_grasps")
    check_search(scenario, kind)
    began = time.perf_counter()
    with mapper(workers) as map_jobs:
        say("Fitting hands to the object, and checking the arm's way to each")
        found = reachable_grasps(scenario, candidates, seed, map_jobs, kind, may_grip_harder)
        say(f"Holding {len(found.grasps)} candidates")
        seeds = [FIRST_SEED + seed] * len(found.grasps)
        rated = [
            one if isinstance(one, str) or kind in (None, one.kind) else remedies.OTHER_KIND
            for one in map_jobs(partial(rate, scenario), found.grasps, seeds)
        ]
        rejected = +found.rejected + Counter(one for one in rated if isinstance(one, str))
        if not (passed := [one for one in rated if isinstance(one, Candidate)]):
            cause = remedies.for_no_grasp(scenario, rejected, found.least_grip_n, kind)
            raise NoGraspError(scenario.name, None, cause)
        grasps = ranked(scenario, passed)
        ranking_s = time.perf_counter() - began
        best, margin, proven = validate_finalists(
            scenario, grasps, seed, map_jobs, may_grip_harder, say
        )
    return Ranking(
        object=scenario.name,
        hand=scenario.robot.load().hand.name,
        task=scenario.task.name,
        seed=seed,
        proposed=found.proposed,
        tested=len(found.grasps),
        rejected=dict(rejected),
        full_load_n=round(full_load_n(scenario), 3),
        margin=margin,
        proven=proven,
        remedy=None if proven else remedies.for_failed_trials(scenario, best, may_grip_harder),
        ranking_wall_s=round(ranking_s, 2),
        wall_s=round(time.perf_counter() - began, 2),
        grasps=[best, *(one for one in grasps if one is not best)],
    )


def check_search(scenario: Scenario, kind: str | None) -> None:
    if scenario.gripper.digits:
        raise InputError(scenario.name, "gripper.digits", "has no model; give the hand a hand file")
    if not scenario.robot.load().arm.joints:
        raise InputError(scenario.name, "robot.arm", "has no joints, so it cannot lift the object")
    if kind not in (None, *KINDS):
        raise InputError("--kind", kind, f"is not a kind of grasp; choose from {', '.join(KINDS)}")


@contextmanager
def mapper(workers: int | None) -> Iterator[Map]:
    if (workers or usable_cores()) == 1:
        yield map
        return
    pool = local_pool(workers)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def reachable_grasps(
    scenario: Scenario,
    wanted: int,
    seed: int,
    map_jobs: Map = map,
    kind: str | None = None,
    may_grip_harder: bool = True,
) -> Shortlist:
    """The best-fitting proposals that the arm can reach, each with its first grip."""
    rejected = Counter[str]()
    accepted: list[ReachableGrasp] = []
    distinct: list[Proposal] = []
    least_grip_n = np.inf
    load_n = full_load_n(scenario)
    count = round(max(wanted * _STARTS_PER_CANDIDATE / _STARTS, wanted**0.5))
    for done in range(1, _ROUNDS + 1):
        seeds = [[seed, done, index] for index in range(count)]
        waiting: list[Proposal] = []
        for batch in map_jobs(partial(_batch, scenario, kind), seeds):
            if isinstance(batch, str):
                raise NoGraspError(scenario.name, None, batch)
            rejected[remedies.NO_FIT] += _STARTS - len(batch)
            least_grip_n = min([least_grip_n, *(load_n * one.grip_per_weight for one in batch)])
            most = _HOPELESS * most_grip_n(scenario) / load_n
            waiting += [one for one in batch if one.grip_per_weight < most]
            rejected[remedies.TOO_WEAK] += sum(one.grip_per_weight >= most for one in batch)
        waiting = _varied(waiting, distinct)
        while waiting and (missing := wanted - len(accepted)):
            ways = list(map_jobs(partial(_reach, scenario, may_grip_harder), waiting[:missing]))
            rejected.update(way for way in ways if isinstance(way, str))
            accepted += [way for way in ways if not isinstance(way, str)]
            waiting = waiting[missing:]
        if len(accepted) == wanted:
            break
    return Shortlist(accepted, done * count * _STARTS, rejected, least_grip_n)


def _varied(proposals: list[Proposal], distinct: list[Proposal]) -> list[Proposal]:
    """In the order of testing, without repeats of those in `distinct`, to which it adds them."""
    known = len(distinct)
    for proposal in sorted(proposals, key=lambda one: one.cost):
        if not any(map(proposal.repeats, distinct)):
            distinct.append(proposal)
    earlier = Counter[tuple[object, ...]]()

    def handicapped(proposal: Proposal) -> float:
        earlier[proposal.digits, proposal.power] += 1
        return proposal.cost * (1 + _VARIETY * earlier[proposal.digits, proposal.power])

    return sorted(distinct[known:], key=handicapped)


class _Tools:
    """What a process keeps from one job to the next."""

    def __init__(self, scenario: Scenario) -> None:
        self.objective = GraspObjective(scenario)
        self.sampler = StartSampler(self.objective, scenario.object.geometry())
        self.planner = cache(
            lambda x_m: ApproachPlanner(scenario.with_settings({"lab.stand_x_m": x_m}))
        )


def _tools(scenario: Scenario) -> _Tools:
    return _kept_tools(scenario.model_dump_json(), scenario.object.geometry())


@lru_cache(maxsize=1)
def _kept_tools(settings: str, _shape: object) -> _Tools:
    return _Tools(Scenario.model_validate_json(settings))


def _batch(scenario: Scenario, kind: str | None, seed: list[int]) -> list[Proposal] | str:
    tools = _tools(scenario)
    rng = np.random.default_rng(seed)
    if (starts := tools.sampler.sample(_STARTS, rng, kind)) is None:
        return remedies.for_no_pair(scenario, tools.sampler.narrowest_m, tools.sampler.widest_m)
    return propose(tools.objective, starts, rng)


def _reach(scenario: Scenario, may_grip_harder: bool, proposal: Proposal) -> ReachableGrasp | str:
    way = find_from_nearer(scenario, _tools(scenario).planner, proposal.grasp)
    if isinstance(way, str):
        return way
    settings = first_grip(scenario, proposal.grip_per_weight) if may_grip_harder else {}
    settings |= way.settings
    settings |= {"hand.link_friction": True} if proposal.power else {}
    return way._replace(settings=settings)
