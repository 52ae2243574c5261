"""The figures of docs/results.md that come from real recordings.

python benchmarks/real_recordings.py FOLDER_OF_DATA_SETS [PART]...

The parts are shipped, learned, short, rigidity and forces; by default, all of them.
"""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slip_control.learning.calibrate_forces import fit_to_forces
from slip_control.learning.evaluate import cross_validate, evaluate
from slip_control.learning.evaluation_report import table
from slip_control.learning.scores import scores
from slip_control.learning.train import TrainingOptions
from slip_control.stored import save_json
from slip_control.studies.fidelity.force_set import PATTERN, read_pressing
from slip_control.tactile.biotac.force_map import log_impedance
from slip_control.tactile.calibration import Calibration
from slip_control.trials.replay import detect

RATE_HZ = 100
HIGH_RATIO = 0.5
TUNED_ON = {"bottle", "case", "plate", "sponge"}
UNLABELLED = {
    "biotacsp-rest": "*.bag",
    "biotac-phac2-hold": "data/*.mat",
    "biotac-slide": "raw_data/*/*_bio.csv",
}
RIGID = {"acrylic"}
"""Our reading of the objects' names. The set has no such label."""


def shipped(data):
    """The detectors as they are shipped, which have seen only the simulator."""
    for name in ("fused", "correlation", "learned"):
        _, *groups = evaluate(data / "biotacsp-dos" / "labels.csv", {"detector.name": name}, print)
        for tuned in (False, True):
            part = [score for score in groups if (score.group in TUNED_ON) == tuned]
            print(
                f"biotacsp-dos, {name}, {' '.join(score.group for score in part)}:",
                f"{sum(s.detected for s in part)} of {sum(s.slips for s in part)} slips,",
                f"{sum(s.stable_with_alarm for s in part)} of {sum(s.stable for s in part)} stable",
            )
    for folder, pattern in UNLABELLED.items():
        for name in ("fused", "learned"):
            paths = sorted((data / folder).glob(pattern))
            found = [detect(path, {"detector.name": name}) for path in paths]
            alarmed = sum(bool(one.events) for one in found)
            later = sum(any(event["time_s"] > 1 for event in one.events) for one in found)
            print(f"{folder}, {name}: alarms in {alarmed} of {len(found)}; after 1 s, {later}")


def learned(data, history_s=0.25):
    """Trained on seven objects and scored on the eighth, in turn."""
    options = TrainingOptions(history_s=history_s)
    outcomes = cross_validate(data / "biotacsp-dos" / "labels.csv", {}, print, options=options)
    print(f"biotacsp-dos, learned from {1000 * history_s:.0f} ms, one object left out:")
    for row in table(scores(outcomes)):
        print("|", " | ".join(f"{a} ({b})" if b else a for a, b in row), "|")


def short(data):
    learned(data, 0.05)


def hold(path):
    """The loop's verdict on one hold, and how the wall relaxes and rings in it."""
    frames, verdicts = [], []

    def observe(sample, percept):
        frames.append(sample.frame)
        verdicts.append(percept.container)

    detect(path, observe=observe)
    pdc = np.array([frame.pdc[:2] for frame in frames], float)
    counts = np.array([frame.electrodes[:2] for frame in frames], float)
    pac = np.hstack([frame.pac[:2] for frame in frames[200:]])
    crept = np.abs(counts[-50:].mean(axis=0) - counts[50:100].mean(axis=0)).max(axis=1)
    relaxed = np.abs(pdc[-50:].mean(axis=0) - pdc[50:100].mean(axis=0))
    cues = [crept.mean(), relaxed.mean(), pac.std(axis=1).mean()]
    return verdicts[-1] == "rigid", np.log1p(cues)


def rigidity(data):
    """Rigid or soft: by the loop, and by the nearest hold among the other objects'."""
    paths = sorted((data / "biotac-phac2-hold" / "data").glob("*.mat"))
    objects = np.array([path.stem.rsplit("_", 3)[0] for path in paths])
    rigid = np.isin(objects, list(RIGID))
    by_loop, cues = map(np.array, zip(*map(hold, paths), strict=True))
    by_neighbour = np.zeros(len(paths), dtype=bool)
    for name in set(objects):
        out = objects == name
        apart = np.linalg.norm((cues[out, None] - cues[~out]) / cues[~out].std(axis=0), axis=2)
        by_neighbour[out] = rigid[~out][apart.argmin(axis=1)]
    for method, said in (
        ("the loop", by_loop),
        ("nearest hold, one object left out", by_neighbour),
    ):
        print(
            f"biotac-phac2-hold, {method}: {np.sum(said == rigid)} of {len(paths)} right;",
            f"rigid {said[rigid].sum()} of {rigid.sum()},",
            f"soft {np.sum(~said[~rigid])} of {np.sum(~rigid)}",
        )


