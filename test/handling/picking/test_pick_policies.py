"""The picking policies, and their training."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.handling.picking import Cell, Offer, load_policy
from slip_control.handling.scenes import load_cell_scenario, load_parts
from slip_control.network import outputs

STORED = Path(__file__).parents[2] / "stored"
RNG = np.random.default_rng(0)


def offer_of(kind="surface", **columns):
    rows = zip(*columns.values(), strict=True)
    candidates = [SimpleNamespace(features=dict(zip(columns, row, strict=True))) for row in rows]
    return Offer(kind, tuple(candidates), None, {})


class TooFar:
    def choose(self, offer, rng):
        return len(offer.candidates)


def test_the_plain_policies_choose_as_their_names_say():
    offer = offer_of(height_m=[0.02, 0.09, 0.05], quality=[0.3, 0.1, 0.8])
    assert load_policy("highest").choose(offer, RNG) == 1
    assert load_policy("ranked").choose(offer, RNG) == 2
    assert {load_policy("random").choose(offer, RNG) for _ in range(200)} == {0, 1, 2}


def test_a_wrong_policy_is_refused_with_the_cause():
    with pytest.raises(InputError, match="choose from random, highest, ranked, learned"):
        load_policy("hihgest")
    with pytest.raises(InputError, match="must return an index from 0 to 0, not 1"):
        load_policy(f"{__name__}:TooFar").choose(offer_of(quality=[1.0]), RNG)


def test_a_stored_policy_values_candidates_and_refuses_another_hand():
    policy = load_policy(str(STORED / "pick_policy_v1.json"))
    offer = offer_of(quality=[0.5, 0.9, 0.9], lever_m=[0.0, 0.01, 0.06])
    assert policy.values(offer) == pytest.approx([-0.5, -0.1, -0.6])
    assert policy.choose(offer, RNG) == 1
    with pytest.raises(InputError, match="trained on surface grasps"):
        policy.choose(offer_of("pinch", quality=[1.0], lever_m=[0.0]), RNG)
    with pytest.raises(InputError, match="lever_m is not a feature"):
        policy.choose(offer_of(quality=[1.0]), RNG)


@pytest.mark.parametrize("hand", ["parallel_jaw", "suction"])
def test_the_shipped_policy_takes_the_top_of_a_stack_near_its_middle(hand):
    scenario = load_cell_scenario([f"robot.hand={hand}"])
    parts = load_parts(["box:160,60,30mm=0.3", "box:50,120,30mm=0.3"], scenario)
    poses = np.array([[0, 0, 0.015, 1, 0, 0, 0], [0.05, 0, 0.045, 1, 0, 0, 0]], float)
    offer = Cell(scenario, parts, poses=poses).offer()
    assert {one.part for one in offer.candidates} == {0, 1}
    chosen = offer.candidates[load_policy("learned").choose(offer, RNG)]
    assert chosen.part == 1
    assert chosen.features["lever_m"] < 0.03


def test_fitting_values_a_choice_by_its_reward_and_by_what_it_leaves():
    pytest.importorskip("sklearn")
    pytest.importorskip("gymnasium")
    from slip_control.handling.picking.training import DISCOUNT, Transition, fit_values

    rng, bad, nothing = np.random.default_rng(0), np.array([[1.0, 0.0]]), np.empty((0, 2))
    experience = [
        Transition(np.array([fails, spoils], float), -fails, not fails, bad if spoils else nothing)
        for fails, spoils in rng.integers(2, size=(2000, 2))
    ]
    values = outputs(fit_values(experience).packed(), np.array([[0, 0], [1, 0], [0, 1.0]]))[:, 0]
    assert values == pytest.approx([0, -1, -DISCOUNT], abs=0.12)


def test_one_command_trains_a_policy_that_pick_can_use(cli, monkeypatch):
    pytest.importorskip("sklearn")
    pytest.importorskip("gymnasium")
    from slip_control.handling.picking import training

    monkeypatch.setattr(training, "local_pool", lambda _: ThreadPoolExecutor(1))
    monkeypatch.setattr(training, "LEAST_ATTEMPTS", 2)
    monkeypatch.setattr(training, "_STEPS", 5)
    words = "train-pick", "box:60,50,40mm", "--set", "robot.hand=suction", "--parts", 1
    status, out, _ = cli(*words, "--scenes", 3, "--out", "mine.json")
    assert (status, out.count("at random")) == (0, 3)
    stored = json.loads(Path("mine.json").read_text())
    offer = offer_of(**{name: [0.0, 0.01] for name in stored["features"]})
    assert np.isfinite(load_policy("mine.json").values(offer)).all()

    for path, cause in (("mine.json", "exists"), ("mine.txt", "must end in .json")):
        status, _, err = cli(*words, "--out", path)
        assert status == 2
        assert cause in err
