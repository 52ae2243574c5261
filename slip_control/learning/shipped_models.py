"""Rebuilds `config/models`, but for the picking policies, from the simulator."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from slip_control.detection.learned.direction import fit_direction_head
from slip_control.detection.learned.feature_sequence import QUIET, SLIP, UNKNOWN, FeatureSequence
from slip_control.detection.learned.fitting import fit_slip_head
from slip_control.detection.learned.model import LearnedModel
from slip_control.detection.learned.views import PatternView, SummaryView
from slip_control.detection.template import SHIPPED
from slip_control.extras import require_extra
from slip_control.files import new_files
from slip_control.learning import rub_recording
from slip_control.learning.corpus import FIRST_SEED, record_tape
from slip_control.learning.feature_sequences import extract_features
from slip_control.learning.force_fit import fit_force_model
from slip_control.learning.pad_fit import PadExamples, fit_pad_models, pad_examples
from slip_control.learning.shear_fit import PRESSES, fit_shear_model
from slip_control.learning.shipped_grid_model import fit_shipped_grid, record_grid_examples
from slip_control.learning.tape_examples import TapeExamples, tape_examples
from slip_control.learning.template_fit import fit_template
from slip_control.stored import save_json
from slip_control.tactile.biotac.frame import OLDER_ELECTRODES
from slip_control.trials.workers import local_pool

TRIALS = 80
"""Rounds of `_TAPES_PER_ROUND` trials, at full scale."""
_TAPES_PER_ROUND = 5
_ROBOTS = 3
_FALSE_SHARES = {"pac": 0.1, "electrodes": 0.05}
"""Of held-out trials, for each fold's network. The mean of the networks has far fewer."""
_UNCOMMANDED_SHARE = 0.73
"""Of held-out trials, pours and tasks pass the threshold for recordings without our commands. A
real skin that slides moves less than a simulated one that is loaded fast, so it is set this low.
The share was chosen on four of BioTacSP-DoS's eight objects."""


def robot_seed(index: int, robot: int) -> int:
    """Of one of the robots to which tape number `index` is played."""
    return FIRST_SEED + 100_000 * (robot + 1) + index


def record_examples(index: int) -> tuple[list[PadExamples | None], TapeExamples | None]:
    """Run a training trial. The pad networks hear it on every robot, the other models on one."""
    tape = record_tape(index)
    pads = [pad_examples(tape, robot_seed(index, robot)) for robot in range(_ROBOTS)]
    return pads, tape_examples(tape, robot_seed(index, 0))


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
        uncommanded_threshold=round(
            float(np.quantile(electrodes.quiet, 1 - _UNCOMMANDED_SHARE)), 3
        ),
        direction=fit_direction_head(rubs, view),
        skin=view.skin,
    )


def rebuild_models(
    out: Path, say: Callable[[str], None], trials: int = TRIALS, workers: int | None = None
) -> list[str]:
    """Write every shipped model into `out`, and give their names. `trials` scales them all."""
    require_extra("rebuild-models", "train", "sklearn")
    networks = "learned", "learned_grid", "sliding", "incipient"
    stems = ("force", "shear", "force_19", "shear_19", *SHIPPED, *networks)
    names, tapes = [f"{stem}.json" for stem in stems], _TAPES_PER_ROUND * trials
    with new_files(out, names) as scratch:
        say("fitting the force and shear estimates")
        save_json(scratch / "force.json", fit_force_model())
        save_json(scratch / "shear.json", fit_shear_model(PRESSES * trials // TRIALS))
        save_json(scratch / "force_19.json", fit_force_model(OLDER_ELECTRODES))
        older = fit_shear_model(PRESSES * trials // TRIALS // 2, 40, OLDER_ELECTRODES)
        save_json(scratch / "shear_19.json", older)
        pads, examples = [], []
        with local_pool(workers) as pool:
            for done, (heard, one) in enumerate(pool.map(record_examples, range(tapes)), 1):
                pads += heard
                examples += [one] if one else []
                say(f"recorded {done} of {tapes} trials")
            rubs = list(pool.map(record_rub, range(trials + trials // 2)))
            say("recording the trials of the taxel grids")
            felt = pool.map(record_grid_examples, range(max(3 * trials // 5, 4)))
            grids = [sequence for robots in felt for sequence in robots]
        say("training the learned model of the taxel grids")
        save_json(scratch / "learned_grid.json", fit_shipped_grid(grids))
        source = f"{len(examples)} simulated trials over the envelope, each on a drawn robot"
        for name in SHIPPED:
            say(f"training the {name} template")
            save_json(scratch / f"{name}.json", fit_template(name, examples, source))
        say("training the learned model")
        sequences = [one.sequence for one in examples]
        save_json(scratch / "learned.json", fit_shipped(sequences, rubs, source))
        say("training the sliding detector and the warning")
        for name, network in fit_pad_models(pads).items():
            save_json(scratch / f"{name}.json", network)
    return names
