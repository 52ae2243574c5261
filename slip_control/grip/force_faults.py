"""Puts into words what `ForceFusion` has found to disagree."""

import math

import numpy as np

from slip_control.arrays import Floats, Floats2D
from slip_control.estimation.force_fusion import (
    DEFLECTION,
    EFFORT,
    PAD,
    PRESSURE,
    SOURCES,
    ForceFusion,
)
from slip_control.kernels import kernel
from slip_control.robot.hand_spec import HandSpec

_WHAT = {
    PAD: "the force felt by {pads}",
    PRESSURE: "the fluid pressure of {pads}",
    DEFLECTION: "the deflection of the servos of {pads}",
    EFFORT: "the joint effort of {pads}",
}
_REMEDY = {
    PAD: "check the sensor, or calibrate it",
    PRESSURE: "check the sensor and its fluid",
    DEFLECTION: "check the joint states, and servo_gain in the hand file",
    EFFORT: "check the efforts and their unit",
}
_USUAL_SDS = 2.6, 2.6, 4.0, 1.9
"""How many of its prior's standard deviations each source's gain may be from 1."""
_CALIBRATED_SD = 0.1
_ONE_SIDE, _ALL_PADS = (0.6, 2.0), (0.68, 1.8)
"""Uncalibrated pads differ one by one, and creep, but their mean gain is seldom outside these."""
_ONE_PAD = math.log(2.2)
"""How far a pad's gain may be from its neighbours'."""
_ALL = -1


def force_faults(fusion: ForceFusion, hand: HandSpec) -> dict[object, str]:
    """A sentence for each source that disagrees with the rest, by its side and kind."""
    by_side = np.zeros((len(fusion.sides), SOURCES))
    by_pad, by_kind = np.zeros(len(fusion.pads)), np.zeros(DEFLECTION)
    faults: dict[object, str] = {}
    if not _find(fusion, by_side, by_pad, by_kind):
        return faults
    for side, indices in enumerate(hand.sides.values()):
        pads = ", ".join(hand.pads[index].name for index in indices)
        for kind, ratio in enumerate(by_side[side].tolist()):
            if ratio:
                left_out = bool(fusion.sources["wrong_by"][side, kind])
                faults[side, kind] = _sentence(kind, pads, ratio, left_out)
    for pad, ratio in zip(hand.pad_names, by_pad.tolist(), strict=True):
        if ratio:
            faults[pad, PAD] = _sentence(PAD, pad, ratio, False)
    for kind, ratio in enumerate(by_kind.tolist()):
        if ratio:
            faults[_ALL, kind] = _sentence(kind, ", ".join(hand.pad_names), ratio, False)
    return faults


@kernel
def _find(fusion: ForceFusion, by_side: Floats2D, by_pad: Floats, by_kind: Floats) -> bool:
    """Note the ratio of each gain that is at fault, and say whether there is any.

    Args:
        by_side, by_pad, by_kind: Zeros: for each side's sources, for each pad's own estimate, and
            for each tactile source on all the pads together.
    """
    sources = fusion.sources
    pads = fusion.pads
    found = False
    for kind in range(SOURCES):
        named = False
        for side in range(len(sources)):
            source = sources[side, kind]
            if source["evidence"] < 0.9:
                continue
            gain = source["gain"]
            odd = abs(math.log(gain)) > max(_USUAL_SDS[kind] * source["prior_sd"], 0.3)
            if kind < DEFLECTION and source["prior_sd"] > _CALIBRATED_SD:
                odd &= not _ONE_SIDE[0] < gain < _ONE_SIDE[1]
            if source["wrong_by"] or odd:
                by_side[side, kind] = source["wrong_by"] or gain
                found = named = True
        if kind >= DEFLECTION or named or len(pads) <= 2:
            continue
        logs, learned = 0.0, True
        for pad in range(len(pads)):
            source = sources[pads[pad]["side"], kind]
            logs += math.log(source["gain"])
            learned &= source["evidence"] >= 0.9
        gain = math.exp(logs / len(pads))
        if learned and not _ALL_PADS[0] < gain < _ALL_PADS[1]:
            by_kind[kind] = gain
            found = True
    for pad in range(len(pads)):
        if abs(math.log(pads[pad]["relative"])) > _ONE_PAD:
            by_pad[pad] = pads[pad]["relative"]
            found = True
    return found


def _sentence(kind: int, pads: str, ratio: float, left_out: bool) -> str:
    done = "has changed to" if left_out else "is"
    outcome = "left out" if left_out else "corrected"
    return (
        f"force check: {_WHAT[kind].format(pads=pads)} {done} {ratio:.1f} times what the other "
        f"sources show, and is {outcome}; {_REMEDY[kind]}"
    )
