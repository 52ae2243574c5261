"""Trains a picking policy in `PickEnv`, by fitted Q-iteration on all the experience so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.handling.picking.env import PickEnv
from slip_control.handling.picking.learned import PickPolicyFile, network_inputs
from slip_control.handling.picking.tooling import tooling_of
from slip_control.handling.picking.world import DivergedError
from slip_control.handling.scenes import CellScenario
from slip_control.network import Network, outputs
from slip_control.network_fitting import NetworkTrainer, ensemble
from slip_control.trials.scenario import parse_overrides
from slip_control.trials.workers import local_pool

DISCOUNT = 0.3
"""A pick matters mostly for itself, and a little for the choices that it leaves."""
EXPLORATION = (1.0, 0.5, 0.3, 0.2)
"""For each round, the share of choices that are made at random."""
LEAST_ATTEMPTS = 10
TRAINING_PARTS = ("generated:1000000-1000199",)
_FIRST_SEED = 2**32
"""Far from the seeds that people give to `pick`."""
_NETWORKS, _UNITS, _DECAY, _BATCH = 6, 12, 3.0, 128
_ITERATIONS, _STEPS = 3, 600


class Transition(NamedTuple):
    """One attempt, with features as a network reads them.

    Attributes:
        chosen: Of the candidate that was tried, shape (features,).
        following: Of those that were offered next, shape (candidates, features); none at the end.
    """

    chosen: np.ndarray
    reward: float
    picked: bool
    following: np.ndarray


@dataclass(frozen=True)
class Episodes:
    """The arguments of the environment, which a worker makes for itself."""

    parts: tuple[str, ...] = TRAINING_PARTS
    count: tuple[int, int] = (6, 10)
    overrides: tuple[str, ...] = ()

    def env(self) -> PickEnv:
        return _env(self)

    def play(self, seed: int, network: Network | None, exploration: float) -> list[Transition]:
        """Empty one container, greedily but for that share of the choices."""
        env, rng, transitions = self.env(), np.random.default_rng([seed, 23]), []
        env.reset(seed=seed)
        offered, over = network_inputs(env.offer.table(), env.features), False
        while not over:
            action = rng.integers(len(offered))
            if network is not None and rng.random() >= exploration:
                action = outputs(network.packed(), offered).argmax()
            try:
                _, reward, ended, cut, info = env.step(action)
            except DivergedError:
                break
            table = env.offer.table().reshape(-1, len(env.features))
            following, over = network_inputs(table, env.features), ended or cut
            picked = info["attempt"].outcome == "picked"
            transitions.append(Transition(offered[action], reward, picked, following))
            offered = following
        return transitions


@lru_cache(maxsize=1)
def _env(episodes: Episodes) -> PickEnv:
    """One for all of a worker's episodes, since it keeps each part's grasps."""
    settings = parse_overrides(episodes.overrides, CellScenario)
    return PickEnv(episodes.parts, episodes.count, settings)


def train_policy(
    episodes: Episodes,
    scenes: int,
    seed: int = 0,
    workers: int | None = None,
    progress: Callable[[int, float, list[bool]], None] = lambda *_: None,
) -> PickPolicyFile:
    """Play the scenes in rounds, and fit the network again after each.

    Args:
        progress: Gets the count of scenes played, their round's exploration, and whether each
            attempt in the last one picked its part.
    """
    env = episodes.env()
    seeds = _FIRST_SEED * (1 + seed) + np.arange(scenes)
    experience: list[Transition] = []
    network, played = None, 0
    with local_pool(workers) as pool:
        rounds = np.array_split(seeds, len(EXPLORATION))
        for exploration, batch in zip(EXPLORATION, rounds, strict=True):
            for steps in pool.map(
                episodes.play, batch.tolist(), repeat(network), repeat(exploration)
            ):
                experience += steps
                played += 1
                progress(played, exploration, [step.picked for step in steps])
            if len(experience) >= LEAST_ATTEMPTS:
                network = fit_values(experience, seed)
    if network is None:
        cause = f"gave {len(experience)} attempts, but training needs {LEAST_ATTEMPTS}"
        raise InputError("--scenes", None, cause)
    parts = ", ".join(Path(text).name for text in episodes.parts)
    return PickPolicyFile(
        source=(
            f"Fitted Q-iteration on {len(experience)} simulated attempts in {scenes} scenes of "
            f"{parts}, with the hand {env.scenario.robot.load().hand.name} and the seed {seed}"
        ),
        kind=tooling_of(env.scenario).source.kind,
        features=env.features,
        network=network,
    )


def fit_values(experience: Sequence[Transition], seed: int = 0) -> Network:
    """The mean of six networks, each fitted to Q(s, a) = r + 0.3 × max Q(s', a')."""
    inputs = np.array([step.chosen for step in experience])
    rewards = np.array([step.reward for step in experience])
    used, batch = np.ones(inputs.shape[1], bool), min(_BATCH, len(inputs))
    epochs = max(_STEPS * batch // len(inputs), 1)
    trainers = [
        NetworkTrainer(
            _UNITS, used, _DECAY, seed * _NETWORKS + n, batch_size=batch, patience=epochs
        )
        for n in range(_NETWORKS)
    ]
    future = np.zeros(len(rewards))
    for iteration in range(_ITERATIONS):
        targets, rate = rewards + DISCOUNT * future, 0.01 / 3**iteration
        networks = [trainer.fit(inputs, targets, rate, epochs) for trainer in trainers]
        network = ensemble(networks, [np.full((1, 1), 1 / _NETWORKS)] * _NETWORKS)
        packed = network.packed()
        future = np.array(
            [
                outputs(packed, step.following).max() if len(step.following) else 0.0
                for step in experience
            ]
        )
    return network
