"""Trains a linear grip policy by the cross-entropy method, and compares it with ours.

python docs/examples/learning/train_policy.py FOLDER [--steps 300000] [--trials 20]
slip-control run --set grip.rule=FOLDER/trained.json
"""

import argparse
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import gymnasium
import numpy as np

import slip_control as sc
import slip_control.learning.envs
from slip_control.studies.comparison.contenders import FIRM, grips
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.statistics import proportion_interval, quantile_interval

SIGNALS = {  # What the policy sees, each with its typical value and its spread.
    "friction_used": (0.7, 0.2),
    "load_rate": (0.0, 0.4),
    "pending_force": (0.0, 0.1),
    "slipping": (0.0, 0.5),
    "slip_warning": (0.0, 1.0),
    "recent_alarm": (0.0, 1.0),
}
TYPICAL, SPREAD = np.transpose(list(SIGNALS.values()))
POPULATION, ELITE, EPISODES = 16, 4, 4
FIRST_TEST_SEED = 40000


@cache
def environment():
    """One for each process. The fastest pour of the envelope keeps the episodes short."""
    settings = {"pour.rate_kg_s": 0.1}
    return gymnasium.make(
        "slip_control/Pour-v0", envelope=True, starts=64, settings=settings, observation=[*SIGNALS]
    )


def linear(parameters):
    """The weights and the bias that act on an observation."""
    weights = parameters[1:] / SPREAD
    return weights, parameters[0] - weights @ TYPICAL


def play(population, seed):
    """Each candidate's return and count of steps, all on the same object with the same noise."""
    env, scores = environment(), np.zeros((len(population), 2))
    for score, (weights, bias) in zip(scores, map(linear, population), strict=True):
        observation, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            action = np.clip([observation @ weights + bias], -1, 1)
            observation, reward, terminated, truncated, _ = env.step(action)
            score += reward, 1
    return scores


def train(pool, most_steps):
    """Draw candidates from a Gaussian, and move it towards the best of them."""
    rng, steps = np.random.default_rng(0), 0
    mean, sd = np.zeros(1 + len(SIGNALS)), np.full(1 + len(SIGNALS), 0.25)
    while steps < most_steps:
        population = rng.normal(mean, sd, (POPULATION, len(mean)))
        seeds = rng.integers(3000, size=EPISODES).tolist()
        returns, lengths = np.transpose(pool.map(partial(play, population), seeds, chunksize=1))
        steps += int(lengths.sum())
        elite = population[np.argsort(returns.mean(axis=1))[-ELITE:]]
        sd = 0.7 * sd + 0.3 * np.sqrt(((elite - mean) ** 2).mean(axis=0))
        mean = 0.3 * mean + 0.7 * elite.mean(axis=0)
        print(f"{steps:7} steps: median return {np.median(returns):6.2f}", flush=True)
    return mean


def save(path, parameters):
    weights, bias = linear(parameters)
    direct, nothing = weights[:, None].tolist(), [[]] * len(weights)
    network = sc.Network(hidden=nothing, hidden_bias=[], output=[], direct=direct, bias=[bias])
    environment().unwrapped.save_policy(path, network, source="train_policy.py")


def trial(settings, seed):
    return sc.run_trial("rigid_cup", draw_envelope(seed) | settings, seed=seed)


def compare(pool, contenders, trials):
    """Whole trials over the whole envelope, on seeds that training has not seen."""
    seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + trials)
    print("\nWith 95 % intervals. The other figures are medians over the trials that held.")
    for name, settings in contenders.items():
        results = pool.map(partial(trial, settings), seeds, chunksize=1)
        held = [result for result in results if result.held and not result.crushed]
        _, low, high = proportion_interval(len(held), trials)
        print(f"{name}: held {len(held)} of {trials} ({low:.0%} to {high:.0%})")
        for label, values in {
            "displacement, mm": [1e3 * result.displacement_m for result in held],
            "grip ratio": [result.grip_ratio for result in held if result.grip_ratio],
            "peak force, N": [result.peak_force_n for result in held],
        }.items():
            if values:
                median, low, high = quantile_interval(values, 0.5)
                print(f"    {label} {median:.2f} ({low:.2f} to {high:.2f}), n = {len(values)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the policy files")
    parser.add_argument("--steps", type=int, default=300_000, help="to train for")
    parser.add_argument("--trials", type=int, default=20, help="for each policy, to compare them")
    options = parser.parse_args()
    untrained, trained = options.folder / "untrained.json", options.folder / "trained.json"
    save(untrained, np.zeros(1 + len(SIGNALS)))
    with get_context("spawn").Pool(2) as pool:
        save(trained, train(pool, options.steps))
        contenders = {
            "untrained": {"grip.rule": untrained},
            "trained": {"grip.rule": trained},
            "anticipate": {"grip.rule": "anticipate"},
            "fixed grip of 16 N": grips()[FIRM],
        }
        compare(pool, contenders, options.trials)
