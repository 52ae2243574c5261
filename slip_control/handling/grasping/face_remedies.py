"""What to try when a gripper without fingers cannot take an object."""

import math
from collections import Counter

import numpy as np

from slip_control.handling.grasping.access import BLOCKED, OUT_OF_REACH
from slip_control.handling.grasping.loads import full_load_n, pours
from slip_control.handling.grasping.surface_grasps import surface_grasps
from slip_control.robot.adhesion_spec import Magnet, Suction
from slip_control.robot.settings import RobotSettings
from slip_control.sim.adhesion.face import adhesion_of
from slip_control.sim.adhesion.strength import cannot_take, full_force_n
from slip_control.sim.pour import GRAVITY
from slip_control.trials.scenario import Scenario

UNDERNEATH = "faces the stand"
TOO_WEAK = "would not bear the load"
_FINGERS = "choose a hand with fingers"
_OTHER_SIDE = "stand it another way with object.mesh_up"
_SMALLER_CUPS_M = (0.02, 0.015, 0.01, 0.006)
_SPARE, _ENOUGH = 1.5, 0.8
_MOST_M, _MOST_N = 0.2, 2000


def for_no_place(scenario: Scenario) -> str:
    """For an object on which `surface_grasps` finds nothing."""
    adhesion = adhesion_of(scenario.robot.load())
    if cannot_take(adhesion, scenario.object):
        if isinstance(adhesion, Magnet):
            return "if it is steel, add --set object.material=steel, or else try robot.hand=suction"
        pad = RobotSettings(hand="electroadhesive").load()
        bears = full_force_n(adhesion_of(pad), scenario.object) > _SPARE * full_load_n(scenario)
        return f"try robot.hand=electroadhesive, or {_FINGERS}" if bears else _FINGERS
    if (force_n := _most_force_n(scenario)) > 0:
        return for_weakness(scenario, force_n / full_load_n(scenario))
    for diameter_m in (one for one in _SMALLER_CUPS_M if one < adhesion.diameter_m):
        smaller = scenario.with_settings({"robot.face_diameter_m": diameter_m})
        if _most_force_n(smaller) > _SPARE * scenario.object.mass_kg * GRAVITY:
            return f"a smaller face fits it: add --set robot.face_diameter_m={diameter_m:g}"
    return f"no smaller face bears it either, so {_FINGERS}"


def for_weakness(scenario: Scenario, margin: float) -> str:
    """For the best margin that any place has."""
    adhesion = adhesion_of(scenario.robot.load())
    times = _SPARE / min(margin, 1.0)
    other = "pour less with pour.total_kg" if pours(scenario) else _FINGERS
    if isinstance(adhesion, Magnet):
        force_n = math.ceil(times * adhesion.force_n / 10) * 10
        stronger = f"a stronger magnet (--set robot.magnet_force_n={force_n})"
        return f"try {stronger}, or {other}" if force_n <= _MOST_N else other
    diameter_m = math.ceil(200 * adhesion.diameter_m * math.sqrt(times)) / 200
    if diameter_m <= _MOST_M:
        larger = scenario.with_settings({"robot.face_diameter_m": diameter_m})
        if _most_force_n(larger) > _ENOUGH * times * _most_force_n(scenario):
            return f"try a larger face (--set robot.face_diameter_m={diameter_m:g}), or {other}"
    stronger = "robot.vacuum_pa" if isinstance(adhesion, Suction) else "robot.voltage_v"
    return f"a larger face does not fit it, so raise {stronger}, or {other}"


def for_no_grasp(scenario: Scenario, rejected: Counter[str], margin: float) -> str:
    """The causes with their counts, and a remedy."""
    causes = ", ".join(f"{cause} ({count})" for cause, count in rejected.most_common())
    in_the_way = rejected[OUT_OF_REACH] + rejected[BLOCKED]
    untested = in_the_way + rejected[UNDERNEATH] + rejected[TOO_WEAK]
    if rejected[TOO_WEAK] or any("hold test" in cause for cause in rejected):
        fix = for_weakness(scenario, margin)
    elif rejected.total() > untested:
        fix = "try more --candidates, or a smaller face with robot.face_diameter_m"
    elif rejected[OUT_OF_REACH] > 0.9 * in_the_way:
        fix = "move the stand with lab.stand_x_m and lab.stand_y_m"
    elif scenario.lab.funnel and in_the_way:
        fix = "to take it from above, add --set task.name=carry"
    else:
        fix = _OTHER_SIDE if scenario.object.mesh else _FINGERS
    return f"no place that the face fits will do: {causes}; {fix}"


def _most_force_n(scenario: Scenario) -> float:
    weightless = scenario.object.model_copy(update={"mass_kg": 0.0})
    found = surface_grasps(weightless, scenario.robot.load().hand, 40, np.random.default_rng(0))
    return float(found.force_n.max(initial=0.0))
