"""How long `slip-control run` takes, with its start-up, recording and report, over its stepping.

python benchmarks/run_speed.py [--runs 5] [--against CHECKOUT]

Both times are by the clock, on one core, so a steady load cancels out of their ratio.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]


def run(checkout):
    """The command's time by the clock, its stepping, its CPU time, and its memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "slip_control", "run", "--out", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        began_s = time.perf_counter()
        with subprocess.Popen(command, cwd=checkout, env=environment, **quiet) as process:
            _, status, used = os.wait4(process.pid, 0)
        whole_s = time.perf_counter() - began_s
        if status:
            sys.exit(f"`slip-control run` fails in {checkout}; run it there to see why")
        stepping_s = json.loads(Path(folder, "result.json").read_text())["wall_s"]
    return whole_s, stepping_s, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def show(name, runs):
    whole_s, stepping_s, cpu_s, megabytes = map(statistics.median, zip(*runs, strict=True))
    ratios = sorted(one[0] / one[1] for one in runs)
    print(
        f"{name}, median of {len(runs)}: {statistics.median(ratios):.2f} times its stepping "
        f"({ratios[0]:.2f} to {ratios[-1]:.2f}); {whole_s:.1f} s against {stepping_s:.1f} s; "
        f"{cpu_s:.1f} s of CPU time; {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--against", type=Path, help="Another checkout, to run in turn with this.")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    checkouts = {"This checkout": HERE}
    if options.against:
        checkouts[str(options.against)] = options.against.resolve()
    # The first round may compile, and is left out.
    rounds = [list(map(run, checkouts.values())) for _ in range(options.runs + 1)][1:]
    for name, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        show(name, runs)
