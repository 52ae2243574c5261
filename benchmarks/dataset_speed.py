"""The CPU time of a data set's trials beside that of the same trials run bare, taking turns.

python benchmarks/dataset_speed.py [--trials 4] [--sensor NAME]
"""

import argparse
import os
from time import process_time as cpu_s

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from slip_control.studies.datasets.plan import plan_dataset
from slip_control.studies.datasets.simulate import simulate as with_arrays
from slip_control.studies.sweeps.simulate import simulate as bare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4)
    parser.add_argument("--sensor", default="biotac_sp")
    options = parser.parse_args()
    plan = plan_dataset(None, {"robot.sensor": options.sensor}, {}, {}, seed=1000)
    bare(plan.settings(plan.values(0)), 0, None)  # Loads the compiled code.
    spent_s = {bare: 0.0, with_arrays: 0.0}
    size = frames = 0
    for trial in range(options.trials):
        for function in spent_s:
            began_s = cpu_s()
            result = function(plan.settings(plan.values(trial)), plan.seed_of(trial), None)
            spent_s[function] += cpu_s() - began_s
        size += result["bytes"]
        frames += result["balance"]["frames"]
    bare_s, ours_s = (total_s / options.trials for total_s in spent_s.values())
    print(f"{options.trials} trials with {options.sensor}, {frames} frames")
    print(f"bare {bare_s:.2f} s a trial; with arrays {ours_s:.2f} s, {ours_s / bare_s:.2f} times")
    print(f"{size / options.trials / 1e6:.2f} MB a trial")


if __name__ == "__main__":
    main()
