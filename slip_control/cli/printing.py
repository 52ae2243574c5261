"""Shows a trial's progress and its result."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table
from rich.text import Text

from slip_control.cli.common import err, out, print_json, warn

if TYPE_CHECKING:
    from slip_control.grip.percept import SlipEvent
    from slip_control.trials.result import TrialResult

_COLOURS = {
    "objective met": "green",
    "not needed": "green",
    "threshold met": "yellow",
    "failed": "bold red",
}
_STAGES = {
    "reach": "reaching",
    "grasp": "closing until the fingertips feel the object",
    "lift": "lifting",
    "pour": "pouring",
    "hold": "holding",
    "set_down": "setting the object down",
}


def show_stage(time_s: float, stage: str) -> None:
    if stage in _STAGES:
        err.print(f"{time_s:6.2f} s  {_STAGES[stage]}")


def show_slip(time_s: float, event: "SlipEvent") -> None:
    what = "slip" if event.kind == "slip" else "about to slip"
    by = f", by {' and '.join(event.evidence)}" * (event.kind == "slip")
    err.print(f"{time_s:6.2f} s    {what} on {' '.join(event.fingers)}{by}")


def show_result(result: "TrialResult", folder: Path | None, as_json: bool) -> None:
    from slip_control.trials.criteria import judge, summary

    for message in result.warnings:
        warn(message)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        headings = ("", "Measure", "This trial", "Threshold", "Objective", "Verdict")
        title = Text(f"{result.scenario}, seed {result.seed} (simulated)", style="bold")
        table = Table(*headings, title=title, box=box.SIMPLE_HEAD)
        for row in judge(result):
            verdict = Text(row.verdict, style=_COLOURS.get(row.verdict, "dim"))
            table.add_row(row.code, row.name, row.value, row.threshold, row.objective, verdict)
        out.print(table, soft_wrap=False)
        out.print(summary(result))
    if folder:
        err.print(f"Wrote the recording, the result and the report: {folder / 'report.html'}")
