"""What `detect` makes of recordings without joint states, beside the detector's own alarms.

python benchmarks/driver_only.py [--trials 24] [--seed 40000] [--real FOLDER_OF_DATA_SETS]

Each simulated trial is stripped to its frames, and scored against the simulator's truth. A slip is
found by an event from 0.3 s before its onset until the sliding ends; any other event is false.
"""

import argparse
import csv
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slip_control.recordings import RecordingWriter
from slip_control.trials.measures import find_slips
from slip_control.trials.replay import detect
from slip_control.trials.scenario import load_scenario
from slip_control.trials.trial import Trial

FALL = {"pour.rate_kg_s": 0.1, "pour.total_kg": 0.5, "grip.enabled": False}
FIELD = {"mismatch.level": "field"}
JAW = {"robot.hand": "parallel_jaw"}
CUPS = ("rigid_cup", "bottle", "soft_cup", "paper_cup")
KINDS = (
    ("BioTac SP, filled until it falls", FALL),
    ("The same on a drawn robot", FALL | FIELD),
    ("BioTac SP, too heavy to lift", FALL | {"object.mass_kg": 0.35}),
    ("BioTac SP, set down and released", {"task.name": "place", "task.contents_kg": 0.05}),
    ("uSkin, filled until it falls", FALL | JAW | {"robot.sensor": "uskin"}),
    ("Older BioTac, filled until it falls", FALL | {"robot.sensor": "biotac"}),
)
EARLY_S = 0.3
CLIP_S = 1.5


def simulate(name, changes, seed):
    """The frames, and each slip's span from the first of them, until a release is due."""
    trial, steps = Trial(load_scenario(name).with_settings(changes), seed), []
    result = trial.run([lambda _, step, __: steps.append((step.frame, step.truth))])
    truth = np.vstack([rows for _, rows in steps])
    time_s = truth[:, 0] - trial.start_s
    held = (time_s >= (result.lift_off_s or np.inf)) & (time_s <= (result.release_due_s or np.inf))
    slips = find_slips(truth[held]) if held.any() else []
    spans = [(one.onset_s, one.end_s or truth[-1, 0]) for one in slips]
    return trial, [frame for frame, _ in steps], np.reshape(spans, (-1, 2)) - trial.start_s


def both(path, changes=None):
    """The times of the detector's own alarms, and what `detect` finds."""
    alarms_s, first = [], []

    def observe(sample, percept):
        first[:] = first or [sample.frame.time_s]
        if percept.event:
            alarms_s.append(percept.event.time_s - first[0])

    found = detect(path, changes, observe)
    return {"alarms": alarms_s, "detect": [one["time_s"] for one in found.events]}, found


def score(counts, trial, frames, spans):
    period_s = trial.sim.period_s
    with TemporaryDirectory() as folder:
        path = Path(folder, "frames.mcap")
        with RecordingWriter(path, trial.scenario.rig().as_metadata()) as writer:
            for index, frame in enumerate(frames):
                writer.write(replace(frame, time_s=1 + index * period_s), None)
        methods, found = both(path)
    counts["recordings"] += 1
    counts["slipping"] += bool(len(spans))
    counts.update(entry["kind"] for entry in found.contacts)
    for method, times_s in methods.items():
        times_s = np.reshape(times_s, (-1, 1))
        true = ((times_s >= spans[:, 0] - EARLY_S) & (times_s <= spans[:, 1] + 0.1)).any(axis=1)
        counts[method, "found"] += true.any()
        counts[method, "false"] += np.sum(~true)


def simulated(trials, seed):
    rows = defaultdict(Counter)
    for number in range(trials):
        title, changes = KINDS[number % len(KINDS)]
        cup = CUPS[number // len(KINDS) % len(CUPS)]
        trial, frames, spans = simulate(cup, changes, seed + number)
        score(rows[title], trial, frames, spans)
        if number % len(KINDS) < 2 and len(spans):
            sparse = [replace(frame, pac=frame.pac[:, -2:]) for frame in frames]
            score(rows["Two Pac samples a frame"], trial, sparse, spans)
            cut = round((spans[0, 0] - CLIP_S) * 100)
            score(rows["Clips that start in contact"], trial, frames[cut:], spans - cut / 100)
            thrice = np.vstack([spans + repeat * len(frames) / 100 for repeat in range(3)])
            score(rows["Three grasps in one file"], trial, frames * 3, thrice)
    print("| Recordings | Count | Found | False events | Contacts, releases named |")
    for title, n in rows.items():
        print(
            f"| {title} | {n['recordings']} |",
            f"{n['detect', 'found']} ({n['alarms', 'found']}) of {n['slipping']} |",
            f"{n['detect', 'false']} ({n['alarms', 'false']}) | {n['contact']}, {n['release']} |",
        )


def real(data):
    """Recordings with any event; for the uSkins, the events in each kind of labelled stretch."""
    counts = Counter()
    for row in csv.DictReader((data / "biotacsp-dos" / "labels.csv").open()):
        for method, times_s in both(data / "biotacsp-dos" / row["file"])[0].items():
            counts["biotacsp-dos", row["label"], method] += bool(times_s)
    for folder, pattern in (("biotac-slide", "*/*/*_bio.csv"), ("biotac-phac2-hold", "*/*.mat")):
        for path in sorted((data / folder).glob(pattern)):
            for method, times_s in both(path)[0].items():
                counts[folder, "any", method] += bool(times_s)
    stretches = defaultdict(list)
    for row in csv.DictReader((data / "uskin-boxes" / "labels.csv").open()):
        stretches[row["file"]].append((row["label"], float(row["start_s"]), float(row["end_s"])))
    for name, own in stretches.items():
        for method, times_s in both(data / "uskin-boxes" / name)[0].items():
            for time_s in times_s:
                label = next((kind for kind, a, b in own if a <= time_s < b), "unlabelled")
                counts["uskin-boxes", label, method] += 1
    for key in sorted({key[:2] for key in counts}):
        print(*key, f"{counts[*key, 'detect']} ({counts[*key, 'alarms']})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=24)
    parser.add_argument("--seed", type=int, default=40000)
    parser.add_argument("--real", type=Path)
    options = parser.parse_args()
    print("The detector's own alarms are in brackets.")
    simulated(options.trials, options.seed)
    if options.real:
        real(options.real)
