"""What the whole loop takes for a frame, beside a bare pass or beside another checkout.

    python benchmarks/loop_speed.py
    python benchmarks/loop_speed.py --against ../release

This file uses only names that version 0.1.0 has, so that it runs against any checkout.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

BUDGET_US = 200
LARGEST_RATIO = 1.1
PASSES = 7
THIS_CHECKOUT = Path(__file__).resolve().parents[1]


def microseconds(step, samples):
    taken = []
    for sample in samples:
        began = time.perf_counter_ns()
        step(*sample)
        taken.append((time.perf_counter_ns() - began) / 1e3)
    return taken


def time_loop(samples):
    """One pass of a new loop over `(frame, hand)` pairs; microseconds for each."""
    import slip_control as sc

    grasp_at = next(at for at, (_, hand) in enumerate(samples) if hand.phase.name == "CLOSING")
    inputs = [(frame, hand.joints) for frame, hand in samples]
    loop = sc.make_loop()
    taken = microseconds(loop.step, inputs[:grasp_at])
    loop.grasp()
    taken += microseconds(loop.step, inputs[grasp_at:])
    if loop.step(*inputs[-1]).hand.phase.name != "HOLDING":
        sys.exit("the loop did not take hold, so this would not time a grip")
    return taken


def beside_baseline(passes):
    import numpy as np

    import slip_control as sc
    from slip_control.experiments.scenario import load_scenario
    from slip_control.experiments.trial import Trial

    samples, loops, sensing, bare = [], [], [], []
    trial = Trial(load_scenario(), 0)
    trial.run([lambda _, step, output: samples.append((step.frame, output.hand))])
    for _ in range(passes):
        loops.append(time_loop(samples))
        sensing.append(microseconds(sc.make_loop().perception.update, samples))
        bare.append(
            microseconds(lambda frame, _: (frame.electrodes.std(), frame.pac.std()), samples)
        )
    mean_us = float(np.median(np.mean(loops, axis=1)))
    print(f"{len(samples)} frames, {passes} passes")
    print(f"the loop: {mean_us:.0f} µs a frame; 99 % within {np.percentile(loops, 99):.0f} µs")
    print(f"its perception alone: {np.median(np.mean(sensing, axis=1)):.0f} µs")
    print(f"its slowest frame, at its quickest pass: {np.min(loops, axis=0).max() / 1e3:.1f} ms")
    print(
        f"baseline, two NumPy deviations of each frame: {np.median(np.mean(bare, axis=1)):.0f} µs"
    )
    return mean_us < BUDGET_US


def time_recording(path):
    """One round: a pass to warm up, and then a timed one."""
    import slip_control as sc

    samples = list(sc.read_recording(path))
    time_loop(samples)
    print(json.dumps(time_loop(samples)))


def python_in(checkout, *arguments):
    """The standard output of a Python that imports `slip_control` from that checkout."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout


def beside_checkout(other, rounds):
    """The other checkout records the frames, since only the newer is sure to read the older's."""
    import numpy as np

    checkouts, taken = (other, THIS_CHECKOUT), ([], [])
    with tempfile.TemporaryDirectory() as folder:
        python_in(other, "-m", "slip_control", "run", "--out", folder)
        timing = Path(__file__).resolve(), "--recording", Path(folder, "recording.mcap")
        for index in range(rounds):
            for side in (0, 1) if index % 2 else (1, 0):
                taken[side].append(json.loads(python_in(checkouts[side], *timing)))
    # Each frame's median over the rounds leaves out the moments when the host was busy.
    mean_us = np.median(taken, axis=1).mean(axis=1)
    print(f"{len(taken[0][0])} frames, {rounds} rounds")
    for checkout, mean, by_round in zip(checkouts, mean_us, np.mean(taken, axis=2), strict=True):
        spread = f"its rounds took {by_round.min():.0f} to {by_round.max():.0f} µs"
        print(f"{checkout}: {mean:.0f} µs a frame; {spread}")
    ratio = mean_us[1] / mean_us[0]
    print(f"this checkout takes {ratio:.2f} times as long; the limit is {LARGEST_RATIO}")
    return ratio <= LARGEST_RATIO


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="an older checkout")
    parser.add_argument("--passes", type=int, default=PASSES, help="of each checkout")
    parser.add_argument("--recording", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.passes < 1:
        parser.error("--passes must be 1 or more")
    if options.recording:
        time_recording(options.recording)
    elif options.against is None:
        sys.exit(not beside_baseline(options.passes))
    elif (options.against / "slip_control" / "__init__.py").exists():
        sys.exit(not beside_checkout(options.against.resolve(), options.passes))
    else:
        parser.error(f"--against: {options.against} holds no slip_control package")


if __name__ == "__main__":
    main()
