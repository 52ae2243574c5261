"""A sample of `verify`'s campaigns through `slip-control live`, each replayed by `detect`.

python benchmarks/live_trials.py [--trials 20] [--first-seed 60000]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from slip_control.ros.live import run_live
from slip_control.studies.requirements.campaigns import campaign_scenario
from slip_control.studies.requirements.scoring import score
from slip_control.trials.outputs import RECORDING
from slip_control.trials.replay import detect

TURNS = ("corrected", "slipping", "no_slip", "corrected", "fragile")
LAST_TURNS = ("corrected", "slipping", "pours", "slipping", "pours")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=60000)
    options = parser.parse_args()
    results, replayed = defaultdict(list), 0
    for index in range(options.trials):
        name, seed = (TURNS * 3 + LAST_TURNS)[index % 20], options.first_seed + index
        with tempfile.TemporaryDirectory() as folder:
            scenario = campaign_scenario(name, seed)
            result = run_live(scenario, seed, Path(folder), lambda *_: None, lambda _: None)
            same = detect(Path(folder, RECORDING)).events == result.events
        results[name].append(result)
        replayed += same
        figures = {key: round(value, 4) for key, value in score({name: [result]}).items()}
        print(f"{name} {seed}: same events {same}, {figures}, {result.warnings}", flush=True)
    print(", ".join(f"{len(trials)} {name}" for name, trials in results.items()))
    print(f"the replay gave the same events in {replayed}")
    for key, value in score(results).items():
        print(f"{key}: {value:.4g}")
