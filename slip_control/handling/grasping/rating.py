"""One candidate's measures, from the contacts that it really makes, and the score that ranks it."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from slip_control.handling.grasping.access import ReachableGrasp
from slip_control.handling.grasping.hold_test import hold_test
from slip_control.handling.grasping.slip_load import hand_contacts, slip_load_n
from slip_control.mechanics.grasp import (
    Contacts,
    ForceLimits,
    WrenchSpace,
    gentlest_forces,
    largest_load,
    shadow_hand,
)
from slip_control.robot.lab import GraspSettings, Vector
from slip_control.robot.shadow.description import PAD_GEOMS, PALM_LINK
from slip_control.robot.shadow.joints import JOINTS
from slip_control.sim.container import BODY
from slip_control.sim.pour import GRAVITY
from slip_control.sim.simulator import Simulator
from slip_control.tactile.biotac.frame import FINGERS
from slip_control.trials.scenario import Scenario

WEIGHTS = {"hold test": 0.25, "slip load": 0.3, "epsilon": 0.2, "volume": 0.1, "largest load": 0.15}
_TOUCH_N = 0.02
_MAX_GRIP_OVERSHOOT = 1.2
"""A first grip firmer than this share of its aim rests on pads that under-read their force."""


class PadContact(BaseModel):
    """One pad's contact, in the object's frame. The normal points into the object."""

    digit: str
    position_m: Vector
    normal: Vector
    force_n: Vector


class TrialOutcome(BaseModel):
    """The outcome of one whole trial with the pour, as `run` does it."""

    seed: int
    margin: float
    friction: float
    held: bool
    crushed: bool
    added_mass_kg: float
    displacement_m: float | None
    rotation_deg: float | None
    peak_force_n: float


class Candidate(BaseModel):
    """A grasp that passed the hold test. Loads are whole weights; see docs/objects.md."""

    score: float = 0.0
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
    grasp: GraspSettings
    qpos: list[float]
    trials: list[TrialOutcome] = []


def rate(scenario: Scenario, reachable: ReachableGrasp, seed: int) -> Candidate | str:
    """Runs the hold test and measures the grasp as it ends; or says why it failed."""
    tested = hold_test(scenario, reachable, seed)
    if isinstance(tested, str):
        return tested
    hold, sim = tested
    pads = pad_contacts(sim)
    if len({pad.digit for pad in pads}) < 2:
        return "not held by the fingertips"
    quality = wrench_space(scenario, pads).quality()

    body = sim.data.body(BODY)
    palm = sim.data.body(PALM_LINK)
    to_palm = palm.xmat.reshape(3, 3).T
    turn = to_palm @ body.xmat.reshape(3, 3)
    contacts = Contacts(
        np.array([pad.position_m for pad in pads]) @ turn.T + to_palm @ (body.xpos - palm.xpos),
        np.array([pad.normal for pad in pads]) @ turn.T,
        scenario.object.friction,
        centre=to_palm @ (body.xipos - palm.xpos),
    )
    links = [f"rh_{pad.digit}biotac" for pad in pads]
    hand = shadow_hand(
        sim.data.qpos[: len(JOINTS)], contacts, links, coupling=scenario.hand.coupling
    )
    max_normal_n = min(scenario.object.crush_force_n, scenario.grip.max_force_n)
    limits = ForceLimits(max_normal_n=max_normal_n, hand=hand)
    down = -to_palm[:, 2]
    largest = largest_load(contacts, down, limits)
    gentlest = gentlest_forces(contacts, full_load_n(scenario) * down, limits)
    named = {f"contact {index}": f"{pad.digit} force" for index, pad in enumerate(pads)}
    return Candidate(
        digits=list(dict.fromkeys(pad.digit for pad in pads)),
        force_closure=quality.force_closure,
        epsilon=quality.epsilon,
        volume=quality.volume,
        worst_wrench=quality.worst_wrench.round(5).tolist(),
        grip_n=round(sum(float(np.dot(pad.force_n, pad.normal)) for pad in pads), 3),
        slip_load_n=round(slip_load_n(sim.model, sim.data, scenario), 3),
        largest_load_n=round(largest.load, 3) if np.isfinite(largest.load) else None,
        limited_by=[named.get(limit, limit) for limit in largest.limited_by],
        gentlest_peak_n=round(gentlest.normal_n.max(), 3) if gentlest.feasible else None,
        hold_score=round(hold.score, 4),
        hold_shift_m=hold.shift_m.round(6).tolist(),
        hold_turn_deg=hold.turn_deg.round(3).tolist(),
        contacts=pads,
        grasp=reachable.grasp,
        qpos=sim.data.qpos.round(5).tolist(),
    )


def pad_contacts(sim: Simulator) -> list[PadContact]:
    """In finger order."""
    contacts = hand_contacts(sim.model, sim.data)
    body = sim.data.body(BODY)
    axes = body.xmat.reshape(3, 3)
    return [
        PadContact(
            digit=finger,
            position_m=((point - body.xpos) @ axes).round(6).tolist(),
            normal=(normal @ axes).round(6).tolist(),
            force_n=(force @ axes).round(4).tolist(),
        )
        for finger, pad in zip(FINGERS, PAD_GEOMS, strict=True)
        for (geom, _), point, normal, _, force in zip(*contacts, strict=True)
        if geom == sim.model.geom(pad).id and force @ normal > _TOUCH_N
    ]


def wrench_space(scenario: Scenario, pads: Sequence[PadContact]) -> WrenchSpace:
    """Of point contacts, as the simulator's are, about the empty object's centre."""
    shape = scenario.object.geometry()
    centre = shape.moments[0]
    places = [pad.position_m for pad in pads]
    normals = [pad.normal for pad in pads]
    contacts = Contacts(places, normals, scenario.object.friction, centre=centre)
    return WrenchSpace(contacts, float(np.linalg.norm(shape.hull.vertices - centre, axis=1).max()))


def full_load_n(scenario: Scenario) -> float:
    """The weight at the end of the pour."""
    return (scenario.object.mass_kg + scenario.poured_kg()) * GRAVITY


def ranked(scenario: Scenario, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates with their scores, best first.

    score = penalty * sum_k WEIGHTS[k] * measure_k / (the best candidate's measure_k), where
    penalty = min(1.2 * aim / grip, 1)^2, and the aim is `grip.first_grip_n` or, if that is less,
    the lightest grip of any candidate.
    """
    enough_n = 2 * full_load_n(scenario)
    measures = np.array(
        [
            (
                candidate.hold_score**4,
                min(candidate.slip_load_n / (candidate.grip_n * scenario.object.friction), 1.5),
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
    aim_n = max(scenario.grip.first_grip_n, grips_n.min())
    scores *= np.minimum(_MAX_GRIP_OVERSHOOT * aim_n / grips_n, 1) ** 2
    return [
        candidates[index].model_copy(update={"score": round(float(scores[index]), 4)})
        for index in np.argsort(-scores, kind="stable")
    ]
