"""The optimised force split against equal closing, on the same trials over the envelope.

python benchmarks/force_split.py [--trials 40] [--first-seed 50000]
"""

import argparse

import numpy as np
from scipy import stats

from slip_control.studies.requirements.campaigns import campaign_scenario
from slip_control.trials.trial import run_trial
from slip_control.trials.workers import local_pool

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=50000)
    options = parser.parse_args()
    seeds, results = range(options.first_seed, options.first_seed + options.trials), {}
    with local_pool() as pool:
        for split in ("equal", "optimised"):
            cases = [campaign_scenario("corrected", seed, {"grip.split": split}) for seed in seeds]
            results[split] = list(pool.map(run_trial, cases, seeds))
    for field in ("held", "rotation_deg", "peak_force_n", "displacement_m", "grip_ratio"):
        equal, best = (np.array([getattr(r, field) for r in rs], float) for rs in results.values())
        low, high = stats.ttest_rel(best, equal).confidence_interval()
        print(
            f"{field}: mean {equal.mean():.4g} equal, {best.mean():.4g} optimised; the difference "
            f"lies in {low:.3g} to {high:.3g} (95 %); lower in {(best < equal).sum()} trials"
        )
