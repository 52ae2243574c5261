"""One candidate's measures, from the contacts that it really makes, and the score that ranks it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator

from slip_control.handling.grasping.access import ReachableGrasp
from slip_control.handling.grasping.hold_test import hold_test
from slip_control.handling.grasping.kinds import PINCH, kind_of
from slip_control.handling.grasping.loads import Changes, full_load_n
from slip_control.handling.grasping.slip_load import hand_contacts, slip_load_n
from slip_control.mechanics.grasp import (
    Contacts,
    ForceLimits,
    WrenchSpace,
    gentlest_forces,
    hand_limits,
    largest_load,
)
from slip_control.robot.lab import GraspSettings, Vector
from slip_control.sim import scene
from slip_control.sim.container import BODY
from slip_control.sim.shape import Shape
from slip_control.sim.simulator import Simulator
from slip_control.sim.surface import Surface
from slip_control.trials.scenario import Scenario
from slip_control.trials.task_spec import POUR

OFF_THE_SURFACE_M = 0.002
"""A candidate is dropped if a contact lies further than this from the mesh's own triangles."""
MOST_SHIFT_M, MOST_TURN_DEG = 0.015, 20.0
"""An object that moves further in the hand during a trial is not held soundly."""
WEIGHTS = {"hold test": 0.25, "slip load": 0.3, "epsilon": 0.2, "volume": 0.1, "largest load": 0.15}
_MOST_OVER_LIMIT = 1.1
"""A wedged object can load a pad beyond `grip.max_force_n` without the loop's feeling it."""
_TOUCH_N = 0.02
_MAX_GRIP_OVERSHOOT = 1.2
"""A first grip firmer than this share of its aim rests on pads that under-read their force."""


def _of_any_hand(grasp: Any) -> Any:
    """Its joints are checked when it joins a scenario, which knows the hand."""
    if not isinstance(grasp, dict):
        return grasp
    rest = GraspSettings.model_validate(grasp | {"posture_rad": {}})
    return rest.model_copy(update={"posture_rad": grasp.get("posture_rad", {})})


StoredGrasp = Annotated[GraspSettings, BeforeValidator(_of_any_hand)]


class PadContact(BaseModel):
    """One contact, in the object's frame. The normal points into the object.

    Attributes:
        digit: The pad's name or, for another part of the hand, the link's.
        off_surface_m: How far it lies from the mesh's own triangles.
    """

    digit: str
    link: str = ""
    position_m: Vector
    normal: Vector
    force_n: Vector
    off_surface_m: float = 0.0


class TrialOutcome(BaseModel):
    """The outcome of one whole trial, as `run` does it."""

    seed: int
    task: str = POUR
    first_grip_n: float | None = None
    max_force_n: float | None = None
    margin: float
    friction: float
    held: bool
    crushed: bool
    added_mass_kg: float
    displacement_m: float | None
    rotation_deg: float | None
    peak_force_n: float
    only_bent: bool = False
    """A gripper without fingers held it without a slide, so its spring made all the movement."""

    @property
    def fault(self) -> str | None:
        """What went wrong, in a word or so; None if it was held soundly."""
        if self.crushed or not self.held:
            return "crushed" if self.crushed else "dropped"
        far = (self.displacement_m or 0) > MOST_SHIFT_M or (self.rotation_deg or 0) > MOST_TURN_DEG
        if far and not self.only_bent:
            return "shifted"
        if self.max_force_n and self.peak_force_n > _MOST_OVER_LIMIT * self.max_force_n:
            return "pressed too hard"
        return None


class Candidate(BaseModel):
    """A grasp that passed the hold test. Loads are whole weights; see docs/objects.md."""

    score: float = 0.0
    kind: str = PINCH
    digits: list[str]
    force_closure: bool
    epsilon: float
    volume: float
    worst_wrench: list[float]
    grip_n: float
    slip_load_n: float
    largest_load_n: float | None
    limited_by: list[str]
    gentlest_peak_n: float | None
    hold_score: float
    hold_shift_m: Vector
    hold_turn_deg: Vector
    contacts: list[PadContact]
    grasp: StoredGrasp
    settings: Changes = {}
    qpos: list[float]
    trials: list[TrialOutcome] = []


