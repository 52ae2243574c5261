"""The soft fingertip: its speed, its convergence, and the fit of its real-time form.

python benchmarks/fingertip.py [speed] [convergence] [mindlin] [real-time] [wandering]
python benchmarks/fingertip.py fit   (rewrites slip_control/mechanics/biotac_pad.py)
"""

import argparse
import os
import statistics
import sys
import time
from dataclasses import astuple
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from slip_control.mechanics import biotac_pad, rim_slip
from slip_control.mechanics.fingertip import BIOTAC, PAPER, mindlin_stuck_share
from slip_control.mechanics.motion import Motion
from slip_control.mechanics.ring_fit import fit_pad, mismatch, replay
from slip_control.mechanics.stick_slip import simulate

HELD_OUT_N = (0.1, 0.35, 1.0, 3.0, 7.0, 15.0)
HELD_OUT = {
    "slide, 1 to 25 mm/s, three directions": [
        Motion(speed_m_s=speed, direction_deg=direction)
        for speed, direction in ((0.001, 37), (0.01, 110), (0.025, -135))
    ],
    "reversal before and after gross slip": [
        Motion(kind="reversal", direction_deg=65),
        Motion(kind="reversal", direction_deg=200, travel_m=1e-3),
    ],
    "twist, both ways, and its reversal": [
        Motion(kind="twist", twist_ratio=-1),
        Motion(kind="twist_reversal"),
    ],
    "slide with twist, four ratios": [
        Motion(kind="slide_twist", direction_deg=20, twist_ratio=r) for r in (0.25, -0.9, 1.8, 5)
    ],
    "a right-angled corner": [Motion(kind="corner", direction_deg=-50)],
    "slide, 100 mm/s": [Motion(speed_m_s=0.1)],
}


def speed():
    """Meshing, assembly, stepping and the measures all count; compiling does not."""
    by_cpu, by_wall = [], []
    for _ in range(6):
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        run = simulate(PAPER, *Motion().path(PAPER))
        slid = run.gross_slip_s is not None and run.stuck_share[-1] == 0 and run.force_n[-1, 0] > 0
        by_cpu.append(time.process_time() - cpu_s)
        by_wall.append(time.perf_counter() - wall_s)
    cpu_s, wall_s = statistics.median(by_cpu[1:]), statistics.median(by_wall[1:])
    print(
        f"Stick to slip on {len(run.mesh.points_m)} nodes in {len(run.path) - 1} steps, median of "
        f"5: {cpu_s:.2f} s of CPU time, {wall_s:.2f} s by the clock (first run {by_wall[0]:.2f} s)"
    )
    ticks, ones = 20_000, np.ones(5)
    shear_n = np.random.default_rng(1000).normal(0, 0.005, (ticks, 5, 3))
    shear_n[..., 0] += 0.7 * np.sin(np.arange(ticks) / 100)[:, None]
    state, out = rim_slip.new_state(5), np.zeros((5, rim_slip.OUTPUTS))
    rest = 0.8 * ones, 0 * ones, 0.01 * ones, 0.005, out
    rim_slip.load_pads(rim_slip.BIOTAC_PAD, state, ones, shear_n[0], *rest)
    began_s = time.process_time()
    for shear in shear_n:
        rim_slip.load_pads(rim_slip.BIOTAC_PAD, state, ones, shear, *rest)
    tick_us = 1e6 * (time.process_time() - began_s) / ticks
    print(f"The real-time form: {tick_us:.1f} µs of CPU time for five pads, called from Python")
    return slid and wall_s < 1


def convergence():
    """Each against a run with four times the nodes or steps of the finest shown."""
    motion = Motion(kind="corner")
    print("Largest and RMS difference in a corner, in % of μ Fn and of the patch")
    for name, sizes, finest in (
        ("nodes", [(150, 200), (600, 200), (2400, 200)], (9600, 200)),
        ("steps", [(600, 48), (600, 192), (600, 768)], (600, 3072)),
    ):
        best = simulate(PAPER, *motion.path(PAPER, finest[1]), finest[0])
        for nodes, steps in sizes:
            run, every = simulate(PAPER, *motion.path(PAPER, steps), nodes), finest[1] // steps
            force = np.linalg.norm(run.force_n - best.force_n[::every], axis=1) / PAPER.limit_n
            stuck = np.abs(run.stuck_share - best.stuck_share[::every])
            print(
                f"  by {name}: {nodes:5} nodes, {steps:4} steps: force {100 * force.max():.3f}, "
                f"stuck area {100 * stuck.max():.1f}, RMS {100 * _rms(stuck):.1f}"
            )
    return True


