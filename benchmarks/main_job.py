"""The simulated figures of docs/results.md: holding with correction, and detection without it.

python benchmarks/main_job.py [--trials 20] [--first-seed 5000] [--only holding|detection]

Seeds 0, 1 and 1000 to 2999 were used for tuning, and those from 1,000,000 for training.
"""

import argparse
from dataclasses import replace

import numpy as np

from slip_control.detection.factory import DetectorSettings
from slip_control.detection.template import load_template
from slip_control.experiments.envelope import draw_envelope
from slip_control.experiments.measures import measure
from slip_control.experiments.scenario import load_scenario
from slip_control.experiments.trial import Trial, run_trial
from slip_control.experiments.workers import local_pool
from slip_control.grip.perception import Perception

CONTAINERS = {"rigid_cup": "rigid", "bottle": "rigid", "soft_cup": "soft", "paper_cup": "soft"}
DISTURBANCES = ("arm_motion", "tap", "squeeze")
# Each with the longest delay, s, that counts as a detection.
DETECTORS = {
    "`fused`": (DetectorSettings(), 0.2),
    "`vibration`": (DetectorSettings(name="vibration"), 0.2),
    "`correlation`": (DetectorSettings(name="correlation"), 0.2),
    "`correlation`, 75 + 75": (DetectorSettings(name="correlation", model="thesis"), 2.0),
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def run_with_sparse_pac(scenario, seed):
    """As from a driver that sends only `pac0` and `pac1`."""
    return Trial(scenario, seed, corrupt=lambda frame: replace(frame, pac=frame.pac[:, -2:])).run()


def holding(pool, seeds):
    heading("Scenario", "Held", "Crushed", "Class right", "At the cap", "Worst OD, mm",
            "Worst OR, °", "Worst MGF, N", "Median TOC, ms", "Worst TOC, ms", "Median grip ratio",
            "Median weight error, %")  # fmt: skip
    cases = [(f"`{name}`", name, lambda seed: {}, run_trial) for name in CONTAINERS]
    cases += [
        ("the envelope", "rigid_cup", draw_envelope, run_trial),
        ("`paper_cup`, 800 g", "paper_cup", lambda seed: {"pour.total_kg": 0.8}, run_trial),
        ("`rigid_cup`, two Pac samples", "rigid_cup", lambda seed: {}, run_with_sparse_pac),
        ("`paper_cup`, two Pac samples", "paper_cup", lambda seed: {}, run_with_sparse_pac),
    ]
    for title, name, changes, run in cases:
        scenarios = [load_scenario(name).with_settings(changes(seed)) for seed in seeds]
        results = list(pool.map(run, scenarios, seeds))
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
            f"{1e3 * max(stops):.0f}" if stops else "",
            f"{np.median([r.grip_ratio for r in results if r.grip_ratio]):.2f}",
            f"{100 * np.median(errors):.1f}",
        )


def score_detectors(scenario, seed):
    """Each detector's measures. Without correction none moves the hand, so one trial serves all."""
    scenario = scenario.with_settings({"grip.enabled": False, "detector.name": "vibration"})
    rate_kg_s = scenario.pour.rate_kg_s
    perceptions = {title: Perception(chosen, rate_kg_s) for title, (chosen, _) in DETECTORS.items()}
    alarms_s, truth = {title: [] for title in DETECTORS}, []

    def listen(trial, step, output):
        truth.append(step.truth)
        for title, perception in perceptions.items():
            if event := perception.update(step.frame, output.hand).event:
                alarms_s[title].append(event.time_s)

    # The longest template keeps the trial running for long enough after the fall.
    trial = Trial(scenario, seed, template=load_template("thesis"))
    trial.run([listen])
    rows, lifted_s = np.vstack(truth), trial.task.began_s["lifted"]
    return {title: measure(rows, lifted_s, alarms_s[title], scenario.object) for title in DETECTORS}


def detection(pool, seeds):
    no_slip = load_scenario("no_slip")
    shaken = [no_slip.with_settings({"disturbance.kind": DISTURBANCES[s % 3]}) for s in seeds]
    campaigns = [
        list(pool.map(score_detectors, scenarios, seeds))
        for scenarios in ([load_scenario()] * len(seeds), [no_slip] * len(seeds), shaken)
    ]
    heading("Detector", "Slips detected in time", "Median delay, ms", "Longest delay, ms",
            "Slipping trials with a false alarm", "Undisturbed no-slip trials with one",
            "Disturbed ones with one")  # fmt: skip
    for title, (_, deadline_s) in DETECTORS.items():
        delays = [trial[title]["detection_latency_s"] for trial in campaigns[0]]
        delays = [delay for delay in delays if delay is not None]
        row(
            title,
            f"{sum(delay <= deadline_s for delay in delays)} / {len(seeds)}",
            f"{1e3 * np.median(delays):.0f}" if delays else "",
            f"{1e3 * max(delays):.0f}" if delays else "",
            *(
                f"{sum(trial[title]['false_alarms'] > 0 for trial in trials)} / {len(trials)}"
                for trials in campaigns
            ),
        )
    fallen = sum(not trial["`fused`"]["held"] for trial in campaigns[0])
    print(f"\nWithout correction, `rigid_cup` fell in {fallen} of {len(seeds)} trials.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--only", choices=("holding", "detection"))
    options = parser.parse_args()
    with local_pool() as workers:
        for part in (holding, detection):
            if options.only in (None, part.__name__):
                part(workers, range(options.first_seed, options.first_seed + options.trials))
                print()
