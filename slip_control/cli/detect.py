"""`slip-control detect`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from slip_control.cli import common
from slip_control.cli.common import AsJson, DetectorName, FigureFormats, ModelFile, Overrides
from slip_control.cli.printing import show_figures
from slip_control.errors import InputError
from slip_control.files import new_file, require_new_file
from slip_control.reports.figure_files import FIGURES, figure_formats

if TYPE_CHECKING:
    from slip_control.reports.page import Part
    from slip_control.trials.replay import Detection


def detect(
    recordings: Annotated[
        list[str],
        typer.Argument(
            metavar="RECORDING...",
            help="Bags, MCAP files, tables, or folders with one table for each pad.",
        ),
    ],
    detector: DetectorName = None,
    model: ModelFile = None,
    overrides: Overrides = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="MAP", help="A column map, for a table whose columns are not known."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML page with the plots.")
    ] = None,
    frames: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a CSV of each frame's score and forces."),
    ] = None,
    as_json: AsJson = False,
    figures: FigureFormats = None,
) -> None:
    """Find slip in recordings.

    A recording made by slip_control replays with the settings and models that it was made with,
    unless you change them. For any other, name the sensor if the file does not: --set
    robot.sensor=uskin. A bad recording is reported, the others are still read, and the exit status
    is 2.

        slip-control detect trial/recording.mcap hand.bag --report page.html
    """
    formats = figure_formats(figures)
    changes = common.detector_changes(detector, model, overrides)
    if columns:
        changes["robot.sensor_columns"] = columns
    if report:
        require_new_file(report)
    if formats and not (report and len(recordings) == 1):
        cause = "needs --report and one recording; see also `slip-control figures`"
        raise InputError("--figures", None, cause)
    folder = report.with_name(f"{report.stem}_{FIGURES}") if report and formats else None
    if folder:
        require_new_file(folder)
    if frames:
        require_new_file(frames)
        if len(recordings) > 1:
            raise InputError("--frames", None, f"takes one recording, not {len(recordings)}")
        if report and report.resolve() == frames.resolve():
            raise InputError("--frames", None, "names the same file as --report")
    parts: list[Part] = []
    failed = False
    for path in recordings:
        try:
            with _opened(frames) as file:
                found = _examine(path, changes, parts if report else None, file)
            _show(found, as_json)
        except InputError as error:
            common.complain(error)
            failed = True
    if report and parts:
        from slip_control.reports.page import write_page

        with new_file(report) as scratch:
            write_page(scratch, parts)
        common.err.print(f"Wrote {report}")
        if folder and (signals := parts[0].signals):
            from slip_control.reports.paper_figures import save_figures

            save_figures(folder, signals, formats)
            show_figures(folder)
    if failed:
        raise typer.Exit(common.BAD_INPUT)


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO | None]:
    if path is None:
        yield None
        return
    with new_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        yield file


def _examine(
    path: str, changes: dict[str, Any], parts: "list[Part] | None", frames: TextIO | None
) -> "Detection":
    from slip_control.trials import replay

    if parts is None:
        return replay.detect(path, changes, frames_file=frames)
    from slip_control.recordings import open_recording
    from slip_control.reports.page import detection_part
    from slip_control.reports.traces import Traces

    rig = open_recording(path, changes).rig
    traces = Traces(rig.robot.hand, rig.sensor)
    found = replay.detect(
        path, changes, lambda sample, percept: traces.add(sample.frame, percept), frames_file=frames
    )
    parts.append(detection_part(found, traces))
    return found


def _show(found: "Detection", as_json: bool) -> None:
    from slip_control.trials.event_text import kind_text

    if as_json:
        common.print_json(asdict(found))
    else:
        common.out.print(f"{found.file}: {found.summary()}")
        for event in found.timeline():
            fingers = " ".join(event["fingers"])
            evidence = " and ".join(event.get("evidence", ()))
            way = f" ({event['direction']})" if event.get("direction") else ""
            what = kind_text(event["kind"]) + way + f" on {fingers}" * bool(fingers)
            common.out.print(
                f"  {event['time_s']:8.2f} s  {what}" + f", by {evidence}" * bool(evidence)
            )
    for message in found.warnings:
        common.warn(f"{found.file}: {message}")


COMMANDS = {"detect": detect}
