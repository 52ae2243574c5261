"""`slip-control sweep`."""

import math
import time
from typing import TYPE_CHECKING, Annotated

import typer

from slip_control.cli import many_trials as shared
from slip_control.cli.common import (
    AsJson,
    FigureFormats,
    ModelFile,
    Overrides,
    err,
    out,
    print_json,
    warn,
)
from slip_control.reports.figure_files import figure_formats

if TYPE_CHECKING:
    from slip_control.studies.sweeps.analysis import Analysis

_MOST_DIFFERENCES = 10


def sweep(
    folder: shared.Folder,
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="SCENARIO", help="A YAML file or a shipped name; rigid_cup by default."
        ),
    ] = None,
    vary: shared.Vary = None,
    draw: shared.Draw = None,
    repeats: Annotated[
        int | None,
        shared.option(
            "--repeats",
            "N",
            "Trials at each grid point, or in all without a grid; 1 by default.",
            min=1,
        ),
    ] = None,
    paired: Annotated[
        bool | None,
        typer.Option(
            "--paired/--unpaired",
            show_default=False,
            help="Give every grid point the same seeds and draws, and report the differences "
            "between levels seed by seed. By default, each trial has its own seed.",
        ),
    ] = None,
    study: shared.Study = None,
    overrides: Overrides = None,
    model: ModelFile = None,
    seed: shared.FirstSeed = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    timeout: shared.Timeout = None,
    goal: Annotated[
        str,
        typer.Option(
            metavar="MEASURE", help="The measure that ranks grid points which hold equally often."
        ),
    ] = "displacement_m",
    record: Annotated[
        bool,
        typer.Option("--record", help="Keep each trial's recording, result and report in trials/."),
    ] = False,
    as_json: AsJson = False,
    figures: FigureFormats = None,
) -> None:
    """Run trials over grids and random draws of settings.

    It writes trials.csv, with a row for each trial, and report.html. After an interruption, the
    same command runs the trials that are left.

        slip-control sweep --vary object.friction=0.5:1:0.1 --repeats 10 --out mu
        slip-control sweep --study envelope --repeats 300 --out envelope
    """
    formats = figure_formats(figures)
    from slip_control.studies.sweeps.axes import check_count

    grids = shared.by_key("--vary", vary)
    check_count(grids, repeats or 1, {})

    from slip_control.studies.sweeps.analysis import analyse
    from slip_control.studies.sweeps.measures import find_measure
    from slip_control.studies.sweeps.planning import Request, make_plan
    from slip_control.studies.sweeps.running import run_plan
    from slip_control.studies.sweeps.study import load_study

    find_measure(goal)
    changes = shared.fixed_settings(scenario, overrides, model)
    request = load_study(study) if study else Request()
    draws = shared.by_key("--draw", draw)
    request.change(scenario, changes, grids, draws, repeats, seed, paired)
    request.record = record
    plan = make_plan(request)
    began_s = time.monotonic()
    with shared.show_progress(plan.count) as progress:
        done = run_plan(plan, folder, workers, scheduler, timeout, progress, err.print)

    from slip_control.studies.sweeps.report import write_report

    write_report(analysis := analyse(done, goal), formats)
    if done.failures:
        warn(f"{len(done.failures)} of {plan.count} trials failed, and count as the worst outcome")
    if as_json:
        for row in done.rows:
            print_json(row)
    else:
        _show(analysis)
    err.print(f"Took {time.monotonic() - began_s:.0f} s. Wrote trials.csv and {done.report}")


def _show(analysis: "Analysis") -> None:
    from rich import box
    from rich.table import Table

    from slip_control.studies.sweeps.analysis import count_infinite, describe
    from slip_control.studies.sweeps.axes import show
    from slip_control.studies.sweeps.measures import INTACT

    title = f"{len(analysis.sweep.rows)} simulated trials, with 95 % intervals"
    if not analysis.best:
        table = Table("Measure", "Share or median", "Trials", title=title, box=box.SIMPLE_HEAD)
        for key, _, measure, values in analysis.samples():
            if not key:
                figure = describe(measure, measure.interval(values), count_infinite(values))
                table.add_row(measure.label, figure, str(values.size))
        out.print(table, soft_wrap=False)
        return
    goal = analysis.goal
    table = Table(title=f"The best of {title}", box=box.SIMPLE_HEAD)
    for heading in (*analysis.best.values, "Trials", INTACT.label, goal.label):
        table.add_column(heading, overflow="fold", min_width=len(heading.split()[0]))
    for one in analysis.candidates[:5]:
        figures = str(one.trials), INTACT.show(one.intact), describe(goal, one.goal, one.infinite)
        table.add_row(*map(show, one.values.values()), *figures)
    out.print(table, soft_wrap=False)
    if analysis.differences:
        _show_differences(analysis)
    out.print(analysis.verdict())
    if known := [ranked for ranked in analysis.ranking if not math.isnan(ranked.share)]:
        shares = ", ".join(f"{ranked.key} {100 * ranked.share:.0f} %" for ranked in known)
        out.print(f"Sensitivity, as the mean share of variance explained: {shares}.")


def _show_differences(analysis: "Analysis") -> None:
    from rich import box
    from rich.table import Table

    table = Table(title="Paired differences; differences.csv has them all", box=box.SIMPLE_HEAD)
    for heading in ("Comparison", "Measure", "Difference", "Pairs"):
        table.add_column(heading, overflow="fold")
    shown = [one for one in analysis.differences if one.measure.key in ("held", analysis.goal.key)]
    for one in shown[:_MOST_DIFFERENCES]:
        compared = f"{one.key}: {one.level} minus {one.reference}" + f", at {one.where}" * bool(
            one.where
        )
        table.add_row(compared, one.measure.label, one.text, str(one.pairs))
    out.print(table, soft_wrap=False)


COMMANDS = {"sweep": sweep}
