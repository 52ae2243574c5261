"""The simulated figures that `slip-control verify` does not give: each shipped container, a driver
that sends only two Pac samples a frame, and correlation alone with each shipped template.

python benchmarks/main_job.py [--trials 20] [--first-seed 40000] [--only holding|correlation]
"""

import argparse
from dataclasses import replace

from slip_control.trials.measure_table import MEASURES, values_of
from slip_control.trials.scenario import load_scenario
from slip_control.trials.statistics import statistic_of
from slip_control.trials.trial import Trial, run_trial
from slip_control.trials.workers import local_pool

CONTAINERS = {"rigid_cup": "rigid", "bottle": "rigid", "soft_cup": "soft", "paper_cup": "soft"}
FIGURES = {
    "Worst OD": ("displacement", "worst"),
    "Worst OR": ("rotation", "worst"),
    "Worst MGF": ("peak_force", "worst"),
    "Median TOC": ("correction_time", "median"),
    "Worst TOC": ("correction_time", "worst"),
    "Median grip ratio": ("grip_ratio", "median"),
    "Median weight error": ("weight_error", "median"),
}
IN_TIME_S = {"control": 0.2, "thesis": 2.0}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def figure(results, quantity, statistic):
    value = statistic_of(statistic, values_of(quantity, results))
    return "" if value is None else MEASURES[quantity].text(value)


def run_with_sparse_pac(scenario, seed):
    """As from a driver that sends only `pac0` and `pac1`."""
    return Trial(scenario, seed, corrupt=lambda frame: replace(frame, pac=frame.pac[:, -2:])).run()


def holding(pool, seeds):
    """The figures after the counts are of the trials that were held."""
    heading("Scenario", "Held", "Crushed", "Class right", "At the cap", *FIGURES)
    cases = [(name, "", run_trial) for name in CONTAINERS]
    cases += [(cup, ", two Pac samples", run_with_sparse_pac) for cup in ("rigid_cup", "paper_cup")]
    for name, remark, run in cases:
        results = list(pool.map(run, [load_scenario(name)] * len(seeds), seeds))
        held = [result for result in results if result.held]
        row(
            f"`{name}`{remark}",
            f"{len(held)} / {len(results)}",
            sum(result.crushed for result in results),
            sum(result.container == CONTAINERS[name] for result in results),
            sum(result.force_cap_reached for result in results),
            *(figure(held, *how) for how in FIGURES.values()),
        )


def correlation(pool, seeds):
    """Correction is off: `rigid_cup` falls, and `no_slip` is left undisturbed."""
    heading("Template", "In time", "Median delay", "Longest delay", "Trials with a false alarm")
    for template, in_time_s in IN_TIME_S.items():
        alone = {"detector.name": "correlation", "detector.model": template, "grip.enabled": False}
        slipping, still = (
            list(
                pool.map(run_trial, [load_scenario(name).with_settings(alone)] * len(seeds), seeds)
            )
            for name in ("rigid_cup", "no_slip")
        )
        delays_s = values_of("detection_delay", slipping)
        row(
            f"`{template}`",
            f"{sum(delay_s <= in_time_s for delay_s in delays_s)} / {len(delays_s)}",
            *(figure(slipping, "detection_delay", how) for how in ("median", "worst")),
            f"{sum(result.false_alarms > 0 for result in slipping + still)} / {2 * len(seeds)}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=40000)
    parser.add_argument("--only", choices=("holding", "correlation"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    with local_pool(options.workers) as workers:
        for part in (holding, correlation):
            if options.only in (None, part.__name__):
                part(workers, range(options.first_seed, options.first_seed + options.trials))
                print()
