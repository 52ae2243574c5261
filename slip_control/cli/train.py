"""`slip-control train`, `evaluate` and `rebuild-models`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from slip_control.cli import common
from slip_control.cli.common import AsJson, DetectorName, LabelsFile, ModelFile, Overrides
from slip_control.errors import InputError
from slip_control.files import require_new_file

_TRAINABLE = ("correlation", "fused")


def train(
    labels: LabelsFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    detector: Annotated[
        str, typer.Option(metavar="NAME", help="correlation or fused; both use the same template.")
    ] = "correlation",
    before: Annotated[int, typer.Option(min=1, max=500, help="Samples before onset.")] = 25,
    after: Annotated[int, typer.Option(min=1, max=500, help="Samples after onset.")] = 10,
    plain: Annotated[
        bool, typer.Option("--plain", help="Keep the pattern of a rising load, as the thesis does.")
    ] = False,
) -> None:
    """Build a slip template from recordings whose onsets are labelled."""
    if detector not in _TRAINABLE:
        cause = f"{detector!r} cannot be trained; choose from {', '.join(_TRAINABLE)}"
        raise InputError("--detector", None, cause)
    require_new_file(out)
    from slip_control.experiments.train import train_template
    from slip_control.stored import save_json

    template = train_template(labels, before, after, common.warn, plain=plain)
    save_json(out, template)
    useful = template.window().any(axis=0).sum()
    common.out.print(
        f"Wrote {out}: {template.trained_on['slips']} slips, {before} + {after} samples, "
        f"{useful} electrodes in use, threshold {template.threshold:g} σ."
    )


def evaluate(
    labels: LabelsFile,
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Score a detector on labelled recordings, in all and by group."""
    from slip_control.experiments import evaluate as scoring

    changes = common.detector_changes(detector, model, overrides)
    skipped: list[InputError] = []

    def skip(error: InputError) -> None:
        skipped.append(error)
        common.complain(error)

    total, *groups = scoring.evaluate(labels, changes, skip)
    if as_json:
        common.print_json(
            asdict(total) | {"skipped": len(skipped), "groups": list(map(asdict, groups))}
        )
    else:
        headings = ("Group", "Slips detected", "Stable with an alarm", "Median delay")
        table = Table(*headings, box=box.SIMPLE_HEAD)
        for score in (*groups, total):
            table.add_row(
                Text(score.group or "all", style="" if score.group else "bold"),
                f"{score.detected} of {score.slips}",
                f"{score.stable_with_alarm} of {score.stable}",
                "" if score.median_delay_s is None else f"{1e3 * score.median_delay_s:.0f} ms",
            )
        common.out.print(table, soft_wrap=False)
    if skipped:
        raise typer.Exit(common.BAD_INPUT)


def rebuild_models(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them.")],
    trials: Annotated[int, typer.Option(min=2, help="Simulated slips to average.")] = 64,
) -> None:
    """Rebuild the shipped templates and force model from simulated trials."""
    from slip_control.experiments import shipped_models

    names = shipped_models.rebuild_models(out, common.err.print, trials)
    common.out.print(f"Wrote {', '.join(names)} into {out}")


COMMANDS = {"train": train, "evaluate": evaluate, "rebuild-models": rebuild_models}