def with_grasp(scenario: Scenario, grasp: GraspSettings, settings: Changes) -> Scenario:
    return scenario.model_copy(update={"grasp": grasp}).with_settings(settings)


def rate(scenario: Scenario, reachable: ReachableGrasp, seed: int) -> Candidate | str:
    """Runs the hold test and measures the grasp as it ends; or says why it failed."""
    scenario = with_grasp(scenario, reachable.grasp, reachable.settings)
    tested = hold_test(scenario, reachable, seed)
    if isinstance(tested, str):
        return tested
    hold, sim = tested
    robot, shape = sim.robot, scenario.object.geometry()
    pads = pad_contacts(sim, shape)
    feeling = [pad for pad in pads if pad.digit in robot.hand.pad_names]
    if len({pad.digit for pad in feeling}) < 2:
        return "not held by the fingertips"
    if len(feeling) < len(pads) and not scenario.hand.link_friction:
        return "fell against a link"
    if max(pad.off_surface_m for pad in pads) > OFF_THE_SURFACE_M:
        return "touched beside the true surface"
    quality = wrench_space(scenario, pads).quality()

    body = sim.data.body(BODY)
    palm = sim.data.body(robot.hand.palm)
    kind = kind_of(
        np.array([pad.position_m for pad in feeling]),
        np.array([pad.normal for pad in feeling]),
        (palm.xpos - body.xpos) @ body.xmat.reshape(3, 3),
        vessel=shape.is_vessel,
        wrapped=len(feeling) < len(pads),
    )
    to_palm = palm.xmat.reshape(3, 3).T
    turn = to_palm @ body.xmat.reshape(3, 3)
    contacts = Contacts(
        np.array([pad.position_m for pad in pads]) @ turn.T + to_palm @ (body.xpos - palm.xpos),
        np.array([pad.normal for pad in pads]) @ turn.T,
        scenario.felt_object().friction,
        centre=to_palm @ (body.xipos - palm.xpos),
    )
    joints = sim.data.qpos[: len(robot.joints)]
    links = [pad.link for pad in pads]
    hand = hand_limits(robot, joints, contacts, links, coupling=scenario.hand.coupling)
    max_normal_n = min(scenario.object.crush_force_n, scenario.grip.max_force_n)
    # The contacts of one pad share its limit as they share its force now.
    same_pad = np.array([[one.digit == other.digit for one in pads] for other in pads])
    normal_n = np.array([np.dot(pad.force_n, pad.normal) for pad in pads])
    limits = ForceLimits(max_normal_n=max_normal_n * normal_n / (same_pad @ normal_n), hand=hand)
    down = -to_palm[:, 2]
    largest = largest_load(contacts, down, limits)
    gentlest = gentlest_forces(contacts, full_load_n(scenario) * down, limits)
    named = {f"contact {index}": f"{pad.digit} force" for index, pad in enumerate(pads)}
    return Candidate(
        kind=kind,
        digits=list(dict.fromkeys(pad.digit for pad in feeling)),
        force_closure=quality.force_closure,
        epsilon=quality.epsilon,
        volume=quality.volume,
        worst_wrench=quality.worst_wrench.round(5).tolist(),
        grip_n=round(sum(float(np.dot(pad.force_n, pad.normal)) for pad in feeling), 3),
        slip_load_n=round(slip_load_n(sim.model, sim.data, scenario), 3),
        largest_load_n=round(largest.load, 3) if np.isfinite(largest.load) else None,
        limited_by=list(dict.fromkeys(named.get(limit, limit) for limit in largest.limited_by)),
        gentlest_peak_n=round((same_pad @ gentlest.normal_n).max(), 3)
        if gentlest.feasible
        else None,
        hold_score=round(hold.score, 4),
        hold_shift_m=hold.shift_m.round(6).tolist(),
        hold_turn_deg=hold.turn_deg.round(3).tolist(),
        contacts=pads,
        grasp=reachable.grasp,
        settings=reachable.settings,
        qpos=sim.data.qpos.round(5).tolist(),
    )


