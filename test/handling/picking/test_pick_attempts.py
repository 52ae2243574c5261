"""Attempts in the simulated cell."""

import numpy as np
import pytest

from slip_control.handling.picking import Cell, empty_scene, load_policy
from slip_control.handling.picking.reward import reward_of
from slip_control.handling.scenes import load_cell_scenario, load_parts

EXACT = "pick.pose_error_m=0", "pick.pose_error_deg=0"


def cell_of(texts, places, *settings):
    scenario = load_cell_scenario([*EXACT, *settings])
    poses = np.array([[*place, 1, 0, 0, 0] for place in places], float)
    return Cell(scenario, load_parts(texts, scenario), poses=poses)


def best(cell, part=0):
    own = (one for one in cell.offer().candidates if one.part == part)
    return max(own, key=lambda one: one.features["quality"])


@pytest.mark.parametrize(
    ("grip", "fragile", "heavy"),
    [
        ((), "picked", "picked"),
        (("grip.enabled=false", "grip.first_grip_n=4"), "picked", "dropped"),
        (("grip.enabled=false", "grip.first_grip_n=14"), "crushed", "picked"),
    ],
)
def test_only_the_reflex_keeps_both_a_fragile_and_a_heavy_part(grip, fragile, heavy):
    for mass_kg, crush_n, outcome in ((0.04, 4.5, fragile), (0.45, 40, heavy)):
        part = f"box:50,40,50mm={mass_kg}"
        cell = cell_of([part], [(0, 0, 0.025)], f"object.crush_force_n={crush_n}", *grip)
        attempt = cell.attempt(best(cell))
        assert attempt.outcome == outcome
        assert cell.remaining == ([0] if outcome == "dropped" else [])
        if outcome == "picked":
            assert attempt.quality > 0.6
            assert attempt.peak_force_n > mass_kg * 9.81 / 2 / 0.8
            assert -0.1 < reward_of(attempt) <= 0
        else:
            assert (attempt.quality, reward_of(attempt)) == (0, -1)
            assert attempt.cause


def test_a_pick_from_under_another_part_shows_in_the_change_of_the_scene():
    texts, places = ["box:140,80,20mm=0.1", "box:40,40,30mm"], [(0, 0, 0.01), (0.045, 0, 0.035)]
    cell = cell_of(texts, places, "robot.hand=suction")
    from_the_top = cell.attempt(best(cell, 1))
    assert (from_the_top.outcome, from_the_top.spilled, cell.remaining) == ("picked", (), [0])
    assert from_the_top.moved_m < 0.001

    cell = cell_of(texts, places, "robot.hand=suction")
    from_under = cell.attempt(best(cell, 0))
    assert from_under.spilled == (1,) or from_under.moved_m > 0.015
    assert reward_of(from_under) < reward_of(from_the_top)


def test_a_part_that_is_dropped_is_given_up_with_the_cause():
    weak = "robot.hand=suction", "grip.enabled=false", "object.friction=0.1", "pick.peak_m_s2=10"
    scenario = load_cell_scenario([*weak, "scene.layout=regular", "pick.attempts_per_part=1"])
    result = empty_scene(scenario, load_parts(["box:80,80,30mm=2.5"], scenario), "ranked")
    counts = result.counts()
    assert (counts["attempts"], counts["picked"], counts["lost"], counts["left"]) == (1, 0, 1, 1)
    assert "given up (attempt 1: dropped, as it came off by" in result.cause


@pytest.mark.parametrize(
    "settings",
    [
        ("robot.hand=magnetic", "object.material=steel", "robot.arm=floating"),
        ("robot.hand=electroadhesive",),
        ("robot.hand=three_finger", "robot.sensor=uskin"),
    ],
)
def test_other_grippers_pick_a_plain_box(settings):
    cell = cell_of(["box:70,50,40mm"], [(0, 0, 0.02)], *settings)
    offer = cell.offer()
    choice = load_policy("ranked").choose(offer, np.random.default_rng(0))
    assert cell.attempt(offer.candidates[choice]).outcome == "picked"


def test_a_vendors_gripper_holds_with_its_pads_and_not_with_the_links_behind_them(real_data):
    vendor = "robot.hand=robotiq_2f85", f"robot.model_path={real_data / 'robots'}"
    cell = cell_of(["box:60,50,30mm=0.15"], [(0, 0, 0.015)], *vendor)
    attempt = cell.attempt(best(cell))
    assert attempt.outcome == "picked"
    assert attempt.peak_force_n < 15
