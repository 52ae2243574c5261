"""`slip-control detect`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, DetectorName, ModelFile, Overrides
from slip_control.errors import InputError
from slip_control.files import new_file, require_new_file

if TYPE_CHECKING:
    from slip_control.reports.page import Part
    from slip_control.trials.replay import Detection


def detect(
    recordings: Annotated[list[str], typer.Argument(help="Bags, MCAP files or tables.")],
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML page with the plots.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find slip in recordings.

    A recording made by slip_control replays with the settings it was made with, unless changed.
    """
    changes = common.detector_changes(detector, model, overrides)
    if report:
        require_new_file(report)
    parts: list[Part] = []
    failed = False
    for path in recordings:
        try:
            _show(_examine(path, changes, parts if report else None), as_json)
        except InputError as error:
            common.complain(error)
            failed = True
    if report and parts:
        from slip_control.reports.page import write_page

        with new_file(report) as scratch:
            write_page(scratch, parts)
        common.err.print(f"Wrote {report}")
    if failed:
        raise typer.Exit(common.BAD_INPUT)


def _examine(path: str, changes: dict[str, Any], parts: "list[Part] | None") -> "Detection":
    from slip_control.trials import replay

    if parts is None:
        return replay.detect(path, changes)
    from slip_control.recordings import open_recording
    from slip_control.reports.page import detection_part
    from slip_control.reports.traces import Traces

    traces = Traces(open_recording(path).rig.robot.hand)
    found = replay.detect(path, changes, lambda sample, percept: traces.add(sample.frame, percept))
    parts.append(detection_part(found, traces))
    return found


def _show(found: "Detection", as_json: bool) -> None:
    if as_json:
        common.print_json(asdict(found))
    else:
        common.out.print(f"{found.file}: {found.summary()}")
        for event in found.events:
            fingers, evidence = " ".join(event["fingers"]), " and ".join(event["evidence"])
            way = f" ({event['direction']})" if event.get("direction") else ""
            what = f"slip{way}" if event["kind"] == "slip" else "about to slip"
            common.out.print(f"  {event['time_s']:8.2f} s  {what} on {fingers}, by {evidence}")
    for message in found.warnings:
        common.warn(f"{found.file}: {message}")


COMMANDS = {"detect": detect}
