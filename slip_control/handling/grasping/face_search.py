"""The grasp search of a gripper without fingers: propose, check reach, test, rank and validate."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from slip_control.errors import InputError
from slip_control.handling.grasping import face_remedies as remedies
from slip_control.handling.grasping.access import ReachableGrasp, find_from_nearer
from slip_control.handling.grasping.face_access import FacePlanner, grasp_at
from slip_control.handling.grasping.face_rating import FaceCandidate, rate, score
from slip_control.handling.grasping.grasp_verdict import FIRST_SEED, validate_finalists
from slip_control.handling.grasping.kinds import ABOVE, FACE_KINDS, SIDE
from slip_control.handling.grasping.loads import CARRY_G, full_load_n, pours
from slip_control.handling.grasping.remedies import OTHER_KIND
from slip_control.handling.grasping.search import BaseRanking, NoGraspError, check_search, mapper
from slip_control.handling.grasping.surface_grasps import SurfaceGrasps, surface_grasps
from slip_control.robot.adhesion_spec import Suction
from slip_control.sim.adhesion.face import adhesion_of
from slip_control.sim.pour import GRAVITY
from slip_control.trials.adhesion.settings_check import check_settings
from slip_control.trials.scenario import Scenario

CANDIDATES = 16
_PROPOSALS, _PROPOSALS_EACH, _TRIES_EACH = 400, 5, 3
_TRIES_FOR_ONE = 60
_DOWN = np.array([0.0, 0.0, -1.0])
_CARRY_M_S2 = CARRY_G * GRAVITY * np.array([(0, 0, 1), (0, 1, 0), (0, -1, 0)])
_LOWEST_NORMAL, _ABOVE_NORMAL = -0.3, 0.7
_APART_M = 0.006
_MODES = ("pull-off", "peel", "shear")


class FaceRanking(BaseRanking):
    """The ranked grasps of a gripper without fingers, as `grasps.json` holds them."""

    format: str = "slip_control.face_grasps"
    grasps: list[FaceCandidate]


def find_face_grasps(
    scenario: Scenario,
    candidates: int = CANDIDATES,
    *,
    seed: int = 0,
    workers: int | None = None,
    may_grip_harder: bool = True,
    say: Callable[[str], None] = lambda _: None,
    kind: str | None = None,
) -> FaceRanking:
    """As `find_grasps`. The kinds of grasp are `above` and `side`."""
    check_search(scenario, None)
    check_settings(scenario)
    if kind not in (None, *FACE_KINDS):
        cause = f"is not a grasp of a gripper without fingers; choose {' or '.join(FACE_KINDS)}"
        raise InputError("--kind", kind, cause)
    began = time.perf_counter()
    say("Fitting the face to the object, and checking the arm's way to each place")
    places = proposals(scenario, seed, candidates)
    if places.cause:
        raise NoGraspError(
            scenario.name, None, f"{places.cause}; {remedies.for_no_place(scenario)}"
        )
    proposed = _candidates(scenario, places)
    chosen, ways, rejected = _reachable(scenario, proposed, candidates, kind)
    margins = [one.load_margin for one in proposed if one.normal[2] >= _LOWEST_NORMAL]
    with mapper(workers) as map_jobs:
        say(f"Holding {len(chosen)} candidates")
        seeds = [FIRST_SEED + seed] * len(chosen)
        rated = list(map_jobs(partial(rate, scenario), chosen, ways, seeds))
        rejected.update(one for one in rated if isinstance(one, str))
        grasps = sorted((one for one in rated if not isinstance(one, str)), key=lambda g: -g.score)
        if not grasps:
            cause = remedies.for_no_grasp(scenario, rejected, max(margins, default=1.0))
            raise NoGraspError(scenario.name, None, cause)
        ranking_s = time.perf_counter() - began
        # A magnet or a pad is at full drive long before it loses a part.
        firmer = may_grip_harder and isinstance(adhesion_of(scenario.robot.load()), Suction)
        best, margin, proven = validate_finalists(scenario, grasps, seed, map_jobs, firmer, say)
    return FaceRanking(
        object=scenario.name,
        hand=scenario.robot.load().hand.name,
        task=scenario.task.name,
        seed=seed,
        proposed=len(places),
        tested=len(chosen),
        rejected=dict(rejected),
        full_load_n=round(full_load_n(scenario), 3),
        margin=margin,
        proven=proven,
        remedy=None if proven else _remedy(scenario, best),
        ranking_wall_s=round(ranking_s, 2),
        wall_s=round(time.perf_counter() - began, 2),
        grasps=[best, *(one for one in grasps if one is not best)],
    )


def proposals(scenario: Scenario, seed: int, candidates: int = CANDIDATES) -> SurfaceGrasps:
    """The places from which a search of that seed chooses."""
    count = max(_PROPOSALS, _PROPOSALS_EACH * candidates)
    hand = scenario.robot.load().hand
    return surface_grasps(scenario.object, hand, count, np.random.default_rng(seed))


def _candidates(scenario: Scenario, places: SurfaceGrasps) -> list[FaceCandidate]:
    """Best first, by what is known before the hold test. The whole load acts at one centre."""
    adhesion = adhesion_of(scenario.robot.load())
    load_n = full_load_n(scenario)
    loaded = replace(places, mass_kg=load_n / GRAVITY)
    accelerations = np.zeros((1, 3)) if pours(scenario) else _CARRY_M_S2
    needs_n = np.max([loaded.needs_n(_DOWN, one) for one in accelerations], axis=0)
    margins = np.min([loaded.margin(_DOWN, one) for one in accelerations], axis=0)
    largest_n = load_n * loaded.margin(_DOWN)
    found = []
    for row, (point, normal) in enumerate(zip(places.points, places.normals, strict=True)):
        pull_n, *others_n = needs_n[row]
        mode = 0 if pull_n > max(others_n) / 2 else 1 + int(np.argmax(others_n))
        found.append(
            FaceCandidate(
                score=score(places.quality[row], margins[row]),
                kind=ABOVE if normal[2] > _ABOVE_NORMAL else SIDE,
                point_m=tuple(point.round(5)),
                normal=tuple(normal.round(4)),
                quality=round(places.quality[row], 3),
                force_n=round(places.force_n[row], 2),
                load_margin=round(margins[row], 3),
                limited_by=_MODES[mode],
                largest_load_n=round(largest_n[row], 2),
                grasp=grasp_at(point, places.axes[row], adhesion),
            )
        )
    return sorted(found, key=lambda one: -one.score)


def _reachable(
    scenario: Scenario, proposed: list[FaceCandidate], wanted: int, kind: str | None
) -> tuple[list[FaceCandidate], list[ReachableGrasp], Counter[str]]:
    """The best that lie apart and that the arm can reach, their ways, and why others fell out."""
    planner = cache(lambda x_m: FacePlanner(scenario.with_settings({"lab.stand_x_m": x_m})))
    chosen: list[FaceCandidate] = []
    ways: list[ReachableGrasp] = []
    rejected = Counter[str]()
    tried = np.zeros((0, 3))
    most_tries = max(_TRIES_EACH * wanted, _TRIES_FOR_ONE)
    for one in proposed:
        if one.normal[2] < _LOWEST_NORMAL:
            rejected[remedies.UNDERNEATH] += 1
        elif kind not in (None, one.kind):
            rejected[OTHER_KIND] += 1
        elif one.load_margin < 1:
            rejected[remedies.TOO_WEAK] += 1
        elif len(chosen) == wanted or len(tried) >= (
            _TRIES_EACH * wanted if chosen else most_tries
        ):
            continue
        elif not (np.linalg.norm(tried - one.point_m, axis=1) < _APART_M).any():
            tried = np.vstack([tried, one.point_m])
            way = find_from_nearer(scenario, planner, one.grasp)
            if isinstance(way, str):
                rejected[way] += 1
            else:
                chosen.append(one)
                ways.append(way)
    return chosen, ways, rejected


def _remedy(scenario: Scenario, best: FaceCandidate) -> str:
    if any(trial.crushed for trial in best.trials):
        crush_n = scenario.object.crush_force_n
        return (
            f"set grip.max_force_n under the crush force of {crush_n:g} N, or spread the force "
            "with a larger robot.face_diameter_m"
        )
    return remedies.for_weakness(scenario, best.load_margin)
