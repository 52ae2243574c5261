"""The parallel jaw with force/torque pads: the figures of docs/robots.md."""

import argparse

import numpy as np

import slip_control as sc
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.workers import local_pool

JAW = {"robot.hand": "parallel_jaw", "robot.sensor": "force_torque"}
FIRST_SEED = 32000
CAMPAIGNS = {
    "ur10": ({}, 20),
    "floating": ({"robot.arm": "floating"}, 20),
    "uncorrected": ({"grip.enabled": False}, 20),
    "envelope": (None, 20),
    "30_hz": ({"robot.sensor_rate_hz": 30}, 3),
    "100_hz": ({}, 3),
    "1000_hz": ({"robot.sensor_rate_hz": 1000}, 3),
}


def trial(job):
    changes, seed = job
    settings = JAW | (draw_envelope(seed) if changes is None else changes)
    return sc.run_trial("rigid_cup", settings, seed=seed)


def median(values):
    known = [value for value in values if value is not None]
    return float(np.median(known)) if known else np.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaigns", nargs="*", default=list(CAMPAIGNS))
    with local_pool() as pool:
        for name in parser.parse_args().campaigns:
            changes, count = CAMPAIGNS[name]
            results = list(pool.map(trial, [(changes, FIRST_SEED + n) for n in range(count)]))
            held = [one for one in results if one.held]
            lost = {one.settings["object"]["friction"] for one in results if not one.held}
            delays_s = [one.detection_latency_s for one in results]
            errors = [one.estimated_added_mass_kg / one.added_mass_kg - 1 for one in held]
            print(
                f"{name}: held {len(held)} of {count}; of those held, median displacement "
                f"{1e3 * median(one.displacement_m for one in held):.1f} mm, grip ratio "
                f"{median(one.grip_ratio for one in held):.2f}, weight error "
                f"{100 * median(map(abs, errors)):.1f} %; trials with a false alarm "
                f"{sum(one.false_alarms > 0 for one in results)}; slips found within 0.2 s "
                f"{sum(delay is not None and delay <= 0.2 for delay in delays_s)} of "
                f"{sum(one.slip_onset_s is not None for one in results)}; dropped at friction "
                f"{sorted(lost)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
