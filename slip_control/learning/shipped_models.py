"""Rebuilds everything in `config/models` from the simulator."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from slip_control.detection.learned.direction import fit_direction_head
from slip_control.detection.learned.feature_sequence import (
    NEAR_SLIP,
    QUIET,
    SLIP,
    UNKNOWN,
    FeatureSequence,
)
from slip_control.detection.learned.fitting import fit_slip_head
from slip_control.detection.learned.model import LearnedModel
from slip_control.detection.learned.views import PatternView, SummaryView
from slip_control.detection.template import SHIPPED, Template
from slip_control.extras import require_extra
from slip_control.files import new_files
from slip_control.grip.loop import LoopOutput
from slip_control.learning import incipient_fit, rub_recording
from slip_control.learning.feature_sequences import extract_features, read_sequence
from slip_control.learning.force_fit import fit_force_model
from slip_control.learning.shear_fit import PRESSES, fit_shear_model
from slip_control.learning.train_template import train_template
from slip_control.recordings import Label
from slip_control.sim import truth
from slip_control.sim.simulator import SimStep
from slip_control.stored import save_json
from slip_control.trials.envelope import draw_envelope
from slip_control.trials.measures import FALSE_LOAD_SHARE, FORESIGHT_S, SLIDING_M_S, find_slips
from slip_control.trials.recorder import TrialRecorder
from slip_control.trials.scenario import Scenario, load_scenario
from slip_control.trials.trial import Trial
from slip_control.trials.workers import local_pool

FIRST_SEED = 1_000_000
"""Training seeds count from here, far from any that a trial is scored on."""
TRIALS = 80
_ROUND = (
    *("slip", "none", "slip", "arm_motion", "slip", "corrected", "slip", "tap", "slip", "squeeze"),
)  # fmt: skip
_CORRECTED = ("rigid_cup", "soft_cup", "bottle", "paper_cup")
_FRAMES_PER_TAP = 21
"""Taps are what sounds most like slip, so a training trial has far more than a scored one."""
_FALSE_SHARES = {"pac": 0.1, "electrodes": 0.05}
"""Of held-out trials, for each fold's network. The mean of the networks has far fewer."""


def training_scenario(index: int) -> tuple[str, Scenario]:
    """Half slip uncorrected; the rest are the four no-slip trials, and corrected pours."""
    turn, place = divmod(index, len(_ROUND))
    kind = _ROUND[place]
    drawn = draw_envelope(FIRST_SEED + index)
    # This detector needs no model, so that the last models do not shape the next.
    plain = {"detector.name": "vibration", "grip.enabled": kind == "corrected"}
    if kind == "corrected":
        name = _CORRECTED[turn % len(_CORRECTED)]
        return kind, load_scenario(name).with_settings(plain | {"pour.rate_kg_s": 0.08})
    if kind == "slip":
        return kind, load_scenario().with_settings(drawn | plain)
    disturbed = {"disturbance.kind": "none" if kind == "tap" else kind}  # `record_trial` taps.
    return kind, load_scenario("no_slip").with_settings(drawn | plain | disturbed)


def record_trial(folder: Path, index: int) -> tuple[Label, FeatureSequence]:
    """Record a training trial. Its label holds the simulator's onset, and its kind as the group."""
    kind, scenario = training_scenario(index)
    # A blank template as long as the longest keeps the trial running that long after the fall.
    before, after = max(SHIPPED.values())
    counts = np.zeros((5, 24, before + after + 1)).tolist()
    blank = Template(
        samples_before=before, samples_after=after, threshold=1, trained_on={}, counts=counts
    )
    trial = Trial(scenario, FIRST_SEED + index, template=blank)
    path = folder / f"{index}.mcap"
    rows: list[np.ndarray] = []

    def follow(_: Trial, step: SimStep, __: LoopOutput) -> None:
        rows.append(step.truth)
        if kind == "tap" and trial.task.stage == "hold" and len(rows) % _FRAMES_PER_TAP == 0:
            trial.sim.tap()

    with TrialRecorder(path, trial) as recorder:
        onset_s = trial.run([recorder, follow]).slip_onset_s
    sequence = read_sequence(Label(path, slip=False))
    target = truth_targets(
        sequence.time_s + rows[0][-1, 0], np.vstack(rows), scenario.object.friction
    )
    none = sequence.raw[..., :0]  # The shipped model reads no single electrode to find slip.
    sequence = replace(
        sequence, target=target, raw=none, tared=None, change=none, group=f"{index:06}"
    )
    return Label(path, onset_s is not None, onset_s, group=kind), sequence


