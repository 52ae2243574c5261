"""Scores `identify` on a simulated suction cup whose stiffness and release it is not told.

python benchmarks/cup_identification.py [--sets 20] [--first-seed 40000] [--noise-mm 0.3]

Falls are scored against the simulator's own, without the tracker's noise. The exit status is 1 if
the learned force misses a mass that lies between others by more than 2 mm.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from slip_control.handling.identification.example import Camera
from slip_control.handling.identification.loading import load_recorded
from slip_control.handling.identification.suction.bench import drops_m
from slip_control.handling.identification.suction.example import (
    write_cup_example,
)
from slip_control.handling.identification.suction.falls import Falls
from slip_control.handling.identification.suction.hand_file import cup_of, hand_of
from slip_control.handling.identification.suction.release_fit import LEARNED, MODELS, predictions
from slip_control.handling.identification.suction.result import fit_cup
from slip_control.trials.scenario import load_scenario

TARGET_MM = 2.0
FITTED = "fitted hand file"


def score(seed, camera, folder):
    """Each parameter's error and whether its interval held it, and each mass's misses in mm."""
    scenario = load_scenario(overrides=["robot.hand=suction"])
    truth = write_cup_example(folder, scenario, seed, camera)
    _, _, hangs, releases = load_recorded(folder)
    falls = Falls.of(releases)
    own = cup_of(scenario)
    found, fitted, warnings = fit_cup(hangs, falls, hand_of(scenario))
    for warning in warnings:
        print(f"seed {seed}: {warning}")
    parameters = {}
    for section in ("stiffness", "release"):
        for name, one in getattr(found, section).parameters.items():
            true = getattr(getattr(truth, section), name)
            error = np.nan if one.value is None else one.value / true - 1
            unfitted = getattr(getattr(own, section), name) / true - 1
            inside = one.value is not None and one.low <= true <= one.high
            parameters[f"{section}.{name}"] = error, unfitted, inside
    hidden = own.model_copy(update={"stiffness": truth.stiffness, "release": truth.release})
    masses_kg = falls.masses_kg.tolist()
    real_m, replayed_m = (
        drops_m(hand_of(scenario).model_copy(update={"adhesion": cup}), masses_kg, falls.time_s)
        for cup in (hidden, fitted)
    )
    predicted_m = [
        [*predictions(falls.without(index), mass_kg).values(), replayed_m[index]]
        for index, mass_kg in enumerate(masses_kg)
    ]
    misses = 1e3 * np.abs(predicted_m - real_m[:, None]).max(axis=2)
    return parameters, misses, falls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=40000)
    parser.add_argument("--rate-hz", type=float, default=240)
    parser.add_argument("--noise-mm", type=float, default=0.3, help="and 2/3 of it in degrees")
    given = parser.parse_args()
    camera = Camera(given.rate_hz, given.noise_mm / 1e3, given.noise_mm / 1.5)
    sets = []
    for seed in range(given.first_seed, given.first_seed + given.sets):
        with tempfile.TemporaryDirectory() as folder:
            sets.append(score(seed, camera, Path(folder)))
    parameters, misses, falls = zip(*sets, strict=True)

    print(f"{len(sets)} simulated cups. Errors are in % of the truth, where it is determined.")
    print(f"{'':28}{'median':>8}{'worst':>8}{'unfitted':>10}{'determined':>12}{'in interval':>13}")
    for name in parameters[0]:
        errors, unfitted, inside = np.abs([one[name] for one in parameters]).T
        known = 100 * errors[np.isfinite(errors)]
        median, worst = np.percentile(known, [50, 100]) if len(known) else (np.nan, np.nan)
        print(
            f"{name:28}{median:8.1f}{worst:8.1f}{100 * np.median(unfitted):10.1f}"
            f"{len(known):12}{int(inside.sum()):13}"
        )

    lasts_ms = [1e3 * one.time_s[-1] for one in falls]
    print(f"\nThe largest miss in the {min(lasts_ms):.0f} to {max(lasts_ms):.0f} ms after the")
    print(f"command, mm: median / worst. The {FITTED} has seen every mass.")
    print(f"{'left out, kg':14}{'within 2 mm':>12}", *(f"{one:>20}" for one in (*MODELS, FITTED)))
    misses = np.array(misses)
    learned = misses[..., MODELS.index(LEARNED)]
    for index, mass_kg in enumerate(falls[0].masses_kg):
        cells = [f"{np.median(one):.1f} / {one.max():.1f}" for one in misses[:, index].T]
        edge = " (edge)" * (index in (0, misses.shape[1] - 1))
        within = np.sum(learned[:, index] <= TARGET_MM)
        print(f"{f'{mass_kg:.2f}{edge}':14}{within:12}", *(f"{cell:>20}" for cell in cells))
    return int(learned[:, 1:-1].max() > TARGET_MM)


if __name__ == "__main__":
    sys.exit(main())
