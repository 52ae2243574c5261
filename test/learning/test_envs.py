"""A lift costs a second, so the tests share a few, and keep their episodes short."""

import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest

pytest.importorskip("gymnasium", reason="needs the gym extra")

import gymnasium
from gymnasium.utils.env_checker import check_env

import slip_control as sc
from slip_control.grip.policies.observation import SIGNALS
from slip_control.learning.envs import ENV_IDS, GripEnv, GripReward
from slip_control.network import outputs
from slip_control.sim import truth
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.trial import Trial
from support import policies
from support.seeds import SEED

pytestmark = pytest.mark.seeded

JAW = {"hand": "parallel_jaw", "arm": "floating", "sensor": "force_torque"}
TASK = """
format: slip_control.task
version: 1
steps:
  - grasp
  - lift
  - move_table: {up_m: [-0.02, -0.01]}
  - add_load: {mass_kg: [0.02, 0.04], fall_m: 0.01}
  - pour
"""
SHORT_POUR = {"pour.rate_kg_s": 0.1, "pour.total_kg": 0.04}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    path = tmp_path_factory.mktemp("tasks") / "brief.yaml"
    path.write_text(TASK)
    return path


@pytest.fixture(scope="module")
def soft():
    """A paper cup into which more is poured than its first grip can hold."""
    settings = {"pour.rate_kg_s": 0.6, "pour.total_kg": 0.6}
    chosen = {"starts": 1, "first_seed": SEED, "frames_per_action": 5, "settings": settings}
    chosen |= {"render_mode": "rgb_array", "render_size": (161, 160), "cameras": ("hand", "side")}
    return gymnasium.make(ENV_IDS["pour"], scenario="paper_cup", **JAW, **chosen).unwrapped


def play(env, act, most_steps=10_000, **reset):
    """Each step's observation, reward, terminated, truncated and info."""
    observation, _ = env.reset(**reset)
    steps = []
    while len(steps) < most_steps and not (steps and any(steps[-1][2:4])):
        steps.append(env.step(act(observation)))
        observation = steps[-1][0]
    return steps


def assert_same_as_a_trial(env, act, rule, changes):
    """After another episode from the same start, so that all of the state had to be restored."""
    play(env, lambda _: np.full(env.action_space.shape, 0.4), seed=SEED)
    steps = play(env, act, options={"trial": SEED})
    rows, commands = {}, set()

    def note(_, step, output):
        rows[step.truth[-1, truth.TIME]] = step.truth[-1]
        if "lifted" in trial.task.began_s:
            commands.add(tuple(output.target))

    trial = Trial(sc.load_scenario(env.scenario, changes | {"grip.rule": rule}), SEED)
    result = trial.run([note])
    assert len(commands) > 20, "the policy must have moved the hand"
    for *_, info in steps:
        np.testing.assert_array_equal(info["truth"], rows[info["truth"][truth.TIME]])
    apart = {"wall_s": True, "provenance": True, "settings": {"grip": {"rule"}}}
    assert info["result"].model_dump(exclude=apart) == result.model_dump(exclude=apart)
    return steps


def test_a_saved_policy_gives_a_trial_that_equals_its_episode(task, tmp_path):
    drawn = {"envelope": True, "settings": SHORT_POUR | {"object.friction": 1.0}}
    env = GripEnv(task=task, mismatch="field", starts=1, first_seed=SEED, **drawn)
    network = policies.random_network(len(env.observation_names))
    env.save_policy(tmp_path / "grip.json", network)
    packed = network.packed()
    changes = draw_envelope(SEED) | drawn["settings"]
    assert_same_as_a_trial(env, lambda seen: outputs(packed, seen), tmp_path / "grip.json", changes)


def test_so_does_a_function_of_every_signal_on_another_robot(task, monkeypatch):
    signals = [name for name in SIGNALS if name != "pad_vibration"]
    agent = {"observation": signals, "per_actuator": True, "frames_per_action": 3}
    rig = JAW | {"hand": "three_finger", "sensor": "uskin", "mismatch": "field"}
    env = GripEnv(task=task, settings=SHORT_POUR, starts=1, first_seed=SEED, **rig, **agent)
    weights = np.random.default_rng(0).normal(size=(len(env.observation_names), 3))

    def act(observation):
        return 0.15 + 0.1 * np.sin(observation @ weights)

    monkeypatch.setattr(policies, "Mine", sc.as_grip_policy(act, **agent), raising=False)
    steps = assert_same_as_a_trial(env, act, "support.policies:Mine", {})
    assert steps[0][4]["dt_s"] == pytest.approx(0.03)
    assert all(observation in env.observation_space for observation, *_ in steps)
    assert steps[-1][2:4] == (False, True)
    assert steps[-1][4]["is_success"]


