"""Record short trials frame by frame, and compare what two checkouts recorded.

    PYTHONPATH=../release python benchmarks/reference_trials.py record /tmp/before
    PYTHONPATH=. python benchmarks/reference_trials.py record /tmp/after
    python benchmarks/reference_trials.py compare /tmp/before /tmp/after

A trial is chaotic and rounding differs between processors, so record both on one machine.
This file uses only names that version 0.1.0 has, so that it runs against any checkout.
"""

import argparse
import json
import math
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

QUICK_POUR = {"pour.rate_kg_s": 0.1, "pour.total_kg": 0.35}
NO_SLIP_POUR = {"pour.rate_kg_s": 0.1}
NOT_COMPARED = {"wall_s", "software_version", "provenance"}
FREEZE_S = 8.0
THUMB, RING_AND_LITTLE = 4, [2, 3]


def with_values(frame, fingers, **channels):
    arrays = {name: getattr(frame, name).copy() for name in channels}
    for name, value in channels.items():
        arrays[name][fingers] = value
    return replace(frame, **arrays)


def frozen_thumb():
    last = {}

    def corrupt(frame):
        if frame.time_s > FREEZE_S:
            return with_values(frame, THUMB, pac=2048, **last)
        last.update(electrodes=frame.electrodes[THUMB].copy(), pdc=frame.pdc[THUMB])
        return frame

    return corrupt


def missing_sensors():
    """What the Shadow driver sends for an empty slot."""
    empty = {"electrodes": 0, "pac": 0, "pdc": -22072, "tac": 32570, "tdc": 0}
    return partial(with_values, fingers=RING_AND_LITTLE, **empty)


def pac_samples(kept):
    return lambda frame: replace(frame, pac=frame.pac[:, frame.pac.shape[1] - kept :])


def trial(scenario="rigid_cup", settings=None, fault=lambda: None):
    """A scenario, its changed settings, and a function that makes the trial's `corrupt`."""
    pour = NO_SLIP_POUR if scenario == "no_slip" else QUICK_POUR
    return scenario, pour | (settings or {}), fault


TRIALS = {
    "rigid_cup": trial(),
    "bottle": trial("bottle"),
    "soft_cup": trial("soft_cup"),
    "paper_cup": trial("paper_cup", {"pour.total_kg": 0.28}),
    "paper_cup_overloaded": trial("paper_cup", {"pour.total_kg": 0.8}),
    "correlation_thesis_rule": trial(
        settings={"detector.name": "correlation", "grip.rule": "thesis"}
    ),
    "vibration_reflex_rule": trial(settings={"detector.name": "vibration", "grip.rule": "reflex"}),
    "friction_cone": trial(settings={"detector.name": "friction_cone", "object.friction": 0.6}),
    "learned": trial(settings={"detector.name": "learned", "grip.rule": "reflex"}),
    "slippery_equal_split": trial(settings={"grip.split": "equal", "object.friction": 0.5}),
    "correction_off": trial(settings={"grip.enabled": False}),
    "arm_motion": trial("no_slip", {"disturbance.kind": "arm_motion"}),
    "tap": trial("no_slip", {"disturbance.kind": "tap"}),
    "squeeze": trial("no_slip", {"disturbance.kind": "squeeze"}),
    "water": trial(settings={"pour.kind": "water"}),
    "even_coupling": trial(settings={"hand.coupling": "even"}),
    "shear_ignored": trial(settings={"detector.shear": "ignored"}),
    "uncalibrated": trial(settings={"grip.calibration": "none"}),
    "frozen_thumb": trial(fault=frozen_thumb),
    "missing_sensors": trial(fault=missing_sensors),
    "two_pac_samples": trial(fault=partial(pac_samples, 2)),
    "no_pac": trial(fault=partial(pac_samples, 0)),
}


def frame_row(output):
    percept = output.percept
    return {
        "target": output.target.tolist(),
        "state": output.status.state.value,
        "reason": output.status.reason,
        "force_n": percept.force_n.tolist(),
        "added_kg": float(percept.added_kg),
        "score": float(percept.evidence.score),
        "event": percept.event.as_dict() if percept.event else None,
    }


def record_trial(folder, name):
    from slip_control.experiments.scenario import load_scenario
    from slip_control.experiments.trial import Trial

    scenario, settings, fault = TRIALS[name]
    seed = list(TRIALS).index(name)
    frames = []
    running = Trial(load_scenario(scenario).with_settings(settings), seed, corrupt=fault())
    result = running.run([lambda _trial, _step, output: frames.append(frame_row(output))])
    content = {"frames": frames, "result": result.model_dump(mode="json", exclude=NOT_COMPARED)}
    (folder / f"{name}.json").write_text(json.dumps(content))
    outcome = "held" if result.held else "dropped"
    return f"{name}: {len(frames)} frames, {len(result.events)} events, {outcome}"


def compile_afresh(scratch):
    """With a Numba cache that is only partly up to date, results can differ in the last bit."""
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)


def record(options):
    import slip_control

    print(f"recording {Path(slip_control.__file__).parent}", flush=True)
    options.folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(options.workers, None, compile_afresh, (scratch,)) as pool,
    ):
        for line in pool.map(partial(record_trial, options.folder), options.only):
            print(line, flush=True)
    return 0


def differences(before, after, where):
    """Each value of `before` that `after` lacks or has changed. A new field is no difference."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in before.items():
            if key in after:
                yield from differences(value, after[key], f"{where}.{key}")
            else:
                yield f"{where}.{key} is missing"
    elif isinstance(before, list) and isinstance(after, list):
        for index, pair in enumerate(zip(before, after, strict=False)):
            yield from differences(*pair, f"{where}[{index}]")
        if len(before) != len(after):
            yield f"{where} has {len(before)} entries, then {len(after)}"
    elif where.endswith((".added_kg", ".score")):  # Compiled sums may be rounded in another order.
        if not math.isclose(before, after, rel_tol=1e-9, abs_tol=1e-12):
            yield f"{where} is {before!r}, then {after!r}"
    elif before != after and repr(before) != repr(after):  # By its text, NaN equals NaN.
        yield f"{where} is {before!r}, then {after!r}"


def first_difference(before_path, after_path):
    if missing := [str(path) for path in (before_path, after_path) if not path.exists()]:
        return f"not recorded: {', '.join(missing)}"
    before, after = (json.loads(path.read_text()) for path in (before_path, after_path))
    found = (text for part in before for text in differences(before[part], after[part], part))
    return next(found, None)


def compare(options):
    differs = False
    for name in options.only:
        difference = first_difference(
            options.before / f"{name}.json", options.after / f"{name}.json"
        )
        print(f"{name}: {difference or 'identical'}")
        differs |= difference is not None
    return int(differs)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(required=True)
    recording = commands.add_parser("record", help="run the trials and store them in a folder")
    recording.add_argument("folder", type=Path)
    recording.add_argument("--workers", type=int, default=1)
    recording.set_defaults(run=record)
    comparing = commands.add_parser("compare", help="name each trial's first difference")
    comparing.add_argument("before", type=Path)
    comparing.add_argument("after", type=Path)
    comparing.set_defaults(run=compare)
    for command in (recording, comparing):
        command.add_argument(
            "--only", nargs="+", choices=TRIALS, default=list(TRIALS), metavar="NAME"
        )
    options = parser.parse_args()
    sys.exit(options.run(options))


if __name__ == "__main__":
    main()
