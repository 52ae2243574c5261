"""`slip-control verify`, `requirements` and `exchange`."""

import io
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides, err, print_json, warn
from slip_control.limits import WORKERS

if TYPE_CHECKING:
    from slip_control.studies.requirements.verification import Verification

VERIFICATION_FAILED = 1
_COLOURS = {"failed": "bold red", "not": "yellow", "needs": "dim"}

RequirementsFile = Annotated[
    Path | None,
    typer.Option(
        "--requirements",
        metavar="FILE",
        help="Your own requirements, in place of the shipped ones.",
    ),
]


def verify(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write. Name it again to resume.")
    ],
    trials: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=100_000,
            help="Trials in each main campaign. It takes 300 to show a share of 99 %, "
            "and 100 to show 97 %.",
        ),
    ] = 300,
    overrides: Overrides = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**52, help="The first trial's seed.")
    ] = 20000,
    source: RequirementsFile = None,
    reuse: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="DIR",
            help="Reuse a finished run's trials, to add trials or to judge other requirements.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=WORKERS.most, help="Processes; by default one for each core."
        ),
    ] = None,
    as_json: AsJson = False,
    campaigns: Annotated[
        list[str] | None,
        typer.Option(
            "--campaign",
            metavar="NAME[=N]",
            help="Run only this campaign, with N trials. Repeatable.",
        ),
    ] = None,
    demonstrations: Annotated[bool, typer.Option(help="Run the demonstrations too.")] = True,
    beside: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Put a finished run's figures beside these in headline.md."
        ),
    ] = None,
) -> None:
    """Check the requirements by simulated trials and demonstrations.

    It writes the verification and trace matrices. The exit status is 1 if a requirement fails.

        slip-control verify --trials 5 --out quick
    """
    from slip_control.studies.requirements.campaigns import parse_campaigns
    from slip_control.studies.requirements.catalogue import load_requirements, shipped_file
    from slip_control.trials.scenario import parse_overrides

    entries = load_requirements(source or shipped_file())
    changes = parse_overrides(overrides or ())
    counts = parse_campaigns(campaigns or (), trials)

    from slip_control.studies.requirements import outputs
    from slip_control.studies.requirements.verify import verify as run

    try:
        found = run(
            entries,
            out,
            trials,
            seed,
            changes,
            reuse=reuse,
            counts=counts,
            demonstrations=demonstrations,
            beside=beside,
            workers=workers,
            progress=_Progress(),
        )
    except KeyboardInterrupt:
        err.print("Stopped. The finished trials are kept; the same command takes up the rest.")
        raise typer.Exit(130) from None
    for message in found.warnings:
        warn(message)
    _warn_of_untraced(found.untraced)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        _show(found)
    err.print(f"Wrote the matrices and the exports: {out / outputs.VERIFICATION_PAGE}")
    if found.failed:
        raise typer.Exit(VERIFICATION_FAILED)


def requirements(
    source: RequirementsFile = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write a copy to edit, ReqIF, SysML v2 and the MATLAB functions."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the requirements, or export them for editing and modelling tools."""
    from slip_control.studies.requirements.catalogue import load_requirements, shipped_file

    source = source or shipped_file()
    entries = load_requirements(source)

    from slip_control.studies.requirements.verification import untraced

    _warn_of_untraced(untraced(entries))
    if out is not None:
        from slip_control.studies.requirements.outputs import write_kit

        err.print(f"Wrote into {out}: {', '.join(write_kit(out, source, entries))}")
    if as_json:
        for entry in entries:
            print_json(entry.model_dump(mode="json"))
    elif out is None:
        table = Table("ID", "Title", "Checked by", "Threshold", box=box.SIMPLE_HEAD)
        for entry in entries:
            how = entry.demonstration or " ".join(filter(None, (entry.statistic, entry.quantity)))
            how = f"needs {entry.requires}" if entry.requires else how
            threshold = entry.limits()[0].text if entry.quantity else ""
            table.add_row(*map(Text, (entry.id, entry.title, how, threshold)))
        _print_table(table)


def exchange(
    request: Annotated[
        Path,
        typer.Argument(metavar="REQUEST", help="A JSON file with a scenario, seed and settings."),
    ],
    reply: Annotated[
        Path, typer.Argument(metavar="REPLY", help="The JSON file to write the measures to.")
    ],
) -> None:
    """Run one trial for another program, such as MATLAB."""
    from slip_control.files import require_new_file
    from slip_control.stored import load_json, save_json
    from slip_control.studies.requirements.exchange import Request, answer

    require_new_file(reply)
    save_json(reply, answer(load_json(request, Request), str(request)))


class _Progress:
    """A line now and then, which suits a log as well as a terminal."""

    def __init__(self) -> None:
        self._what = ""
        self._began_s = self._said_s = 0.0
        self._first = 0

    def __call__(self, what: str, done: int, count: int) -> None:
        now_s = time.monotonic()
        if what != self._what:
            self._what = what
            self._first = done
            self._began_s = now_s
            self._said_s = now_s
            err.print(f"Running {count - done} {what}" + f"; {done} are kept" * bool(done))
        elif what == "trials" and now_s - self._said_s > 15 and done < count:
            self._said_s = now_s
            left_s = (now_s - self._began_s) / (done - self._first) * (count - done)
            err.print(f"{done} of {count} trials; about {max(round(left_s / 60), 1)} min left")


def _warn_of_untraced(ids: list[str]) -> None:
    if ids:
        warn(f"untraced: {', '.join(ids)}")


def _print_table(table: Table) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal's encoding has "≤".
        sys.stdout.reconfigure(errors="replace")
    common.out.print(table, soft_wrap=False)


def _show(found: "Verification") -> None:
    table = Table("ID", "Requirement", "Threshold", "As counted", "Verdict", box=box.SIMPLE_HEAD)
    table.columns[0].no_wrap = table.columns[2].no_wrap = True
    for one in found.findings:
        verdict = Text(one.verdict, style=_COLOURS.get(one.verdict.split()[0], "green"))
        cells = one.requirement.id, one.requirement.title, one.threshold, one.figure
        table.add_row(*map(Text, cells), verdict)
    _print_table(table)
    for one in found.findings:
        if one.requirement.id in found.failed:
            common.out.print(f"{one.requirement.id} failed. {one.evidence}", style="red")
    common.out.print(found.origin(), found.summary(), sep="\n")


COMMANDS = {"verify": verify, "requirements": requirements, "exchange": exchange}