def test_the_checker_has_no_complaint_and_each_task_has_an_environment(soft):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(soft, skip_render_check=True)
    assert {"pour", "carry", "tilt", "sudden_load", "tug", "handover", "place"} <= set(ENV_IDS)
    assert ENV_IDS["sudden_load"] == "slip_control/SuddenLoad-v0"
    for name, env_id in ENV_IDS.items():
        assert gymnasium.make(env_id, **JAW).unwrapped.scenario.task.name == name


def test_a_picture_follows_the_episode(soft, monkeypatch):
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    soft.reset(seed=SEED)
    held = soft.render()
    assert (held.shape, held.dtype) == ((160, 161, 3), np.uint8)
    play(soft, lambda _: [0.0], seed=SEED)
    assert (soft.render() != held).any(axis=2).mean() > 0.05


def test_a_seed_gives_one_episode_whatever_ran_before_and_another_seed_another(soft):
    def seen(env, seed):
        return np.array([step[0] for step in play(env, lambda _: [0.3], 3, seed=seed)])

    first = seen(soft, SEED)
    assert not np.array_equal(seen(soft, SEED + 1)[0], first[0])
    fresh = gymnasium.vector.SyncVectorEnv([lambda: pickle.loads(pickle.dumps(soft))])
    fresh.reset(seed=SEED)
    observations, *_, infos = fresh.step(np.array([[0.3]]))
    np.testing.assert_array_equal(observations[0], first[0])
    assert infos["truth"].shape == (1, len(soft.truth_names))


@pytest.mark.parametrize("action", [np.nan, -1e30, 1e30])
def test_a_hostile_agent_neither_opens_nor_crushes(soft, action):
    steps = play(soft, lambda _: [action], seed=SEED)
    infos = [step[4] for step in steps]
    before_the_pour = [info["grip_n"] for info in infos[:6]]
    assert min(before_the_pour) > 0.9 * before_the_pour[0]
    assert not infos[-1]["crushed"]
    assert infos[-1]["result"].peak_force_n < 3.5
    assert (infos[0]["status"] == "fault") == np.isnan(action)
    assert (max(before_the_pour) > 1.3 * 3.2) == (action > 0)
    if not action > 0:
        assert steps[-1][1] < -9
        assert steps[-1][2:4] == (True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        soft.step([0.0])


def test_an_action_of_the_wrong_size_is_refused_and_the_episode_goes_on(soft):
    soft.reset(seed=SEED)
    with pytest.raises(ValueError, match=r"shape \(1,\), not shape \(2,\)"):
        soft.step([0.0, 0.0])
    assert soft.step(0.0)[4]["status"] == "holding"


def test_the_reward_prefers_a_light_grip_and_may_be_replaced():
    info = {"dt_s": 0.01, "needed_n": 2.0, "slid_m": 0.0, "dropped": False, "crushed": False}
    light, firm = (GripReward()(info | {"grip_n": grip_n}) for grip_n in (2.5, 10.0))
    assert light > firm > 0
    assert GripReward()(info | {"grip_n": 1.0, "slid_m": 1e-4}) < 0
    assert GripEnv(**JAW, reward=len)._reward is len


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"observation": ["mass"]}, "observation: 'mass' is not known; choose from estimates"),
        ({"observation": "taxels"}, "needs taxels, which the sensor force_torque lacks"),
        ({"frames_per_action": 0}, "frames_per_action: must be greater"),
        ({"starts": 10**9}, "starts: .* the limit"),
        ({"first_seed": -1}, "first_seed: must be a whole number"),
        ({"settings": {"grip.enabled": False}}, "no action would move the hand"),
        ({"settings": {"object.frction": 1}}, "did you mean object.friction"),
        ({"task": "juggle"}, "task.name"),
        ({"render_mode": "rgb_array", "cameras": "above"}, "cameras: is 'above'; choose lab"),
        ({"render_mode": "rgb_array", "render_size": 480}, r"must be \(width, height\)"),
        ({"reward": 1}, "reward: must be a function"),
    ],
)
def test_bad_arguments_are_refused_before_any_lift(arguments, message):
    with pytest.raises(sc.InputError, match=message):
        GripEnv(**JAW | arguments)


def test_a_start_that_cannot_be_lifted_is_named():
    env = GripEnv(**JAW, starts=1, settings={"object.crush_force_n": 0.2})
    with pytest.raises(sc.InputError, match="with seed 0: the object was crushed"):
        env.reset()


def test_without_gymnasium_the_import_says_what_to_install():
    hidden = "import sys; sys.modules['gymnasium'] = None; import slip_control.learning.envs"
    ran = subprocess.run([sys.executable, "-c", hidden], capture_output=True, text=True)
    assert "needs gymnasium: " in ran.stderr
    assert "gym" in ran.stderr.rpartition("needs gymnasium: ")[2]
