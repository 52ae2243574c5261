"""The figures of a `pick` command, for each policy and each point of its grid."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slip_control.handling.picking.plan import PickPlan, Variant
from slip_control.handling.picking.study import Line, line_of
from slip_control.studies.journal import Entry
from slip_control.trials.statistics import (
    UNKNOWN,
    Interval,
    clustered_difference_interval,
    clustered_proportion_interval,
    proportion_interval,
    statistic_of,
)

SHARES = {
    "success": ("Success per attempt", "picked", "attempts"),
    "cleared": ("Parts picked", "picked", "parts"),
    "loss": ("Dropped or crushed", "lost", "parts"),
}
"""Each one's heading, and the two counts of which it is the ratio."""
COUNTS = ("parts", "picked", "attempts", "missed", "dropped", "crushed", "lost", "spilled", "left")
_FEW_SCENES = 10


@dataclass(frozen=True)
class Tally:
    """One variant's scenes, in order.

    Attributes:
        left: For each cause, how many parts of each name it left in a container.
    """

    variant: Variant
    lines: Sequence[Line]
    left: dict[str, Counter[str]]

    def counts(self, name: str) -> np.ndarray:
        """One of `COUNTS` in each scene."""
        return np.array([line[name] for line in self.lines])

    @property
    def emptied(self) -> int:
        """The scenes in which every part was picked."""
        return int(np.sum(self.counts("picked") == self.counts("parts")))

    @property
    def slip_m(self) -> float | None:
        """The median over the parts that were picked."""
        attempts = (one for line in self.lines for one in line["log"])
        return statistic_of(
            "median", [one["slip_m"] for one in attempts if one["outcome"] == "picked"]
        )

    def share(self, name: str) -> Interval:
        """Its limits resample whole scenes, but are never narrower than the exact binomial ones."""
        hits, tries = map(self.counts, SHARES[name][1:])
        if not tries.any():
            return UNKNOWN
        pooled = clustered_proportion_interval(hits[tries > 0], tries[tries > 0])
        exact = proportion_interval(int(hits.sum()), int(tries.sum()))
        return Interval(exact.estimate, min(pooled.low, exact.low), max(pooled.high, exact.high))

    def gain(self, name: str, reference: "Tally") -> Interval:
        """How far that share lies above the reference's, on the same scenes."""
        ours, theirs = (np.array([*map(one.counts, SHARES[name][1:])]) for one in (self, reference))
        return clustered_difference_interval(ours, theirs)


class PickSummary:
    """All the variants, each compared with the first.

    Attributes:
        lines: Of every trial, in order.
    """

    def __init__(self, plan: PickPlan, entries: Sequence[Entry]) -> None:
        self.lines = [line_of(plan, entry) for entry in entries]
        self.tallies = []
        for index, variant in enumerate(plan.variants):
            own = slice(index, None, len(plan.variants))
            left: dict[str, Counter[str]] = defaultdict(Counter)
            for entry in entries[own]:
                for name, why in entry.result["left"] if entry.result else ():
                    left[why][name] += 1
            self.tallies.append(Tally(variant, self.lines[own], left))

    @property
    def title(self) -> str:
        scenes = len(self.tallies[0].lines)
        hands = ", ".join(dict.fromkeys(line["hand"] for line in self.lines))
        return f"{_counted(scenes, 'simulated scene')} with {hands}"

    def shares(self) -> list[list[str]]:
        """A table with its headings first, as are the next two."""
        rows = [["Policy", *(heading for heading, *_ in SHARES.values())]]
        for tally in self.tallies:
            rows.append([tally.variant.label, *(_percent(tally.share(name)) for name in SHARES)])
        return rows

    def totals(self) -> list[list[str]]:
        names = [name for name in COUNTS if name != "lost"]
        rows = [["Policy", *map(str.capitalize, names), "Emptied", "Median slip"]]
        for tally in self.tallies:
            sums = (str(tally.counts(name).sum()) for name in names)
            slip = "" if tally.slip_m is None else f"{1e3 * tally.slip_m:.1f} mm"
            rows.append(
                [tally.variant.label, *sums, f"{tally.emptied} of {len(tally.lines)}", slip]
            )
        return rows

    def gains(self) -> list[list[str]]:
        """Empty if there is nothing to compare."""
        first, *others = self.tallies
        rows = [["Points over the first", *self.shares()[0][1:]]]
        for tally in others:
            rows.append(
                [tally.variant.label, *(_points(tally.gain(name, first)) for name in SHARES)]
            )
        return rows if others else []

    def causes(self, most: int) -> list[str]:
        """Why parts were left, the commonest causes first."""
        found = [
            (names.total(), tally.variant.label, why, ", ".join(names))
            for tally in self.tallies
            for why, names in tally.left.items()
        ]
        found.sort(key=lambda one: -one[0])
        sentences = [
            f"{label} left {_counted(count, 'part')} ({names}): {why}"
            for count, label, why, names in found[:most]
        ]
        if rest := sum(one[0] for one in found[most:]):
            sentences.append(f"Other causes left {_counted(rest, 'more part')}.")
        return sentences

    def warnings(self) -> list[str]:
        if not (errors := [line["error"] for line in self.lines if line["error"]]):
            return []
        failed = f"{len(errors)} of {len(self.lines)} scenes failed"
        return [f"{failed}, and none of their parts counts as picked. The first: {errors[0]}"]

    @property
    def note(self) -> str:
        scenes = len(self.tallies[0].lines)
        if scenes < 2:
            return "One scene gives no confidence intervals."
        rough = " With so few scenes they are rough." * (scenes < _FEW_SCENES)
        return f"In brackets are 95 % intervals, from resampling whole scenes.{rough}"

    def rows(self) -> list[dict[str, Any]]:
        """As numbers, a row a variant. A limit that the scenes cannot give is None."""
        rows = []
        for tally in self.tallies:
            row = {"policy": tally.variant.policy, **tally.variant.values}
            row |= {"scenes": len(tally.lines), "emptied": tally.emptied, "slip_m": tally.slip_m}
            row |= {name: int(tally.counts(name).sum()) for name in COUNTS}
            intervals = {name: tally.share(name) for name in SHARES}
            intervals |= {f"{name}_gain": tally.gain(name, self.tallies[0]) for name in SHARES}
            for name, interval in intervals.items():
                for end, value in zip(("", "_low", "_high"), interval, strict=True):
                    row[name + end] = round(float(value), 4) if math.isfinite(value) else None
            rows.append(row)
        return rows


def _percent(share: Interval) -> str:
    if math.isnan(share.estimate):
        return "no attempts"
    limits = f" ({100 * share.low:.0f} to {100 * share.high:.0f})" * math.isfinite(share.low)
    return f"{100 * share.estimate:.1f} %{limits}"


def _points(gain: Interval) -> str:
    if math.isnan(gain.estimate):
        return "no attempts"
    limits = f" ({100 * gain.low:+.0f} to {100 * gain.high:+.0f})" * math.isfinite(gain.low)
    return f"{100 * gain.estimate:+.1f}{limits}"


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"
