"""Bin picking on ten scans of the YCB set at their real masses, which no policy was trained on.

`policies` compares the picking policies. `grips` mixes fragile parts with heavy ones, tries each
once, and compares the reflex with fixed grip forces. Both run `slip-control pick`, so each resumes.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml
from grasp_scans import MASSES_G

FRAGILE = ("apple", "banana", "foam_brick", "large_marker")
HEAVY = ("mustard_bottle", "sugar_box", "tomato_soup_can")
CRUSH_N = 4.5
"""Of the fragile ones: that of the paper cup."""
FIXED_N = (2, 3, 4, 6, 10)
"""On each of the two pads."""


def pick(options, name, kinds, *words):
    folder = options.out / name
    options.out.mkdir(parents=True, exist_ok=True)
    parts = options.out / f"{name}.yaml"
    parts.write_text(yaml.safe_dump({"parts": kinds}), encoding="utf-8")
    common = "--scenes", options.scenes, "--seed", options.seed, "--out", folder
    command = sys.executable, "-m", "slip_control", "pick", parts, *common, *words, *options.more
    subprocess.run(list(map(str, command)), check=True)


def scan(options, name, **more):
    mesh = str((options.ycb / name / "textured.obj").resolve())
    return {"mesh": mesh, "object": {"mass_kg": MASSES_G[name] / 1000, **more}}


def policies(options):
    kinds = [scan(options, name) for name in MASSES_G]
    chosen = [word for name in options.policies.split(",") for word in ("--policy", name)]
    pick(options, options.hand, kinds, *chosen, "--set", f"robot.hand={options.hand}")


def grips(options):
    kinds = [scan(options, name, crush_force_n=CRUSH_N) for name in FRAGILE]
    kinds += [scan(options, name) for name in HEAVY]
    once = "--parts", 6, "--set", "pick.attempts_per_part=1"
    pick(options, "reflex", kinds, *once)
    sums = ",".join(str(2 * force_n) for force_n in FIXED_N)
    fixed = "--set", "grip.enabled=false", "--vary", f"grip.first_grip_n={sums}"
    pick(options, "fixed", kinds, *once, *fixed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to pick.")
    parser.add_argument("study", choices=["policies", "grips"])
    parser.add_argument("ycb", type=Path, help="The folder of the scans.")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--hand", default="parallel_jaw")
    parser.add_argument("--policies", default="random,highest,ranked,learned")
    parser.add_argument("--scenes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=40000)
    given, given.more = parser.parse_known_args()
    {"policies": policies, "grips": grips}[given.study](given)
