"""The figures of docs/results.md and docs/training.md that come from real recordings.

python benchmarks/real_recordings.py FOLDER_OF_DATA_SETS [shipped] [learned] [short] [rigidity]
"""

import sys
from pathlib import Path

import numpy as np

from slip_control.learning.evaluate import cross_validate, evaluate
from slip_control.learning.evaluation_report import table
from slip_control.learning.scores import scores
from slip_control.learning.train import TrainingOptions
from slip_control.trials.replay import detect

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


PARTS = {part.__name__: part for part in (shipped, learned, short, rigidity)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for chosen in sys.argv[2:] or PARTS:
        PARTS[chosen](Path(sys.argv[1]))
