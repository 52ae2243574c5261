"""The simulated figures of docs/results.md: holding with correction, and detection without it.

python benchmarks/main_job.py [--trials 20] [--first-seed 0] [--only holding|detection]
"""

import argparse

import numpy as np

from slip_control.experiments.envelope import draw_envelope
from slip_control.experiments.scenario import load_scenario
from slip_control.experiments.trial import run_trial
from slip_control.experiments.workers import local_pool

CONTAINERS = {"rigid_cup": "rigid", "bottle": "rigid", "soft_cup": "soft", "paper_cup": "soft"}
DISTURBANCES = ("arm_motion", "tap", "squeeze")


def run_all(pool, name, seeds, changes=lambda seed: {}):
    scenarios = [load_scenario(name).with_settings(changes(seed)) for seed in seeds]
    return list(pool.map(run_trial, scenarios, seeds))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def holding(pool, seeds):
    row("Scenario", "Held", "Crushed", "Class right", "At the cap", "Worst OD, mm", "Worst OR, °",
        "Worst MGF, N", "Median TOC, ms", "Median grip ratio", "Median weight error, %")  # fmt: skip
    row(*["---"] * 11)
    cases = [(f"`{name}`", name, lambda seed: {}) for name in CONTAINERS]
    cases.append(("the envelope", "rigid_cup", draw_envelope))
    cases.append(("`paper_cup`, 800 g", "paper_cup", lambda seed: {"pour.total_kg": 0.8}))
    for title, name, changes in cases:
        results = run_all(pool, name, seeds, changes)
        held = [r for r in results if r.held]
        stops = [r.correction_time_s for r in held if r.correction_time_s is not None]
        errors = [abs(r.estimated_added_mass_kg / r.added_mass_kg - 1) for r in results]
        row(
            title,
            f"{len(held)} / {len(results)}",
            sum(r.crushed for r in results),
            sum(r.container == CONTAINERS[name] for r in results),
            sum(r.force_cap_reached for r in results),
            f"{1e3 * max(r.displacement_m for r in held):.1f}" if held else "",
            f"{max(r.rotation_deg for r in held):.1f}" if held else "",
            f"{max(r.peak_force_n for r in results):.1f}",
            f"{1e3 * np.median(stops):.0f}" if stops else "",
            f"{np.median([r.grip_ratio for r in results if r.grip_ratio]):.2f}",
            f"{100 * np.median(errors):.1f}",
        )


def detection(pool, seeds):
    row("Detector", "Slips detected in time", "Median delay, ms", "Slipping trials with a false alarm",
        "Undisturbed no-slip trials with one", "Disturbed ones with one")  # fmt: skip
    row(*["---"] * 6)
    for title, chosen, deadline_s in (
        ("`fused`", {}, 0.2),
        ("`vibration`", {"detector.name": "vibration"}, 0.2),
        ("`correlation`", {"detector.name": "correlation"}, 0.2),
        ("`correlation`, 75 + 75", {"detector.name": "correlation", "detector.model": "thesis"}, 2),
    ):
        off = chosen | {"grip.enabled": False}
        slipping = run_all(pool, "rigid_cup", seeds, lambda seed, off=off: off)
        quiet = run_all(pool, "no_slip", seeds, lambda seed, off=off: off)
        shaken = run_all(
            pool,
            "no_slip",
            seeds,
            lambda s, off=off: off | {"disturbance.kind": DISTURBANCES[s % 3]},
        )
        delays = [r.detection_latency_s for r in slipping if r.detection_latency_s is not None]
        row(
            title,
            f"{sum(delay <= deadline_s for delay in delays)} / {len(slipping)}",
            f"{1e3 * np.median(delays):.0f}" if delays else "",
            *(
                f"{sum(r.false_alarms > 0 for r in rs)} / {len(rs)}"
                for rs in (slipping, quiet, shaken)
            ),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=("holding", "detection"))
    options = parser.parse_args()
    with local_pool() as workers:
        for part in (holding, detection):
            if options.only in (None, part.__name__):
                part(workers, range(options.first_seed, options.first_seed + options.trials))
                print()
