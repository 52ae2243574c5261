"""How fast a whole trial runs on one core, and the most memory that it takes.

python benchmarks/speed.py [--trials 5]
"""

import argparse
import os
import resource
import statistics
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"


def trials(count):
    """Building the scene, stepping it and scoring it all count; importing does not."""
    from slip_control.trials.scenario import load_scenario
    from slip_control.trials.trial import run_trial

    by_cpu, by_wall = [], []
    for seed in range(count):
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        simulated_s = run_trial(load_scenario(), seed).simulated_s
        by_cpu.append(simulated_s / (time.process_time() - cpu_s))
        by_wall.append(simulated_s / (time.perf_counter() - wall_s))
    print(
        f"A trial of {simulated_s:.1f} s, median of {count}: {statistics.median(by_cpu):.1f} times "
        f"real time by CPU time, {statistics.median(by_wall):.1f} by the clock; "
        f"{_megabytes(resource.RUSAGE_SELF)} at most"
    )


def _megabytes(who):
    return f"{resource.getrusage(who).ru_maxrss * 1024 / 1e6:.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    trials(options.trials)
