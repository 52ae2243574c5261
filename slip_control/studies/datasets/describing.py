"""Writes a data set's description, data card and table from its plan and journal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from slip_control.learning.dataset.arrays import ARRAYS
from slip_control.learning.dataset.card import data_card
from slip_control.learning.dataset.description import (
    BALANCED,
    CARD,
    DESCRIPTION,
    IN_HAND,
    Description,
    Rig,
    trial_file,
)
from slip_control.learning.dataset.reader import read_arrays
from slip_control.learning.dataset.splits import Split, make_split, total_balance
from slip_control.reports.spreadsheet import write_csv
from slip_control.stored import save_json
from slip_control.studies.datasets.plan import DatasetPlan
from slip_control.studies.journal import Entry
from slip_control.studies.run_folder import replacing
from slip_control.studies.sweeps.sweep import TRIALS, row_of
from slip_control.studies.sweeps.table import columns

_COUNTS = {"frames": "frames"} | {name: f"{name}_frames" for name in (IN_HAND, *BALANCED)}


def describe(
    plan: DatasetPlan, entries: Mapping[int, Entry], wanted: int, folder: Path
) -> Description:
    """Of the finished trials in `entries`, of which `wanted` were asked for."""
    results = {trial: one for trial in sorted(entries) if (one := entries[trial].result)}
    counts = {trial: result["balance"] for trial, result in results.items()}
    groups = {
        "object": plan.objects(results),
        "sensor": {trial: result["sensor"] for trial, result in results.items()},
        "trial": {trial: str(plan.seed_of(trial)) for trial in results},
    }
    splits = {by: make_split(by, of_trial, counts) for by, of_trial in groups.items()}
    firsts: dict[str, int] = {}
    for trial, result in results.items():
        firsts.setdefault(result["rig"], trial)
    rigs = [
        Rig.of(results[one]["hand"], results[one]["sensor"], read_arrays(trial_file(folder, one)))
        for one in firsts.values()
    ]
    failed = sorted(entries.keys() - results.keys())
    balance = total_balance(list(counts.values()))
    notes = []
    if len(entries) < wanted:
        notes += [
            f"Only {len(entries)} of {wanted} trials have run, so the splits may still change."
        ]
    if failed:
        notes += [f"{len(failed)} of {wanted} trials failed and have no file; trials.csv says why."]
    if wanted < plan.count:
        notes += [f"The trials cover only {wanted} of the grid's {plan.count} points."]
    return Description(
        trials=list(results),
        failed=failed,
        first_seed=plan.seed,
        balance=balance,
        notes=[*notes, *_split_notes(splits, balance)],
        objects=_trials_by_name(groups["object"]),
        sensors=_trials_by_name(groups["sensor"]),
        splits=splits,
        arrays={
            name: one for name, one in ARRAYS.items() if any(name in rig.shapes for rig in rigs)
        },
        rigs=rigs,
        varied={axis.key: axis.describe() for axis in plan.axes},
        scenarios=plan.scenarios,
        files=plan.files,
        software=plan.software,
    )


def write_description(
    described: Description, plan: DatasetPlan, entries: Mapping[int, Entry], folder: Path
) -> None:
    """They are made from the journal alone, so they replace those of an earlier run."""
    ours = ["trial", "file", "object", *(f"split_by_{by}" for by in described.splits)]
    results = [name for name in columns(plan) if name not in ("trial", "wall_s")]
    header = [*ours, *results, *_COUNTS.values(), "sha256"]
    rows = ([row.get(name) for name in header] for row in _rows(described, plan, entries))
    with replacing(folder / TRIALS) as scratch:
        write_csv(scratch, header, rows)
    with replacing(folder / CARD) as scratch:
        scratch.write_text(data_card(described), encoding="utf-8", errors="replace")
    with replacing(folder / DESCRIPTION) as scratch:
        save_json(scratch, described)


def _rows(
    described: Description, plan: DatasetPlan, entries: Mapping[int, Entry]
) -> Iterator[dict[str, Any]]:
    groups = {"object": described.objects} | {
        f"split_by_{by}": {name: part.trials for name, part in split.parts().items()}
        for by, split in described.splits.items()
    }
    cells = {
        column: {trial: name for name, trials in by_name.items() for trial in trials}
        for column, by_name in groups.items()
    }
    for trial in sorted(entries):
        row = row_of(plan, entries[trial])
        if entries[trial].result:
            row |= {column: by_trial[trial] for column, by_trial in cells.items()}
            row |= {_COUNTS[name]: count for name, count in row["balance"].items()}
            row["file"] = trial_file(Path(), trial).as_posix()
        yield row


def _split_notes(splits: Mapping[str, Split], balance: Mapping[str, int]) -> Iterator[str]:
    if not balance:
        return
    if not balance[IN_HAND]:
        yield "No object was lifted. Try one trial with `slip-control run` to see why."
    elif not balance["label_object_slip"]:
        yield "No object slips in the hand. For slips, add --vary grip.enabled=false,true."
    for by, split in splits.items():
        if split.note:
            yield split.note
        for name, part in split.parts().items():
            if part.trials and balance["label_slip"] and not part.balance["label_slip"]:
                yield f"The {name} part of the split by {by} has no slipping frame."


def _trials_by_name(names: Mapping[int, str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for trial, name in names.items():
        found.setdefault(name, []).append(trial)
    return found
