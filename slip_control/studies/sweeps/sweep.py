"""A sweep's trials as rows, whether it is running, finished or read back from its folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slip_control.stored import load_json
from slip_control.studies.sweeps.journal import Entry, read_journal
from slip_control.studies.sweeps.plan import PLAN, Plan

TRIALS, SUMMARY, SENSITIVITY = "trials.csv", "summary.csv", "sensitivity.csv"
REPORT, BEST, FIGURES, RECORDED = "report.html", "best.yaml", "figures", "trials"

Row = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    """Attributes:
    rows: A row for each finished trial, in the plan's order, with the columns of `trials.csv`.
    """

    folder: Path
    plan: Plan
    rows: list[Row]

    @property
    def failures(self) -> list[Row]:
        """The trials that crashed, hung or kept killing their worker."""
        return [row for row in self.rows if row["status"] == "failed"]

    @property
    def report(self) -> Path:
        return self.folder / REPORT


def read_sweep(folder: str | Path, say: Callable[[str], None] = lambda _: None) -> Sweep:
    """The trials that have finished in that folder."""
    folder = Path(folder)
    plan = load_json(folder / PLAN, Plan)
    entries = read_journal(folder, plan.count, say)
    return Sweep(folder, plan, [row_of(plan, entries[trial]) for trial in sorted(entries)])


def trial_folder(folder: Path, trial: int) -> Path:
    """Where a trial keeps its files under `--record`."""
    return folder / RECORDED / f"{trial:05d}"


def row_of(plan: Plan, entry: Entry) -> Row:
    """A failed trial did not hold its object, and has no other measure."""
    values = plan.values(entry.trial)
    result = dict(entry.result or {"held": False, "scenario": plan.settings(values).get("name")})
    events, warnings = result.pop("events", None), result.pop("warnings", None)
    row = values | {"seed": plan.seed + entry.trial}
    return (
        row
        | {key: value for key, value in result.items() if key not in row}
        | {
            "software_version": plan.software.get("slip_control"),
            "alarms": None if events is None else len(events),
            "warnings": " | ".join(warnings or ()),
            "trial": entry.trial,
            "status": "ok" if entry.error is None else "failed",
            "error": entry.error or "",
        }
    )
