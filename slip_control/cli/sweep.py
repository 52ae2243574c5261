"""`slip-control sweep`."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slip_control.cli.common import AsJson, ModelFile, Overrides, err, out, print_json, warn
from slip_control.errors import InputError
from slip_control.limits import WORKERS

if TYPE_CHECKING:
    from slip_control.studies.sweeps.analysis import Analysis

_INTERRUPTED = 130
_LOG_EVERY_S = 5.0


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False, **more)


def sweep(
    folder: Annotated[Path, _option("--out", "DIR", "Where to write. Name it again to resume.")],
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="SCENARIO", help="A YAML file or a shipped name; rigid_cup by default."
        ),
    ] = None,
    vary: Annotated[
        list[str] | None,
        _option(
            "--vary",
            "KEY=START:STOP:STEP",
            "A grid over a setting, STOP included; or KEY=a,b,c. Several give every "
            "combination. The key may be `scenario`.",
        ),
    ] = None,
    draw: Annotated[
        list[str] | None,
        _option(
            "--draw",
            "KEY=LOW:HIGH",
            "Draw a setting for each trial: uniformly, log-uniformly with LOW:HIGH:log, "
            "or from a list a,b,c. Repeatable.",
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        _option(
            "--repeats",
            "N",
            "Trials at each grid point, or in all without a grid; 1 by default.",
            min=1,
        ),
    ] = None,
    study: Annotated[
        str | None,
        _option(
            "--study",
            "NAME",
            "Take options from a YAML file, or from envelope or j2_speed. Those given here win.",
        ),
    ] = None,
    overrides: Overrides = None,
    model: ModelFile = None,
    seed: Annotated[
        int | None,
        _option(
            "--seed",
            "N",
            "The first trial's seed, 0 by default. Each next trial has one more.",
            min=0,
        ),
    ] = None,
    workers: Annotated[
        int | None,
        _option(
            "--workers",
            "N",
            "Trials at once; by default one for each core.",
            min=1,
            max=WORKERS.most,
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        _option("--scheduler", "URL", "Run on this Dask cluster. Needs the cluster extra."),
    ] = None,
    timeout: Annotated[
        float | None,
        _option(
            "--timeout",
            "SECONDS",
            "Fail a trial that takes longer, by the wall clock. A worker's first trial "
            "includes its start-up.",
        ),
    ] = None,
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
) -> None:
    """Run trials over grids and random draws of settings.

    It writes trials.csv, with a row for each trial, and report.html. After an interruption, the
    same command runs the trials that are left.

        slip-control sweep --vary object.friction=0.5:1:0.1 --repeats 10 --out mu
        slip-control sweep --study envelope --repeats 300 --out envelope
    """
    from slip_control.studies.sweeps.axes import check_count

    grids = _pairs("--vary", vary or [])
    check_count(grids, repeats or 1, {})

    from slip_control.studies.sweeps.analysis import analyse
    from slip_control.studies.sweeps.measures import find_measure
    from slip_control.studies.sweeps.planning import Request, make_plan
    from slip_control.studies.sweeps.running import run_plan
    from slip_control.studies.sweeps.study import load_study, shipped_studies
    from slip_control.trials.scenario import parse_overrides

    find_measure(goal)
    if scenario in shipped_studies() and not Path(scenario).exists():
        raise InputError(scenario, None, f"is a study, not a scenario; use --study {scenario}")
    changes = parse_overrides(overrides or ())
    changes |= {"detector.model": model} if model else {}
    request = load_study(study) if study else Request()
    draws = _pairs("--draw", draw or [])
    request.change(scenario, changes, grids, draws, repeats, seed)
    request.record = record
    plan = make_plan(request)
    began_s = time.monotonic()
    try:
        with _progress(plan.count) as progress:
            done = run_plan(plan, folder, workers, scheduler, timeout, progress, err.print)
    except KeyboardInterrupt:
        err.print("Stopped. The finished trials are kept; the same command takes up the rest.")
        raise typer.Exit(_INTERRUPTED) from None

    from slip_control.studies.sweeps.report import write_report

    write_report(analysis := analyse(done, goal))
    if done.failures:
        warn(f"{len(done.failures)} of {plan.count} trials failed, and count as the worst outcome")
    if as_json:
        for row in done.rows:
            print_json(row)
    else:
        _show(analysis)
    err.print(f"Took {time.monotonic() - began_s:.0f} s. Wrote trials.csv and {done.report}")


def _pairs(option: str, texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            example = "object.friction=0.5:1" + ":0.1" * (option == "--vary")
            raise InputError(option, text, f"must be KEY=VALUES, such as {example}")
        if key in pairs:
            raise InputError(option, key, "is given twice")
        pairs[key] = value
    return pairs


@contextmanager
def _progress(count: int) -> Iterator[Callable[[int, dict[str, Any] | None], None]]:
    """A bar on a terminal; elsewhere, a line every few seconds."""
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)
    task = bar.add_task("trials", total=count)
    kept = 0
    began_s = 0.0
    logged_s = -math.inf

    def show(done: int, row: dict[str, Any] | None) -> None:
        nonlocal kept, began_s, logged_s
        now_s = time.monotonic()
        if row is None:
            kept = done
            began_s = now_s
            err.print(f"Resuming: {done} of {count} trials are done" if done else f"{count} trials")
            bar.reset(task, completed=done)
            if err.is_terminal:
                bar.start()
            return
        bar.update(task, completed=done)
        if row["error"]:
            warn(f"trial {row['trial']} (seed {row['seed']}) failed: {row['error']}")
        if not err.is_terminal and (now_s - logged_s >= _LOG_EVERY_S or done == count):
            logged_s = now_s
            left_s = (now_s - began_s) / (done - kept) * (count - done)
            err.print(f"{done}/{count} trials" + f", about {left_s:.0f} s left" * (done < count))

    try:
        yield show
    finally:
        if err.is_terminal:
            bar.stop()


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
    out.print(analysis.verdict())
    if known := [ranked for ranked in analysis.ranking if not math.isnan(ranked.share)]:
        shares = ", ".join(f"{ranked.key} {100 * ranked.share:.0f} %" for ranked in known)
        out.print(f"Sensitivity, as the mean share of variance explained: {shares}.")


COMMANDS = {"sweep": sweep}
