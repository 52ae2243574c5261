"""Learned policies in the loop, without a simulator. test_envs.py compares them with episodes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import slip_control as sc
from slip_control.detection.protocol import Evidence
from slip_control.estimation.load import Load
from slip_control.grip.policies.agent import NO_LIFT_S, SHORTEST_LIFT_S, AgentLink, AgentSettings
from slip_control.grip.policies.observation import BOUND, SIGNALS, value_names
from slip_control.grip.status import State
from slip_control.tactile.registry import set_up_sensor
from slip_control.trials.scenario import load_scenario
from support import policies
from support.springy import JawBench, percept

STORED = Path(__file__).parents[1] / "stored" / "policy_v1.json"
JAW = {"robot.hand": "parallel_jaw", "robot.sensor": "force_torque"}
HAND = sc.load_hand("shadow")


def state(time_s, load=None, evidence=None):
    touch = percept(time_s, np.ones(5)).touch
    limits = {"pending_travel": 0.0, "travel_to_limit": np.inf, "max_opening_speed": 0.1}
    return sc.GripState(
        *(touch, evidence or Evidence(), load or Load(), "rigid", sc.GripSettings(), np.zeros(5)),
        **{"correction_speed": 0.5, "stiffness": 70.0, "reflex_speed": 2.0} | limits,
    )


def link(**agent):
    return AgentLink(AgentSettings(**agent), sc.GripSettings(), HAND)


@pytest.mark.parametrize(
    ("moves_s", "first_s"), [((0, 0), NO_LIFT_S), ((0, 0.3), SHORTEST_LIFT_S), ((2, 4), 4)]
)
def test_the_agent_takes_over_when_the_arm_has_come_to_rest(moves_s, first_s):
    agent, times_s = link(frames_per_action=4), np.arange(500) / 100
    moving = (times_s >= moves_s[0]) & (times_s < moves_s[1])
    due = [
        agent.is_due(state(at, Load(steady=not on))) for at, on in zip(times_s, moving, strict=True)
    ]
    np.testing.assert_allclose(times_s[due], times_s[round(100 * first_s) :: 4])


@given(st.floats(), st.floats(), st.floats(), st.booleans())
def test_an_observation_is_bounded_whatever_the_estimates(load_n, grip_n, score, slipping):
    agent = link(observation=SIGNALS)
    now = state(1.0, Load(load_n=load_n, grip_n=grip_n), Evidence(slipping, score))
    agent.is_due(now)
    observation = agent.observe(now)
    assert observation.dtype == np.float32
    assert (np.abs(observation) <= BOUND).all()


def test_each_value_stands_under_its_name():
    """A stored policy depends on every one of these."""
    numbers = {"load_n": 2, "load_n_s": 1, "grip_n": 8, "quick_n": 3, "quick_n_s": 5}
    numbers |= {"weight_n": 1.5, "added_kg": 0.35, "friction": 0.5, "arm_factor": 1.9}
    evidence = Evidence(True, 1.7, np.arange(5) == 1, speed_m_s=0.04)
    now = state(1.0, Load(**numbers, measured=True, steady=False), evidence)
    now.pending_travel = 0.01
    now.touch.normal_n[2], now.touch.shear.shear_n[4, 2], now.touch.contact[0] = 6, -4, False
    signals = AgentSettings(observation=["closure", "pads", "estimates"]).observation
    agent = link(observation=signals)
    agent.is_due(now)
    now.touch.time_s, now.target = 1.5, np.full(5, 0.1)
    found = dict(zip(value_names(signals, set_up_sensor()), agent.observe(now), strict=True))
    expected = yaml.safe_load("""{
        grip: 1.6, load: 0.4, load_rate: 0.2, quick_load: 0.6, quick_load_rate: 0.1, weight: 0.3,
        added_mass: 0.7, load_measured: 1, sudden_load: 0, friction: 0.5, friction_known: 1,
        friction_used: 0.5, arm_at_rest: 0, arm_acceleration: 0.9, slipping: 1, slip_warning: 0,
        slip_score: 1.7, slip_speed: 0.8, soft: 0, pending_force: 0.14, force_to_limit: 2,
        easing_allowed: 1.4, recent_alarm: 0.368, pad_contact.ff: 0, pad_contact.mf: 1,
        pad_normal.rf: 1.2, pad_shear.th.z: -0.8, pad_slipping.mf: 1, closure.ff: 0.7}""")
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_an_action_is_a_share_of_what_the_hand_may_do():
    agent = link(per_actuator=True)
    for time_s in (0.0, NO_LIFT_S):
        agent.is_due(state(time_s))
    agent.take([1e9, 0.5, 0, -0.5, -7])
    gear = HAND.actuators[0].stiffness / np.array([one.stiffness for one in HAND.actuators])
    np.testing.assert_allclose(agent.update(state(4.0)), gear * [2, 0.25, 0, -0.05, -0.1])


@pytest.mark.parametrize("action", [np.nan, [np.inf], "1", None, [0, 0], -1e30, 1e30])
def test_a_hostile_function_neither_opens_nor_crushes(monkeypatch, action):
    monkeypatch.setattr(policies, "Mine", sc.as_grip_policy(lambda _: action), raising=False)
    monkeypatch.setattr("slip_control.grip.policies.agent.NO_LIFT_S", 0.3)
    settings = JAW | {"grip.rule": "support.policies:Mine", "grip.max_force_n": 4.0}
    bench = JawBench(sc.make_loop(settings=settings)).grasp()
    first_n, start = bench.force_n, len(bench.forces_n)
    output = bench.run(0.7)
    assert first_n - 0.05 <= min(bench.forces_n[start:]) <= max(bench.forces_n) <= 4.0
    assert (bench.force_n > first_n + 0.5) == (action == 1e30)
    assert (output.status.state is State.FAULT) == (action not in (-1e30, 1e30))


def test_a_scenario_finds_its_policy_beside_it_and_keeps_it_for_other_processes(tmp_path):
    shutil.copy(STORED, tmp_path / "My Grip.JSON")
    (tmp_path / "cup.yaml").write_text("grip: {rule: My Grip.JSON}")
    scenario = load_scenario(tmp_path / "cup.yaml")
    assert scenario.with_absolute_paths().files() == {"grip.rule": str(tmp_path / "My Grip.JSON")}
    sc.make_loop(scenario)


@pytest.mark.parametrize(
    ("settings", "edit", "message"),
    [
        (JAW, {}, "hand: the policy was trained with shadow, but this robot has parallel_jaw"),
        ({"robot.sensor": "uskin"}, {}, "sensor: .* biotac_sp, but this robot has uskin"),
        ({}, {"rate_hz": 50}, "rate_hz: the policy was trained with 50"),
        ({}, {"version": 2}, "version: is 2"),
        ({}, {"format": "slip_control.template"}, "another kind of file"),
        ({}, {"inputs": ["grip"]}, r"inputs and outputs number \(6, 1\), not \(1, 1\)"),
        ({}, {"agent": {"observation": ["grip"]}}, "inputs: are not the values"),
        ({}, {"agent": {"observation": ["os:system"]}}, "agent.observation: .* is not known"),
        ({"grip.rule": "missing.json"}, {}, "missing.json: cannot be read"),
    ],
)
def test_a_policy_file_that_does_not_fit_is_refused(tmp_path, settings, edit, message):
    path = tmp_path / "grip.json"
    path.write_text(json.dumps(json.loads(STORED.read_text()) | edit))
    with pytest.raises(sc.InputError, match=message):
        sc.make_loop(settings={"grip.rule": path} | settings)
