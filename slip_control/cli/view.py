"""`slip-control view`."""

import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from slip_control.cli import common
from slip_control.cli.common import DetectorName, Listen, ModelFile, Overrides
from slip_control.errors import InputError
from slip_control.files import new_file, require_new_file


def view(
    recording: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="A bag, an MCAP file or a table.")
    ],
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    listen: Listen = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only write a .rrd file, for Rerun's own viewer."),
    ] = None,
) -> None:
    """Show a recording in a browser: the robot, the pads and the plots.

    It needs the browser extra.
    """
    from slip_control.reports.monitoring.address import browser_address

    if save and listen:
        raise InputError("--listen", None, "has no use with --save")
    if save:
        require_new_file(save)
    address = browser_address(listen or "", "--listen")
    changes = common.detector_changes(detector, model, overrides)

    from slip_control.recordings import open_recording
    from slip_control.reports.monitoring.server import ViewServer
    from slip_control.reports.monitoring.sources import save_view

    opened = open_recording(recording, changes)

    def convert(path: Path) -> None:
        save_view(opened, changes, path)
        for message in opened.warnings:
            common.warn(f"{recording}: {message}")

    if save:
        with new_file(save) as scratch:
            convert(scratch)
        common.err.print(f"Wrote {save}")
        return
    with ViewServer(address) as server, TemporaryDirectory() as folder:
        convert(Path(folder, "view.rrd"))
        server.offer(Path(folder, "view.rrd"))
        common.err.print(f"{server.invitation()}. Ctrl-C ends it.")
        server.open_browser()
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(1)


COMMANDS = {"view": view}
