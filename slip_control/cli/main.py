"""`slip-control`. Commands import what they need as they run, so help and errors are quick."""

import sys
from typing import Annotated

import typer

from slip_control import __version__
from slip_control.cli import calibrate, detect, doctor, live, run, settings, stand_in, teach, train
from slip_control.cli.common import BAD_INPUT, complain, tidy_up_on_terminate
from slip_control.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run.run, detect.detect, train.train, train.evaluate, train.rebuild_models):
    app.command()(command)
app.command()(settings.settings)
app.command()(stand_in.stand_in)
app.command()(live.live)
app.command()(calibrate.calibrate)
app.command()(doctor.doctor)
app.command()(teach.teach)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    """Feel slip through BioTac SP fingertips, and grip just hard enough."""
    if version:
        print(f"slip-control {__version__}")
        raise typer.Exit


def main() -> None:
    tidy_up_on_terminate()
    try:
        app(prog_name="slip-control")
    except InputError as error:
        complain(error)
        sys.exit(BAD_INPUT)
