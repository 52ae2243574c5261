"""The settings of our own grippers, and the tuning that follows from them."""

from collections.abc import Mapping
from typing import Any

from slip_control.errors import InputError
from slip_control.robot.adhesion_design import SETTINGS, with_adhesion_settings
from slip_control.robot.hand_spec import Design, HandSpec, Skin

MATERIALS = {
    "silicone": Skin(),
    "rubber": Skin(stiffness_n_m=5000, friction_share=0.9),
    "foam": Skin(stiffness_n_m=1000, friction_share=1.1),
    "plastic": Skin(stiffness_n_m=10000, friction_share=0.5),
}
_STIFFNESS_MARGIN = 1.13


def designed(hand: HandSpec, changes: Mapping[str, Any]) -> HandSpec:
    """The hand as its `design`, with those changes, describes it. A second call changes nothing."""
    hand = with_adhesion_settings(hand, {k: v for k, v in changes.items() if k in SETTINGS})
    changes = {name: value for name, value in changes.items() if name not in SETTINGS}
    if hand.design is None:
        for name in changes:
            cause = f"is a setting of parallel_jaw and three_finger; {hand.name} has no `design`"
            raise InputError(f"robot.{name}", None, cause)
        return hand
    design = Design.model_validate(dict(hand.design) | dict(changes))
    tuned_for_m = float(hand.model.arguments.get("stroke_m", Design().stroke_m))
    arguments = hand.model.arguments | design.model_dump(exclude={"pad_material"})
    model = hand.model.model_copy(update={"arguments": arguments})
    hand = hand.model_copy(update={"design": design, "model": model})
    hand = _with_longer_stroke(hand, design.stroke_m - tuned_for_m)
    return _with_skin(hand, MATERIALS[design.pad_material])


def _with_longer_stroke(hand: HandSpec, added_m: float) -> HandSpec:
    """Each actuator's position is its pad's distance from the middle."""
    if not added_m:
        return hand
    actuators = tuple(
        one.model_copy(update={"open": round(one.open + added_m, 9)})
        for one in (one.in_si() for one in hand.actuators)
    )
    posture = {joint: round(at + added_m, 9) for joint, at in hand.grasp.posture.items()}
    narrowest_m, widest_m = hand.grasp.width_m
    widest_m = round(widest_m + 2 * added_m, 9)
    width_m = (min(narrowest_m, widest_m / 2), widest_m)
    grasp = hand.grasp.model_copy(update={"posture": posture, "width_m": width_m})
    return hand.model_copy(update={"actuators": actuators, "grasp": grasp})


def _with_skin(hand: HandSpec, skin: Skin) -> HandSpec:
    """A pad is a spring in series with its servo, so their compliances add."""
    if skin == hand.skin:
        return hand
    added_m_n = 1 / skin.stiffness_n_m - 1 / hand.skin.stiffness_n_m
    sharing = {pad.actuator: len(hand.sides[pad.side]) for pad in hand.pads}
    actuators = []
    for one in (one.in_si() for one in hand.actuators):
        compliance = 1 / one.stiffness + added_m_n / sharing[one.name] / _STIFFNESS_MARGIN
        if compliance <= 0:
            cause = f"{one.name} is stiffer than the pads of `skin` allow"
            raise InputError(hand.name, "actuators", cause)
        actuators.append(one.model_copy(update={"stiffness": 1 / compliance}))
    gap_m_n = added_m_n * 2 * sum(1 / len(side) for side in hand.sides.values()) / len(hand.sides)
    boundary_m_n = max(hand.softness.soft_above_m_n + _STIFFNESS_MARGIN * gap_m_n, 1e-5)
    softness = hand.softness.model_copy(update={"soft_above_m_n": boundary_m_n})
    return hand.model_copy(
        update={"skin": skin, "actuators": tuple(actuators), "softness": softness}
    )
