"""`slip-control train`, `evaluate` and `rebuild-models`."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.table import Column, Table
from rich.text import Text

from slip_control import __version__
from slip_control.cli import common
from slip_control.cli.common import (
    AsJson,
    DetectorName,
    FigureFormats,
    LabelsFile,
    ModelFile,
    Overrides,
)
from slip_control.errors import InputError
from slip_control.files import require_new_file
from slip_control.limits import TRAINING_ROUNDS, WORKERS
from slip_control.reports.figure_files import FIGURES, figure_formats

if TYPE_CHECKING:
    from slip_control.detection.learned.channel_model import ChannelModel
    from slip_control.detection.learned.model import LearnedModel
    from slip_control.learning.scores import Score
    from slip_control.learning.train import TrainingOptions

Before = Annotated[
    int, typer.Option(metavar="N", min=1, max=500, help="Template: samples before the onset.")
]
After = Annotated[
    int, typer.Option(metavar="N", min=1, max=500, help="Template: samples after the onset.")
]
Plain = Annotated[
    bool,
    typer.Option("--plain", help="Template: keep a rising load's pattern, as the thesis does."),
]
History = Annotated[
    int,
    typer.Option(
        metavar="MS",
        min=50,
        max=250,
        help="Learned: how much of a BioTac's past it sees, 50 to 250.",
    ),
]
FalseShare = Annotated[
    float | None,
    typer.Option(
        "--false-alarms",
        metavar="SHARE",
        help="Learned: the share of quiet recordings that may raise an alarm, such as 0.01. "
        "By default, misses and false alarms are weighed against each other.",
    ),
]
_HEADS = {
    "pac": "with Pac",
    "pattern": "from each electrode",
    "electrodes": "from their motion",
    "tared": "with a tare",
    "untared": "without a tare",
}


def train(
    labels: LabelsFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    detector: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="What to fit: correlation (a template), learned, or fused for both.",
        ),
    ] = "correlation",
    overrides: Overrides = None,
    before: Before = 25,
    after: After = 10,
    plain: Plain = False,
    history_ms: History = 250,
    false_share: FalseShare = None,
) -> None:
    """Fit a detector to labelled recordings.

    It builds a slip template, a learned model or both. A learned model needs the train extra.

        slip-control train labels.csv --detector learned --out mine.json
    """
    require_new_file(out)
    from slip_control.learning.train import Trainer
    from slip_control.recordings import read_labels
    from slip_control.stored import save_json

    options = _options(before, after, plain, history_ms, false_share)
    changes = common.detector_changes(None, None, overrides)
    if unused := [key for key in changes if key.startswith("detector.")]:
        raise InputError("--set", unused[0], "plays no part in training; choose with --detector")
    trainer = Trainer(detector, read_labels(labels, changes), options, common.warn, changes)
    template, learned = trainer.parts(labels.name)
    if template:
        save_json(out, template.model_copy(update={"learned": learned}))
        useful = template.window().any(axis=0).sum()
        common.out.print(
            f"Wrote {out}: {template.trained_on['slips']} slips, {before} + {after} samples, "
            f"{useful} electrodes in use, threshold {template.threshold:g} σ."
        )
    elif learned:
        save_json(out, learned)
    if learned:
        _show_learned(learned, "It also holds" if template else f"Wrote {out}:")
    common.out.print(f"Use it with --model {out}, and --detector {detector} or detector.name.")


def evaluate(
    labels: LabelsFile,
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    crossed: Annotated[
        bool,
        typer.Option("--cross-validate", help="Score each group by a model trained on the others."),
    ] = False,
    within_s: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="An alarm later than this after an onset is a miss."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write ROC curves, tables and a page here.")
    ] = None,
    before: Before = 25,
    after: After = 10,
    plain: Plain = False,
    history_ms: History = 250,
    false_share: FalseShare = None,
    as_json: AsJson = False,
    figures: FigureFormats = None,
) -> None:
    """Score a detector on labelled recordings.

    It gives the scores in all and by group. --cross-validate needs the train extra, and uses the
    options of `train`.

        slip-control evaluate labels.csv --cross-validate --out scores
    """
    formats = figure_formats(figures)
    from slip_control.detection.template import load_template
    from slip_control.learning import evaluate as scoring
    from slip_control.learning.evaluation_report import TABLES, write_evaluation
    from slip_control.learning.scores import scores
    from slip_control.learning.train import TrainingOptions

    changes = common.detector_changes(detector, model, overrides)
    options = _options(before, after, plain, history_ms, false_share)
    if within_s is not None and not 0 <= within_s < math.inf:
        raise InputError("--within-s", None, f"must be 0 or more seconds, not {within_s}")
    if crossed and "detector.model" in changes:
        raise InputError("--model", None, "cannot go with --cross-validate, which trains its own")
    if not crossed and options != TrainingOptions():
        raise InputError("evaluate", None, "takes the training options only with --cross-validate")
    if formats and not out:
        raise InputError("--figures", None, "needs --out, the folder to write them into")
    for name in TABLES + [FIGURES] * bool(formats) if out else ():
        require_new_file(Path(out or "", name))
    warnings: list[str] = []

    def skip(error: InputError) -> None:
        warnings.append(f"skipped {error}")
        common.complain(error)

    late_s = math.inf if within_s is None else within_s
    if crossed:
        changes = {"detector.name": "learned"} | changes
        outcomes = scoring.cross_validate(labels, changes, skip, late_s, options, common.err.print)
    else:
        outcomes = scoring.replay_labels(labels, changes, skip, late_s)
    skipped, recordings = len(warnings), len({one.label.file for one in outcomes})
    chosen = load_template(changes.get("detector.model", "control"))
    if known := scoring.seen_in_training(outcomes, chosen):
        warnings.append(
            f"the model was trained on {known} of these {recordings} recordings, so the score "
            "flatters it; use other recordings, or --cross-validate"
        )
        common.warn(warnings[-1])
    total, *groups = found = scores(outcomes)
    content: dict[str, Any] = {
        "format": "slip_control.evaluation",
        "version": 1,
        "software": f"slip_control {__version__}",
        "labels": str(labels),
        "detector": ", ".join(sorted({one.detector for one in outcomes})),
        "model": changes.get("detector.model"),
        "cross_validated": crossed,
        "within_s": within_s,
        **asdict(total),
        "skipped": skipped,
        "warnings": warnings,
        "groups": list(map(asdict, groups)),
    }
    if as_json:
        common.print_json(content)
    else:
        _show_scores(found, content["detector"])
    if out:
        names = write_evaluation(out, outcomes, found, content, formats)
        common.err.print(f"Wrote {', '.join(names)} into {out}")
    if skipped:
        raise typer.Exit(common.BAD_INPUT)


def rebuild_models(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them.")],
    trials: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=TRAINING_ROUNDS.least,
            max=TRAINING_ROUNDS.most,
            help="Rounds of five simulated trials.",
        ),
    ] = 80,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=WORKERS.most, help="Processes; by default one for each core."
        ),
    ] = None,
) -> None:
    """Fit the shipped models to the simulator again.

    It rebuilds the grip's models in config/models/: the force and shear estimates, both templates,
    the learned detectors, the sliding detector and the warning. Each trial's contacts are played to
    the sensors of several drawn robots. It needs the train extra. In a checkout, `make models` puts
    the models in place. The picking policies come from `train-pick`.
    """
    from slip_control.learning import shipped_models

    names = shipped_models.rebuild_models(out, common.err.print, trials, workers)
    common.out.print(f"Wrote {', '.join(names)} into {out}")


def _options(
    before: int, after: int, plain: bool, history_ms: int, false_share: float | None
) -> "TrainingOptions":
    from slip_control.learning.train import TrainingOptions

    if false_share is not None and not 0 <= false_share <= 0.5:
        cause = f"must be a share from 0 to 0.5, such as 0.05 for 5 %, not {false_share:g}"
        raise InputError("--false-alarms", None, cause)
    return TrainingOptions(before, after, plain, history_ms / 1000, false_share)


def _show_learned(model: "LearnedModel | ChannelModel", lead: str) -> None:
    data = model.trained_on
    sensor, direction = getattr(model, "sensor", None), getattr(model, "direction", None)
    unit = "stretches" if data.get("stretches") else "recordings"
    common.out.print(
        f"{lead} a model {f'of {sensor.name}, ' if sensor else ''}learned from {data['slips']} "
        f"slips and {data['stable']} stable{' stretches' * ('stretches' in data)}."
    )
    for name, check in data["checks"].items():
        if name != "electrodes" or "pattern" not in data["checks"]:
            common.out.print(
                f"  Slip {_HEADS[name]}: {check['detected']} of {check['slips']} detected, and a "
                f"false alarm in {check['quiet_with_alarm']} of {check['quiet']}, on the "
                f"{unit} that set its threshold."
            )
    if direction:
        common.out.print(f"  Directions: {', '.join(direction.classes)}.")
    if not all(check["held_out"] for check in data["checks"].values()):
        common.warn("too few groups to hold any out, so expect more false alarms on new objects")


def _show_scores(scores: "list[Score]", detector: str) -> None:
    from slip_control.learning.evaluation_report import table

    headings, *groups, total = table(scores)
    columns = (Column(heading, overflow="fold") for heading, _ in headings)
    shown = Table(*columns, box=box.SIMPLE_HEAD, title=Text(detector), padding=0, show_edge=False)
    for row in (*groups, total):
        shown.add_row(*(Text(figure) for figure, _ in row), style="bold" if row is total else "")
    shown.add_row("95 % limits", *(limits for _, limits in total[1:]), style="dim")
    common.out.print(shown, soft_wrap=False)


COMMANDS = {"train": train, "evaluate": evaluate, "rebuild-models": rebuild_models}