def write_table(path, columns, rows, digits):
    timed = np.column_stack([np.arange(len(rows)) / RATE_HZ, rows])
    header, formats = ",".join(["time_s", *columns]), ["%.2f"] + [f"%.{digits}f"] * len(columns)
    np.savetxt(path, timed, formats, ",", header=header, comments="")
    return path


def ridge(inputs, force_n, half):
    """The second half's forces, with the penalty that is best there, which flatters it."""
    x = (inputs - inputs[:half].mean(axis=0)) / inputs[:half].std(axis=0)
    mean_n, gram = force_n[:half].mean(axis=0), x[:half].T @ x[:half]
    moment = x[:half].T @ (force_n[:half] - mean_n)
    fits = (np.linalg.solve(gram + 10.0**k * np.eye(len(gram)), moment) for k in range(-3, 5))
    guesses = (x[half:] @ weights + mean_n for weights in fits)
    return min(guesses, key=lambda guess: np.square(guess - force_n[half:])[:, :2].sum())


def errors(estimate_n, force_n):
    x, y, z = np.sqrt(np.mean((estimate_n - force_n) ** 2, axis=0))
    return f"RMSE x {x:.3f}, y {y:.3f}, shear {np.hypot(x, y):.3f}, normal {z:.3f} N"


def score_pressing(counts, force_n, folder):
    half, names = len(counts) // 2, [f"ff_e{n + 1}" for n in range(counts.shape[1])]
    first = write_table(folder / "first.csv", names, counts[:half], 0)
    second = write_table(folder / "second.csv", names, counts[half:], 0)
    table = write_table(folder / "forces.csv", ["fx_n", "fy_n", "fz_n"], force_n[:half], 5)
    fit = fit_to_forces(first, table, None, lambda _: None)
    calibration = Calibration(force_maps={"pad": fit.model}, fitted={"ff": "pad"})
    save_json(folder / "fit.json", calibration)
    shifted_n = np.roll(force_n, round(fit.lag_s * RATE_HZ), axis=0)
    print(f"  lag {1e3 * fit.lag_s:.0f} ms")
    for name, inputs in (("counts", counts), ("log impedance", log_impedance(counts))):
        print(f"  ridge on {name}:", errors(ridge(inputs, shifted_n, half), shifted_n[half:]))
    ratio = np.hypot(*force_n[half:, :2].T) / force_n[half:, 2]
    high = np.flatnonzero(ratio > HIGH_RATIO)
    episodes = np.split(high, np.flatnonzero(np.diff(high) > 25) + 1)
    for name, chosen in (("calibrated", str(folder / "fit.json")), ("uncalibrated", "none")):
        text = io.StringIO()
        found = detect(second, {"grip.calibration": chosen}, frames_file=text)
        frames = np.genfromtxt(text.getvalue().splitlines(), delimiter=",", names=True)
        if name == "calibrated":
            felt_n = np.column_stack(
                [frames[f"ff_{c}_n"] for c in ("shear_x", "shear_y", "normal")]
            )
            print("  ours:", errors(felt_n, shifted_n[half:]))
            print("  ours, against the rows as they are:", errors(felt_n, force_n[half:]))
        false = sum(ratio[round(event["time_s"] * RATE_HZ)] < 0.3 for event in found.events)
        met = sum(frames["slipping"][episode].any() for episode in episodes)
        print(
            f"  {name}: {false} false of {len(found.events)} alarms,",
            f"{60 * false / found.duration_s:.2f} a minute;",
            f"an alarm in {met} of {len(episodes)} stretches with a ratio over {HIGH_RATIO}",
        )


def forces(data):
    """Each sensor is calibrated on its first half, and scored on its second."""
    for path in sorted((data / "biotac-force").glob(PATTERN)):
        print(f"biotac-force, {path.parent.name}:")
        with TemporaryDirectory() as folder:
            score_pressing(*read_pressing(path), Path(folder))


PARTS = {part.__name__: part for part in (shipped, learned, short, rigidity, forces)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for chosen in sys.argv[2:] or PARTS:
        PARTS[chosen](Path(sys.argv[1]))
