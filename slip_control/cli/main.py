"""`slip-control`. Commands import what they need as they run, so help and errors are quick."""

import atexit
import gc
import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from slip_control import __version__, cli
from slip_control.caches import place_matplotlib_cache
from slip_control.cli.arguments import check_named_files
from slip_control.cli.common import BAD_INPUT, complain, tidy_up_on_terminate
from slip_control.cli.help import Command, Program
from slip_control.cli.streams import guarded_streams
from slip_control.compile_notice import begin_run
from slip_control.errors import InputError, as_input_error

app = typer.Typer(
    cls=Program,
    epilog="`slip-control COMMAND --help` explains one command. The exit status is 0 when the job "
    "ran, even if the object fell, 1 when a check failed, and 2 for bad input. With --json, "
    "standard output holds only JSON; progress and warnings go to standard error.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(cli.__path__):
    if module.name != "main":  # A module names its commands in `COMMANDS`.
        found = importlib.import_module(f"{cli.__name__}.{module.name}")
        for name, command in getattr(found, "COMMANDS", {}).items():
            app.command(name, cls=Command)(command)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Tactile slip detection and grip control. To try it, start with `slip-control run`."""
    if version:
        print(f"slip-control {__version__}")
        raise typer.Exit


def _collect_garbage_rarely() -> None:
    """Imports make many objects that last. Looking through them took a tenth of a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main() -> None:
    tidy_up_on_terminate()
    begin_run()
    _collect_garbage_rarely()
    place_matplotlib_cache()
    try:
        with guarded_streams():
            check_named_files(sys.argv[1:])
            app(prog_name="slip-control")
    except (InputError, OSError, MemoryError) as error:
        with guarded_streams():
            complain(as_input_error(error))
        sys.exit(BAD_INPUT)