def mindlin():
    loads = np.array((0.25, 0.5, 0.75, 0.9))
    print(f"Stuck share at a load of {loads} times μ Fn")
    print(f"  Mindlin:     {mindlin_stuck_share(loads).round(2)}")
    for skin_m in (0, 1e-4, 1e-3, 5e-3):
        tip = PAPER.model_copy(update={"skin_m": skin_m})
        run = simulate(tip, *Motion().path(tip, 100), 2400)
        stuck = np.interp(loads, run.force_n[:, 0] / tip.limit_n, run.stuck_share)
        print(f"  skin {1e3 * skin_m:.1f} mm: {stuck.round(2)}")
    return True


def real_time():
    print(f"The real-time form against the full model at {HELD_OUT_N} N; largest errors in %")
    tips = [BIOTAC.pressed_by(normal_n) for normal_n in HELD_OUT_N]
    for name, motions in HELD_OUT.items():
        _compare(name, [(tip, *motion.path(tip)) for tip in tips for motion in motions])
    return True


def wandering():
    """Smooth random paths at random forces and frictions."""
    rng, loadings = np.random.default_rng(1500), []
    for _ in range(20):
        tip = BIOTAC.pressed_by(10 ** rng.uniform(-0.7, 1.1))
        tip = tip.model_copy(update={"friction": rng.uniform(0.5, 1.0)})
        phase = np.linspace(0, 1, 201)[:, None, None] * rng.uniform(2, 10, (3, 2))
        path = (np.sin(phase) * rng.normal(0, 0.3 * tip.breakaway_m, (3, 2))).sum(axis=2)
        loadings.append((tip, path / (1, 1, tip.half_width_m), 1e-3))
    for name, scale in (("in shear", (1, 1, 0)), ("in shear and twist", (1, 1, 1))):
        _compare(f"wandering {name}", [(tip, path * scale, dt) for tip, path, dt in loadings])
    return True


def _compare(name, loadings):
    worst, stuck = [], []
    for loading in loadings:
        run = simulate(*loading)
        worst.append(astuple(mismatch(rim_slip.BIOTAC_PAD, run)))
        stuck.append(replay(rim_slip.BIOTAC_PAD, run)[:, rim_slip.STUCK] - run.stuck_share)
    force, torque, area = 100 * np.max(worst, axis=0)
    errors = 100 * np.abs(np.concatenate(stuck))
    print(
        f"  {name}, {len(worst)} runs: force {force:.1f}, torque {torque:.1f}, stuck area "
        f"{area:.1f} (RMS {_rms(errors):.1f}; over 10 in {(errors > 10).sum()}/{len(errors)} steps)"
    )


def fit():
    lines = [f'"""{biotac_pad.__doc__}"""', "", "FITTED = ("]
    for table in fit_pad(BIOTAC):
        rows = (", ".join(repr(float(f"{value:.5g}")) for value in row) for row in table)
        lines += ["    (", *(f"        ({row})," for row in rows), "    ),"]
    Path(biotac_pad.__file__).write_text("\n".join([*lines, ")", ""]), encoding="utf-8")
    print(f"Wrote {biotac_pad.__file__}")
    return True


def _rms(values):
    return np.sqrt(np.mean(values**2))


if __name__ == "__main__":
    parts = {"speed": speed, "convergence": convergence, "mindlin": mindlin, "real-time": real_time}
    parts["wandering"] = wandering
    known = parts | {"fit": fit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(known))
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(known):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(known)}")
    passed = [known[name]() for name in chosen]
    sys.exit(0 if all(passed) else 1)
