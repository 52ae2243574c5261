"""What the whole loop takes for a frame, beside a bare pass over the same frames.

python benchmarks/loop_speed.py
"""

import os
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

BUDGET_US = 200
PASSES = 7


def microseconds(step, samples):
    taken = []
    for sample in samples:
        began = time.perf_counter_ns()
        step(*sample)
        taken.append((time.perf_counter_ns() - began) / 1e3)
    return taken


def main():
    import numpy as np

    from slip_control.grip.loop import GripLoop
    from slip_control.robot.hand_state import Phase
    from slip_control.trials.scenario import load_scenario
    from slip_control.trials.trial import Trial

    scenario, samples = load_scenario(), []
    Trial(scenario, 0).run([lambda _, step, output: samples.append((step.frame, output.hand))])
    grasp_at = next(at for at, (_, hand) in enumerate(samples) if hand.phase is Phase.CLOSING)
    inputs = [(frame, hand.joints) for frame, hand in samples]
    loops, bare = [], []
    for _ in range(PASSES):
        loop = GripLoop(scenario.detector, scenario.grip, scenario.pour.rate_kg_s)
        taken = microseconds(loop.step, inputs[:grasp_at])
        loop.grasp()
        loops.append(taken + microseconds(loop.step, inputs[grasp_at:]))
        if loop.controller.phase is not Phase.HOLDING:
            sys.exit("the loop did not take hold, so this would not time a grip")
        bare.append(
            microseconds(lambda frame, _: (frame.electrodes.std(), frame.pac.std()), inputs)
        )
    mean_us = float(np.median(np.mean(loops, axis=1)))
    print(f"{len(inputs)} frames, {PASSES} passes")
    print(f"the loop: {mean_us:.0f} µs a frame; 99 % within {np.percentile(loops, 99):.0f} µs")
    print(f"its slowest frame, at its quickest pass: {np.min(loops, axis=0).max() / 1e3:.1f} ms")
    print(
        f"baseline, two NumPy deviations of each frame: {np.median(np.mean(bare, axis=1)):.0f} µs"
    )
    sys.exit(mean_us >= BUDGET_US)


if __name__ == "__main__":
    main()
