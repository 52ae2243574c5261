"""Train, validation and test splits that never cut through a group of trials."""

import hashlib
from collections.abc import Mapping

from pydantic import BaseModel

PARTS = ("train", "validation", "test")
_HELD_OUT_SHARE = 0.15
_MORE = {
    "object": "vary `scenario` or an `object.*` setting over a list; a draw from a range makes no "
    "new object",
    "sensor": "vary `robot.sensor` over a list",
    "trial": "run more trials",
}


class Part(BaseModel):
    """The train, validation or test part of a split.

    Attributes:
        groups: The objects or sensors that only this part has.
        balance: Its frames in hand, and how many of those have each label on any pad.
    """

    groups: list[str]
    trials: list[int]
    balance: dict[str, int]


class Split(BaseModel):
    """One way to divide a data set.

    Attributes:
        note: Why a part is empty, if one is.
    """

    train: Part
    validation: Part
    test: Part
    note: str = ""

    def parts(self) -> dict[str, Part]:
        return {name: getattr(self, name) for name in PARTS}


def assign(groups: set[str]) -> dict[str, str]:
    """Each group's part, by the hash of its name. Test is filled before validation."""
    ordered = sorted(groups, key=lambda name: hashlib.sha256(name.encode()).digest())
    each = max(round(_HELD_OUT_SHARE * len(ordered)), 1)
    parts = (["test"] * each + ["validation"] * each)[: max(len(ordered) - 1, 0)]
    return dict(zip(ordered, parts + ["train"] * (len(ordered) - len(parts)), strict=True))


def make_split(
    by: str, groups: Mapping[int, str], counts: Mapping[int, Mapping[str, int]]
) -> Split:
    """Divide trials by `object`, `sensor` or `trial`.

    Args:
        groups, counts: The group of each trial, and its balance, by its number.
    """
    part_of = assign(set(groups.values()))
    parts = {}
    for part in PARTS:
        trials = [trial for trial in sorted(groups) if part_of[groups[trial]] == part]
        names = [] if by == "trial" else sorted({groups[trial] for trial in trials})
        balance = total_balance([counts[trial] for trial in trials])
        parts[part] = Part(groups=names, trials=trials, balance=balance)
    note = ""
    if empty := [name for name, part in parts.items() if not part.trials]:
        have = f"{len(part_of)} {by}" + "s" * (len(part_of) != 1)
        note = (
            f"The split by {by} has no {' or '.join(empty)} part, since the set has {have} and "
            f"needs 3. For more, {_MORE[by]}."
        )
    return Split(**parts, note=note)


def total_balance(counts: list[Mapping[str, int]]) -> dict[str, int]:
    return {key: sum(one[key] for one in counts) for key in (counts[0] if counts else ())}
