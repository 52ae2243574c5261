"""What `slip-control grasp` does: it searches, and if nothing holds, searches an easier set-up.

It changes only what the user has left open, and says so.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from slip_control.handling.grasping.face_search import FaceRanking, find_face_grasps, proposals
from slip_control.handling.grasping.loads import Changes, full_load_n, has_own_mass, pours
from slip_control.handling.grasping.remedies import lacks_force
from slip_control.handling.grasping.search import NoGraspError, Ranking, find_grasps
from slip_control.handling.grasping.target import AS_IT_IS, asks_for_a_pour
from slip_control.sim.mesh_file import sides_to_stand_on
from slip_control.sim.pour import GRAVITY
from slip_control.trials.scenario import Scenario, parse_overrides

_OTHER_SIDES = 2


class Plan(NamedTuple):
    """A scenario without a grasp, its ranking, and how it differs from what was asked for."""

    scenario: Scenario
    ranking: Ranking | FaceRanking
    notes: tuple[str, ...] = ()


def plan_grasp(
    scenario: Scenario,
    overrides: Iterable[str] = (),
    say: Callable[[str], None] = lambda _: None,
    **search: Any,
) -> Plan:
    """The first set-up in which a grasp holds, or else the failure of the one that was asked for.

    Args:
        overrides: The user's, which the scenario has already. What they set is never changed.
        search: For `find_grasps`.
    """
    find = find_face_grasps if scenario.robot.load().hand.adhesion else find_grasps
    failures: list[Plan | NoGraspError] = []
    for changed, note in _set_ups(scenario, parse_overrides(overrides)):
        if note:
            say(f"Trying again, since {note}")
        try:
            ranking = find(changed, say=say, **search)
        except NoGraspError as error:
            failures.append(error)
            continue
        plan = Plan(changed, ranking, (note,) if note else ())
        if ranking.proven:
            return plan
        failures.append(plan)
    if isinstance(failures[0], NoGraspError):
        raise failures[0]
    return failures[0]


def _set_ups(scenario: Scenario, asked: Changes) -> Iterator[tuple[Scenario, str]]:
    yield scenario, ""
    held = scenario.object
    adhesion = scenario.robot.load().hand.adhesion
    if adhesion and proposals(scenario, 0).cause:  # No load and no other side up would help.
        return
    added_g = 1e3 * (full_load_n(scenario) / GRAVITY - held.mass_kg)
    wants_it = asks_for_a_pour(asked) or "task.contents_kg" in asked
    wants_it |= "task.name" in asked and pours(scenario)
    if added_g >= 1 and (adhesion or has_own_mass(scenario)) and not wants_it:
        note = f"no grasp held it with {added_g:.0f} g in it; the scenario carries it empty"
        yield scenario.with_settings(AS_IT_IS | asked), note
    free = held.mesh and held.mesh_up == "z" and "object.mesh_up" not in asked
    if free and not held.geometry().is_vessel and (adhesion or not lacks_force(scenario)):
        for up in sides_to_stand_on(held.geometry())[:_OTHER_SIDES]:
            note = (
                f"no grasp held it with z up; the scenario stands it with {up} up (object.mesh_up)"
            )
            yield scenario.with_settings({"object.mesh_up": up}), note
