"""One contract for every shipped hand with every three-axis sensor."""

import numpy as np
import pytest

from slip_control.grip.status import State
from slip_control.robot.hand_spec import load_hand
from slip_control.yaml_file import shipped_names
from support import trials
from support.seeds import SEED, unless_unlucky

pytestmark = [pytest.mark.seeded, pytest.mark.slow]

HANDS = [
    name
    for name in shipped_names("hands")
    if not name.startswith("shadow") and load_hand(name).pads
]
SENSORS = ("uskin", "papillarray", "force_torque")
POUR_KG = 0.3
"""The first grip holds 210 g more than the cup."""


@pytest.fixture
def robot(request, hand):
    settings = {"robot.hand": hand, "robot.sensor_rate_hz": 100}
    if "slip_control" not in load_hand(hand).model.file:
        settings["robot.model_path"] = str(request.getfixturevalue("real_data") / "robots")
    return settings | {"pour.rate_kg_s": 0.05, "pour.total_kg": POUR_KG}


def a_sensor_for(hand):
    return SENSORS[(HANDS.index(hand) + SEED) % len(SENSORS)]


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("hand", HANDS)
@unless_unlucky
def test_it_holds_the_filling_cup_and_weighs_it(robot, hand, sensor, seed):
    run = trials.run(changes=robot | {"robot.sensor": sensor}, seed=seed)
    result = run.result
    assert (result.hand, result.sensor) == (hand, sensor)
    assert (result.held, result.crushed, result.container) == (True, False, "rigid")
    assert result.displacement_m < 0.015
    within = 0.6 if sensor == "uskin" else 0.25  # Its cross-talk is only partly learned.
    assert result.estimated_added_mass_kg == pytest.approx(POUR_KG, rel=within)
    assert State.FAULT not in {output.status.state for output in run.outputs}
    assert np.isfinite(run.outputs[-1].target).all()


@pytest.mark.parametrize("hand", HANDS)
def test_it_drops_the_cup_without_correction(robot, hand):
    changes = {"robot.sensor": a_sensor_for(hand), "grip.enabled": False, "pour.rate_kg_s": 0.1}
    result = trials.run(changes=robot | changes | {"pour.total_kg": 0.5}).result
    assert not result.held
    assert result.added_mass_kg > 0.05


@pytest.mark.parametrize("hand", ["robotiq_2f85", "allegro"])
def test_it_does_not_crush_an_overfilled_cup_with_pads_that_read_low(robot, hand):
    changes = {
        "robot.sensor": a_sensor_for(hand),
        "mismatch.normal_gain": 0.6,
        "pour.total_kg": 0.6,
    }
    result = trials.run("paper_cup", robot | changes).result
    assert (result.container, result.crushed) == ("soft", False)
    assert result.peak_force_n > 2.2
