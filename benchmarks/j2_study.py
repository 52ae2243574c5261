"""The thesis's study of the J2 speed under each grip rule: its time, its table and its figure."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import slip_control as sc
from slip_control.studies.sweeps import plots
from slip_control.studies.sweeps.axes import Axis
from slip_control.studies.sweeps.measures import find_measure
from slip_control.trials.workers import usable_cores

SPEED = "grip.j2_speed_rad_s"
SHOWN = [find_measure(key) for key in ("held", "displacement_m", "peak_force_n")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the sweeps.")
    parser.add_argument("--compare", default="grip.rule=anticipate,thesis", metavar="KEY=a,b")
    parser.add_argument("--seed", default="20000")
    parser.add_argument("--out", type=Path, default=Path("results/j2_study"))
    parser.add_argument("--figure", type=Path, default=Path("docs/images/j2_speed.png"))
    options, passed_on = parser.parse_known_args()
    if options.out.exists():
        parser.error(f"{options.out} exists, and a resumed sweep's time would mean nothing")
    key, _, listed = options.compare.partition("=")
    rows = []
    for value in listed.split(","):
        command = [sys.executable, "-m", "slip_control", "sweep", "--study", "j2_speed"]
        command += ["--set", f"{key}={value}", "--seed", options.seed, *passed_on]
        began_s = time.monotonic()
        subprocess.run([*command, "--out", options.out / value], check=True)
        took_s, sweep = time.monotonic() - began_s, sc.read_sweep(options.out / value)
        print(f"{key}={value}: {len(sweep.rows)} trials, {took_s:.0f} s, {usable_cores()} cores")
        rows += [row | {key: value} for row in sweep.rows]
        for speed in sweep.plan.axes[0].values:
            at = [row for row in sweep.rows if row[SPEED] == speed]
            cells = (f"{one.label}: {one.show(one.interval(one.column(at)))}" for one in SHOWN)
            print(f"  {speed:.2f} rad/s", *cells, sep="  ", flush=True)

    axes = [*sweep.plan.axes, Axis(key=key, values=listed.split(","))]
    both = sc.analyse(sc.Sweep(options.out, sweep.plan.model_copy(update={"axes": axes}), rows))
    figure = plots.curves(both, both.levels[0], SHOWN)
    for panel in figure.axes:
        panel.set_xlabel("J2 speed, rad/s", fontsize=9)
    options.figure.write_bytes(plots.rendered(figure, "png"))


if __name__ == "__main__":
    main()
