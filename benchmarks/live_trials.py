"""`slip-control live` on several seeds, each replayed by `detect`.

python benchmarks/live_trials.py [--trials 10] [--first-seed 6000]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from slip_control.experiments.outputs import RECORDING
from slip_control.experiments.replay import detect
from slip_control.experiments.scenario import load_scenario
from slip_control.ros.live import run_live

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=6000)
    options = parser.parse_args()
    results, replayed = [], 0
    for seed in range(options.first_seed, options.first_seed + options.trials):
        with tempfile.TemporaryDirectory() as folder:
            result = run_live(load_scenario(), seed, Path(folder), lambda *_: None, lambda _: None)
            same = detect(Path(folder, RECORDING)).events == result.events
        results.append(result)
        replayed += same
        print(f"seed {seed}: held {result.held}, same events {same}, {result.warnings}", flush=True)
    moved_mm = 1e3 * np.array([result.displacement_m for result in results])
    print(f"held {sum(result.held for result in results)} of {len(results)}")
    print(f"the replay gave the same events in {replayed}")
    print(f"displacement: median {np.median(moved_mm):.1f} mm, worst {moved_mm.max():.1f} mm")
