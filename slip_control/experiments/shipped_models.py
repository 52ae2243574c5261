"""Rebuilds everything in `config/models` from simulated trials."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from slip_control.detection.template import SHIPPED, Template
from slip_control.experiments.envelope import draw_envelope
from slip_control.experiments.force_fit import fit_force_model
from slip_control.experiments.recorder import TrialRecorder
from slip_control.experiments.scenario import load_scenario
from slip_control.experiments.train import train_template
from slip_control.experiments.trial import Trial
from slip_control.experiments.workers import local_pool
from slip_control.files import new_files
from slip_control.recordings import Label, write_labels
from slip_control.stored import save_json

FIRST_SEED = 1_000_000
"""Training seeds count from here, far from any that a trial is scored on."""
TRIALS = 64


def record_slip(folder: Path, seed: int) -> Label:
    """Record an uncorrected trial drawn from the envelope, labelled with the simulator's onset."""
    scenario = load_scenario().with_settings(draw_envelope(seed) | {"grip.enabled": False})
    # A blank template as long as the longest keeps the trial running that long after the fall.
    before, after = max(SHIPPED.values())
    counts = np.zeros((5, 24, before + after + 1)).tolist()
    blank = Template(
        samples_before=before, samples_after=after, threshold=1, trained_on={}, counts=counts
    )
    trial, path = Trial(scenario, seed, template=blank), folder / f"{seed}.mcap"
    with TrialRecorder(path, trial) as recorder:
        onset_s = trial.run([recorder]).slip_onset_s
    return Label(file=path, slip=onset_s is not None, onset_s=onset_s, direction=None, group=None)


def rebuild_models(out: Path, say: Callable[[str], None], trials: int = TRIALS) -> list[str]:
    """Write the force model and both templates into `out`, and give their file names."""
    names = ["force.json", *(f"{name}.json" for name in SHIPPED)]
    seeds = range(FIRST_SEED, FIRST_SEED + trials)
    with new_files(out, names) as scratch, tempfile.TemporaryDirectory() as folder:
        save_json(scratch / "force.json", fit_force_model())
        labels = []
        with local_pool() as pool:
            for label in pool.map(partial(record_slip, Path(folder)), seeds):
                labels.append(label)
                say(f"recorded {len(labels)} of {trials} slips")
        write_labels(Path(folder) / "labels.csv", labels)
        source = f"simulated trials over the envelope, seeds {seeds[0]} to {seeds[-1]}"
        for name, (before, after) in SHIPPED.items():
            say(f"training the {name} template")
            listed = Path(folder) / "labels.csv"
            template = train_template(listed, before, after, say, source, plain=name == "thesis")
            save_json(scratch / f"{name}.json", template)
    return names
