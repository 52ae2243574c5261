"""Compares hands on a set of objects: each pair's best grasp, its quality, and new trials of it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slip_control import __version__
from slip_control.errors import InputError
from slip_control.handling.grasping.kinds import TITLES
from slip_control.handling.grasping.planning import Plan, plan_grasp
from slip_control.handling.grasping.report import thumbnail
from slip_control.handling.grasping.search import NoGraspError
from slip_control.handling.grasping.target import object_scenario, without_mass
from slip_control.reports.spreadsheet import write_csv
from slip_control.reports.templates import template
from slip_control.trials.outputs import REPORT
from slip_control.trials.result import TrialResult
from slip_control.trials.scenario import Scenario
from slip_control.trials.trial import run_trial

TABLE_FILE = "hands.csv"
SHOWN = ("Object", "g", "Hand", "Grasp", "ε", "Slips at, N", "Hold", "Task", "Held", "Peak, N")


class Entry(NamedTuple):
    """One hand and one object, with the user's settings as `KEY=VALUE` texts."""

    scenario: Scenario
    overrides: list[str]

    @property
    def hand(self) -> str:
        return self.scenario.robot.load().hand.name

    @property
    def folder(self) -> str:
        return f"{self.scenario.name}_{self.hand}".replace("/", "_")


class Outcome(NamedTuple):
    """An entry's plan, if any grasp was found, and the new trials of its scenario."""

    entry: Entry
    plan: Plan | None
    trials: list[TrialResult]
    note: str

    @property
    def held(self) -> int:
        return sum(trial.held and not trial.crushed for trial in self.trials)

    def row(self) -> dict[str, Any]:
        """As the table's file has it. What was not measured is None."""
        best = self.plan.ranking.grasps[0] if self.plan else None
        contacts = getattr(best, "contacts", ())
        measures = ("kind", "epsilon", "volume", "grip_n", "slip_load_n", "largest_load_n")
        return {
            "object": self.entry.scenario.name,
            "mass_kg": self.entry.scenario.object.mass_kg,
            "hand": self.entry.hand,
            **{name: getattr(best, name, None) for name in (*measures, "hold_score")},
            "off_surface_m": max((one.off_surface_m for one in contacts), default=None),
            "task": self.plan and self.plan.ranking.task,
            "trials": len(self.trials),
            "held": self.held,
            "peak_force_n": max((trial.peak_force_n for trial in self.trials), default=None),
            "note": self.note,
        }

    def cells(self) -> tuple[str, ...]:
        """Under `SHOWN`."""
        row = self.row()
        named = (row["object"], f"{1e3 * row['mass_kg']:g}", row["hand"])
        if not self.plan:
            return (*named, "none found", *[""] * (len(SHOWN) - len(named) - 1))
        digits = {"epsilon": 3, "slip_load_n": 1, "hold_score": 2}
        quality = ("" if row[key] is None else f"{row[key]:.{n}f}" for key, n in digits.items())
        tried = (f"{row['held']} of {row['trials']}", f"{row['peak_force_n']:.1f}")
        return (*named, TITLES[row["kind"]], *quality, Path(row["task"]).stem, *tried)


def entries(objects: Iterable[str], hands: Sequence[str], overrides: Sequence[str]) -> list[Entry]:
    """Reads them all before any is searched. An object may end in `=KG`, its mass."""
    found: dict[str, Entry] = {}
    for text in objects:
        target, mass = without_mass(text)
        own = [] if mass is None else [f"object.mass_kg={mass}"]
        number = 1 + len(found) // len(hands)
        for hand in hands:
            settings = [*overrides, *own, f"robot.hand={hand}"]
            entry = Entry(object_scenario(target, settings), settings)
            if entry.folder in found:
                name = f"{entry.scenario.name}_{number}"
                entry = Entry(entry.scenario.model_copy(update={"name": name}), settings)
            found[entry.folder] = entry
    if len({entry.hand for entry in found.values()}) < len(hands):
        raise InputError("--hand", None, "names two hands that have the same name")
    return list(found.values())


def attempt(
    entry: Entry, seeds: Iterable[int], say: Callable[[str], None], **search: Any
) -> Outcome:
    """A search that finds nothing is an outcome too."""
    try:
        plan = plan_grasp(entry.scenario, entry.overrides, say, **search)
    except NoGraspError as error:
        return Outcome(entry, None, [], error.cause)
    chosen = plan.ranking.scenario(plan.scenario)
    note = "; ".join(filter(None, (*plan.notes, plan.ranking.remedy)))
    return Outcome(entry, plan, [run_trial(chosen, seed) for seed in seeds], note)


def totals(outcomes: Sequence[Outcome]) -> list[str]:
    """A sentence for each hand."""
    sentences = []
    for hand in dict.fromkeys(one.entry.hand for one in outcomes):
        own = [one for one in outcomes if one.entry.hand == hand]
        always = [one for one in own if one.trials and one.held == len(one.trials)]
        sentence = f"{hand} held {len(always)} of {len(own)} objects in every trial"
        if epsilons := [e for one in always if (e := one.row()["epsilon"]) is not None]:
            sentence += f", with a median ε of {np.median(epsilons):.3f}"
        sentences.append(sentence + ".")
    return sentences


def save_comparison(folder: Path, outcomes: Sequence[Outcome]) -> None:
    rows = [one.row() for one in outcomes]
    write_csv(folder / TABLE_FILE, list(rows[0]), [list(row.values()) for row in rows])
    hands = list(dict.fromkeys(one.entry.hand for one in outcomes))
    text = template("handling/grasping/hands.html").render(
        version=__version__,
        totals=totals(outcomes),
        columns=SHOWN,
        outcomes=outcomes,
        hands=hands,
        pictures=[
            one.plan and thumbnail(one.plan.scenario, one.plan.ranking.grasps[0])
            for one in outcomes
        ],
    )
    (folder / REPORT).write_text(text, encoding="utf-8", errors="replace")