def pad_contacts(sim: Simulator, shape: Shape) -> list[PadContact]:
    """In the order of the pads, and then those of the other links."""
    model, hand = sim.model, sim.robot.hand
    contacts = hand_contacts(model, sim.data)
    body = sim.data.body(BODY)
    axes = body.xmat.reshape(3, 3)
    geoms = np.array([geom for geom, _ in contacts.geoms], dtype=int)
    pressing = np.einsum("ci,ci->c", contacts.forces_n, contacts.normals) > _TOUCH_N
    # MuJoCo puts a contact half way into the dent.
    points = (
        contacts.points - contacts.normals * contacts.depths_m[:, None] / 2 - body.xpos
    ) @ axes
    off_m = np.linalg.norm(_surface(shape).nearest(points) - points, axis=1)
    pads = zip(hand.pad_names, scene.pad_geoms(model, hand), strict=True)
    names = {int(geom): name for name, own in pads for geom in own}
    for geom in geoms.tolist():
        names.setdefault(geom, model.body(model.geom_bodyid[geom]).name)
    return [
        PadContact(
            digit=name,
            link=model.body(model.geom_bodyid[geom]).name,
            position_m=points[index].round(6).tolist(),
            normal=(contacts.normals[index] @ axes).round(6).tolist(),
            force_n=(contacts.forces_n[index] @ axes).round(4).tolist(),
            off_surface_m=round(float(off_m[index]), 5),
        )
        for geom, name in names.items()
        for index in np.flatnonzero(pressing & (geoms == geom))
    ]


@lru_cache(maxsize=1)
def _surface(shape: Shape) -> Surface:
    return Surface(shape.surface)


def wrench_space(scenario: Scenario, pads: Sequence[PadContact]) -> WrenchSpace:
    """Of point contacts, as the simulator's are, about the empty object's centre."""
    shape = scenario.object.geometry()
    centre = shape.moments[0]
    places = [pad.position_m for pad in pads]
    normals = [pad.normal for pad in pads]
    contacts = Contacts(places, normals, scenario.felt_object().friction, centre=centre)
    return WrenchSpace(contacts, float(np.linalg.norm(shape.hull.vertices - centre, axis=1).max()))


def ranked(scenario: Scenario, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates with their scores, best first.

    score = penalty * sum_k WEIGHTS[k] * measure_k / (the best candidate's measure_k), where
    penalty = min(1.2 * aim / grip, 1)^2, and the aim is its `grip.first_grip_n`, raised as far as
    every candidate passed its own.
    """
    enough_n = 2 * full_load_n(scenario)
    measures = np.array(
        [
            (
                candidate.hold_score**4,
                min(
                    candidate.slip_load_n / (candidate.grip_n * scenario.felt_object().friction),
                    1.5,
                ),
                candidate.epsilon,
                candidate.volume ** (1 / 6),
                enough_n
                if candidate.largest_load_n is None
                else min(candidate.largest_load_n, enough_n),
            )
            for candidate in candidates
        ]
    )
    scores = measures / np.maximum(measures.max(axis=0), 1e-12) @ list(WEIGHTS.values())
    grips_n = np.array([candidate.grip_n for candidate in candidates])
    usual_n = scenario.grip.first_grip_n
    overshoots = grips_n / [one.settings.get("grip.first_grip_n", usual_n) for one in candidates]
    scores *= np.minimum(_MAX_GRIP_OVERSHOOT * max(overshoots.min(), 1) / overshoots, 1) ** 2
    return [
        candidates[index].model_copy(update={"score": round(float(scores[index]), 4)})
        for index in np.argsort(-scores, kind="stable")
    ]
