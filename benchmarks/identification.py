"""Scores `identify` on simulated experiments whose parameters it is not told.

python benchmarks/identification.py [--sets 20] [--first-seed 21000] [--rate-hz 240] [--noise-mm .3]
python benchmarks/identification.py --tosses
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from slip_control.handling.identification import rigid, rotations
from slip_control.handling.identification.description import SampleDescription
from slip_control.handling.identification.example import Camera, Truth, dropped, write_example
from slip_control.handling.identification.loading import load_experiments
from slip_control.handling.identification.parameters import (
    LOSSES,
    RESTITUTION,
    SLIDING,
    STATIC,
    WALL,
)
from slip_control.handling.identification.pose_file import write_poses
from slip_control.handling.identification.result import identify
from slip_control.handling.identification.sample import Sample
from slip_control.sim.simulator import SimSettings

SPEED = "speed after a new impact"
TARGETS = {STATIC: 0.05, SLIDING: 0.05, RESTITUTION: 0.05, SPEED: 0.1}
BOX = "{shape: box, size_m: [0.12, 0.08, 0.05]}"


def load_drops(folder, columns, more=""):
    folder.mkdir()
    lines = ["experiments:"]
    for index, table in enumerate(columns):
        write_poses(folder / f"{index}.csv", table)
        lines.append(f"- {{kind: drop, file: {index}.csv{more}}}")
    (folder / "experiments.yaml").write_text("\n".join(lines))
    return load_experiments(folder)[1]


def toss(truth, rate_hz, rng):
    """A tumbling box. It comes from the model that is fitted, as MuJoCo cannot make one."""
    box = Sample.described(SampleDescription(shape="box", size_m=(0.12, 0.08, 0.05)))
    turned, spin = rotations.exp(rng.normal(0, 0.4, 3)), rng.normal(0, 2, 3)
    state = np.concatenate(
        [[0, 0, rng.uniform(0.25, 0.4)], turned, [rng.uniform(1, 2.5), 0, 0], spin]
    )
    time_s = np.arange(0, 1.6, 1 / rate_hz)
    material = rigid.Material(truth.sliding_friction, truth.sliding_friction, truth.restitution)
    return rigid.roll_out(box, material, state, time_s, rigid.gravity_on_slope(0 * time_s))


def score(seed, camera, loss, tosses, folder):
    """Each quantity's error, relative but for restitution, and whether the interval held it."""
    rng, exact = np.random.default_rng([seed, 1]), Camera(camera.rate_hz, 0, 0)
    more = f", surface: skin, sample: {BOX}" if tosses else ""
    if tosses:
        truth = Truth.drawn(rng)
        new, *tracks = (toss(truth, camera.rate_hz, rng) for _ in range(9))
        experiments = load_drops(folder / "fit", [camera.columns(t, rng) for t in tracks], more)
    else:
        truth = write_example(folder / "fit", seed, camera)
        experiments = load_experiments(folder / "fit")[1]
        cup = Sample.of_scenario(SimSettings())
        new = dropped(cup, truth.restitution, rng.uniform(0.3, 0.5), camera.rate_hz)
    found, scores = identify(experiments, loss, compare=False), {}
    for name in (SLIDING, RESTITUTION) if tosses else (STATIC, SLIDING, RESTITUTION, WALL):
        one, true = found.parameters[name], getattr(truth, name)
        error = (
            np.nan
            if one.value is None
            else (one.value - true) / (1 if name == RESTITUTION else true)
        )
        scores[name] = error, (one.low or 0) <= true <= (one.high or np.inf)
    seen, real = load_drops(
        folder / "new", [camera.columns(new, rng), exact.columns(new, rng)], more
    )
    scores[SPEED] = (
        seen.impact_speeds(found.best)[0][2] / real.impact_speeds(found.best)[0][1] - 1,
        np.nan,
    )
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=21000)
    parser.add_argument("--rate-hz", type=float, default=240)
    parser.add_argument("--noise-mm", type=float, default=0.3, help="and 2/3 of it in degrees")
    parser.add_argument("--loss", choices=LOSSES, default="velocity")
    parser.add_argument("--tosses", action="store_true", help="fit eight tumbling boxes alone")
    given = parser.parse_args()
    camera, sets = Camera(given.rate_hz, given.noise_mm / 1e3, given.noise_mm / 1.5), []
    for seed in range(given.first_seed, given.first_seed + given.sets):
        with tempfile.TemporaryDirectory() as folder:
            sets.append(score(seed, camera, given.loss, given.tosses, Path(folder)))
    print(
        f"{len(sets)} simulated sets. Errors are shares of the truth; of restitution, differences."
    )
    print(f"{'':26}{'median':>8}{'worst':>8}{'target':>8}{'determined':>12}{'in interval':>13}")
    missed = False
    for name in sets[0]:
        errors, inside = np.abs([one[name] for one in sets]).T
        known = errors[np.isfinite(errors)]
        median, worst = np.percentile(known, [50, 100]) if len(known) else (np.nan, np.nan)
        missed |= name in TARGETS and not (errors <= TARGETS[name]).all()
        held = "" if name == SPEED else int(inside.sum())
        print(
            f"{name:26}{median:8.3f}{worst:8.3f}{TARGETS.get(name, ''):>8}{len(known):12}{held:>13}"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
