"""A whole trial's step rate against bare `mj_step`, on the same scene in the same contact states.

python benchmarks/trial_speed.py [SCENARIO] [--trials 5] [--set KEY=VALUE ...]

Each trial runs twice. The first run notes what goes into MuJoCo at every tick. The second is timed,
taking turns with a replay of those inputs through nothing but `mj_step`, which must end in the very
same state. Scoring counts as part of the trial, and building it does not. Exit status 1 means that
the trial steps at less than 0.65 of the bare rate.
"""

import argparse
import os
import statistics
import sys
from itertools import chain
from time import process_time as cpu_s
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import mujoco
import numpy as np

from slip_control.sim.simulator import Simulator
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

FIRST_SEED = 1000
BLOCK_FRAMES = 100
WANTED = 0.65
MODEL_INPUTS = (
    *("pair_friction", "pair_solreffriction"),
    *("body_mass", "body_subtreemass", "body_ipos", "body_iquat", "body_inertia"),
)


def inputs_of(sim):
    return [sim.data.ctrl, sim.data.xfrc_applied, *(getattr(sim.model, n) for n in MODEL_INPUTS)]


class Replays:
    """Runs a trial, noting its inputs; then repeats the simulator alone and `mj_step` alone."""

    def __init__(self, scenario, seed):
        trial, self._ticks, self._frames = Trial(scenario, seed), [], []
        sim, real_step = trial.sim, mujoco.mj_step
        watched, real_command = inputs_of(sim), sim.command

        def noting_step(model, data, steps):
            self._ticks[-1].append(([array.copy() for array in watched], steps))
            real_step(model, data, steps)

        def noting_command(targets):
            self._frames.append((targets.copy(), sim.pour.running))
            self._ticks.append([])
            real_command(targets)

        sim.command = noting_command
        with patch.object(mujoco, "mj_step", noting_step):
            trial.run()
        self._alone, self.bare = Simulator(scenario, seed), Simulator(scenario, seed)
        self._clock_s = statistics.median(-cpu_s() + cpu_s() for _ in range(1000))
        self.seen = self._done = 0
        self.spent_s = self.simulator_s = self.bare_s = 0.0

    def __call__(self, *_):
        """As a trial's observer, keep pace with it, so that all three meet the same machine."""
        self.seen += 1
        if self.seen - self._done == BLOCK_FRAMES or self.seen == len(self._frames):
            began_s, block = cpu_s(), slice(self._done, self.seen)
            for targets, pouring in self._frames[block]:
                if pouring:
                    self._alone.start_pour()
                self._alone.command(targets)
                self._alone.step()
            self.simulator_s += cpu_s() - began_s
            self._step_bare(chain.from_iterable(self._ticks[block]))
            self._done = self.seen
            self.spent_s += cpu_s() - began_s

    def _step_bare(self, ticks):
        model, data, targets = self.bare.model, self.bare.data, inputs_of(self.bare)
        for arrays, steps in ticks:
            for target, array in zip(targets, arrays, strict=True):
                target[:] = array
            began_s = cpu_s()
            mujoco.mj_step(model, data, steps)
            self.bare_s += cpu_s() - began_s - self._clock_s


def measure(scenario, seed):
    """Milliseconds to set up, and microseconds a frame: whole, simulator alone, and bare."""
    replays = Replays(scenario, seed)
    began_s = cpu_s()
    trial = Trial(scenario, seed)
    ready_s = cpu_s()
    trial.run([replays])
    spans_s = (cpu_s() - ready_s - replays.spent_s, replays.simulator_s, replays.bare_s)
    if not np.array_equal(replays.bare.data.qpos, trial.sim.data.qpos):
        sys.exit("the replay left the trial's path, so it is no baseline")
    return 1e3 * (ready_s - began_s), *(1e6 * span_s / replays.seen for span_s in spans_s)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="rigid_cup")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    chosen = load_scenario(options.scenario, overrides=options.set)
    period_ms = 1e3 * chosen.rig().sensor.period_s
    rows = np.array([measure(chosen, FIRST_SEED + index) for index in range(options.trials)])
    setup_ms, whole, simulator, bare = np.median(rows, axis=0)
    share = np.median(rows[:, 3] / rows[:, 1])
    print(
        f"{chosen.name}, CPU time for a {period_ms:g} ms frame, median of {options.trials} trials:"
    )
    print(f"  bare mj_step                       {bare:5.0f} µs")
    print(f"  sensors, servos, contacts and pour {simulator - bare:5.0f} µs")
    print(f"  loop, task and scoring             {whole - simulator:5.0f} µs")
    print(
        f"  whole trial                        {whole:5.0f} µs, after {setup_ms:.0f} ms of set-up"
    )
    print(f"The trial steps at {share:.2f} of the bare rate; {WANTED} is wanted.")
    sys.exit(int(share < WANTED))