def truth_targets(time_s: np.ndarray, rows: np.ndarray, friction: float) -> np.ndarray:
    """Each frame's target. Only where an alarm would be scored as false is it `QUIET`."""
    at = np.minimum(np.searchsorted(rows[:, truth.TIME], time_s - 1e-9), len(rows) - 1)
    normal_n = rows[:, truth.NORMAL]
    slides = ((rows[:, truth.SPEED] > SLIDING_M_S) & (normal_n > truth.TOUCH_N)).any(axis=1)
    slid_recently = np.convolve(slides, np.ones(10))[at] > 0  # Pac's filters ring for 50 ms.
    loaded = rows[at, truth.LOAD] >= FALSE_LOAD_SHARE * friction * normal_n[at].sum(axis=1)
    target = np.select([slid_recently, loaded], [UNKNOWN, NEAR_SLIP], QUIET)
    slips = find_slips(rows)
    for slip in slips:
        since_s = time_s - slip.onset_s
        end_s = np.inf if slip.end_s is None else slip.end_s - slip.onset_s
        target[(target == QUIET) & (since_s >= -FORESIGHT_S) & (since_s < end_s + 0.25)] = NEAR_SLIP
        target[(since_s > -0.3) & (since_s <= end_s)] = UNKNOWN
    for slip in slips:
        end_s = min(slip.end_s or np.inf, slip.onset_s + 0.2)
        target[(time_s >= slip.onset_s) & (time_s <= end_s)] = SLIP
    return target


def record_rub(index: int) -> FeatureSequence:
    direction = list(rub_recording.DIRECTIONS)[index % len(rub_recording.DIRECTIONS)]
    sequence, _ = extract_features(
        rub_recording.RubRecording(direction, FIRST_SEED + index), untouched_at_first=True
    )
    still = (sequence.time_s > rub_recording.PRESSED_S) & (
        sequence.time_s < rub_recording.DRAGGED_S + 0.2
    )
    target = np.select([still, sequence.time_s > rub_recording.ONSET_S], [QUIET, SLIP], UNKNOWN)
    return replace(sequence, target=target, direction=direction)


def fit_shipped(
    trials: list[FeatureSequence], rubs: list[FeatureSequence], source: str
) -> LearnedModel:
    """Slip from the trials and a few of the rubs; direction from the rubs."""
    sequences = trials + rubs[: len(trials) // 6]
    pac = fit_slip_head(sequences, SummaryView(pac=True), _FALSE_SHARES["pac"])
    electrodes = fit_slip_head(sequences, SummaryView(pac=False), _FALSE_SHARES["electrodes"])
    view = PatternView(rubs)
    checks = {"pac": pac.summary(), "electrodes": electrodes.summary()}
    return LearnedModel(
        trained_on={"source": source, "trials": len(trials), "rubs": len(rubs), "checks": checks},
        pac=pac.head,
        electrodes=electrodes.head,
        direction=fit_direction_head(rubs, view),
        skin=view.skin,
    )


def rebuild_models(
    out: Path, say: Callable[[str], None], trials: int = TRIALS, workers: int | None = None
) -> list[str]:
    """Write every shipped model into `out`, and give their names. `trials` scales them all."""
    require_extra("rebuild-models", "train", "sklearn")
    names = ["force.json", *(f"{name}.json" for name in SHIPPED), "learned.json"]
    names += ["shear.json", "incipient.json"]
    with new_files(out, names) as scratch, tempfile.TemporaryDirectory() as folder:
        save_json(scratch / "force.json", fit_force_model())
        labels = []
        sequences = []
        with local_pool(workers) as pool:
            for label, sequence in pool.map(partial(record_trial, Path(folder)), range(trials)):
                labels += [label] * (label.group == "slip")
                sequences.append(sequence)
                say(f"recorded {len(sequences)} of {trials} trials")
            rubs = list(pool.map(record_rub, range(trials + trials // 2)))
        seeds = f"seeds {FIRST_SEED} to {FIRST_SEED + trials - 1}"
        source = f"simulated trials over the envelope, {seeds}"
        for name, (before, after) in SHIPPED.items():
            say(f"training the {name} template")
            template, _ = train_template(labels, before, after, say, source, plain=name == "thesis")
            save_json(scratch / f"{name}.json", template)
        say("training the learned model")
        save_json(scratch / "learned.json", fit_shipped(sequences, rubs, source))
        say("fitting the shear estimate")
        shear = fit_shear_model(PRESSES * trials // TRIALS)
        save_json(scratch / "shear.json", shear)
        first = incipient_fit.FIRST_SEED
        found = {}
        wanted = range(first, first + max(incipient_fit.TRIALS * trials // TRIALS, 30))
        with local_pool(workers) as pool:
            simulate = partial(incipient_fit.simulate_examples, shear=shear)
            for seed, examples in zip(wanted, pool.map(simulate, wanted), strict=True):
                found[seed] = examples
                say(f"simulated {len(found)} of {len(wanted)} trials for the warning")
        save_json(scratch / "incipient.json", incipient_fit.fit_incipient_model(found))
    return names
