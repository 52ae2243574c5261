"""An environment's step rate against bare `mj_step`, on the same scene in the same contact states.

python benchmarks/env_speed.py [ID] [--episodes 5] [--set KEY=VALUE]...

Each episode runs twice. The first run notes the actions, and what goes into MuJoCo at every tick.
The second is timed through `gymnasium.make`'s wrappers, taking turns with a replay of those inputs
through nothing but `mj_step`, which must end in the very same state. Exit status 1 means that the
environment's steps run at under 0.65 of that rate.
"""

import argparse
import os
import statistics
import sys
from copy import copy
from itertools import chain
from time import process_time as cpu_s
from types import SimpleNamespace
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium
import mujoco
import numpy as np
from trial_speed import BLOCK_FRAMES, FIRST_SEED, inputs_of

from slip_control.learning.envs import ENV_IDS
from slip_control.trials.scenario import parse_overrides

WANTED = 0.65


def act(observation, names):
    """A grip that follows the load, so that the contacts are those of a real episode."""
    seen = dict(zip(names, observation.tolist(), strict=True))
    action = 2 * (seen["friction_used"] - 0.62) + 0.6 * seen["slipping"]
    return np.array([min(max(action, -1), 1)], np.float32)


def note_episode(env, seed):
    """A copy of the scene at the reset, each step's action and ticks, and the last joints."""
    observation, _ = env.reset(seed=seed)
    sim, real_step = env.unwrapped.trial.sim, mujoco.mj_step
    bare = SimpleNamespace(model=copy(sim.model), data=copy(sim.data))
    watched, actions, ticks = inputs_of(sim), [], []

    def noting_step(model, data, steps):
        ticks[-1].append(([array.copy() for array in watched], steps))
        real_step(model, data, steps)

    with patch.object(mujoco, "mj_step", noting_step):
        over = False
        while not over:
            actions.append(act(observation, env.unwrapped.observation_names))
            ticks.append([])
            observation, _, terminated, truncated, _ = env.step(actions[-1])
            over = terminated or truncated
    return bare, actions, ticks


def measure(env, seed):
    """Microseconds a step, in the environment and bare; milliseconds for a cached reset."""
    bare, actions, ticks = note_episode(env, seed)
    targets = inputs_of(bare)
    clock_s = statistics.median(-cpu_s() + cpu_s() for _ in range(1000))
    began_s = cpu_s()
    env.reset(seed=seed)
    reset_s = cpu_s() - began_s
    env_s = bare_s = 0.0
    for first in range(0, len(actions), BLOCK_FRAMES):
        began_s = cpu_s()
        for action in actions[first : first + BLOCK_FRAMES]:
            env.step(action)
        env_s += cpu_s() - began_s
        for arrays, steps in chain.from_iterable(ticks[first : first + BLOCK_FRAMES]):
            for target, array in zip(targets, arrays, strict=True):
                target[:] = array
            began_s = cpu_s()
            mujoco.mj_step(bare.model, bare.data, steps)
            bare_s += cpu_s() - began_s - clock_s
    if not np.array_equal(bare.data.qpos, env.unwrapped.trial.sim.data.qpos):
        sys.exit("the replay left the episode's path, so it is no baseline")
    shares = bare_s / env_s, bare_s / (env_s + reset_s)
    return 1e6 * env_s / len(actions), 1e6 * bare_s / len(actions), 1e3 * reset_s, *shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default=ENV_IDS["pour"])
    parser.add_argument("--episodes", type=int, default=5)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    env = gymnasium.make(options.id, first_seed=FIRST_SEED, settings=parse_overrides(options.set))
    rows = [measure(env, seed) for seed in range(options.episodes)]
    step_us, bare_us, reset_ms, share, with_resets = np.median(rows, axis=0)
    print(f"{options.id}, CPU time, median of {options.episodes} episodes:")
    print(f"  bare mj_step, for one step {bare_us:6.0f} µs")
    print(f"  a step, scoring included   {step_us:6.0f} µs")
    print(f"  a reset from the cache     {reset_ms:6.0f} ms")
    print(f"It steps at {share:.2f} of the bare rate ({with_resets:.2f} with its resets).")
    sys.exit(int(share < WANTED))
