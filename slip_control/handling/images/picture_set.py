"""The finished pictures of a folder, and their split into training and validation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slip_control.handling.images.recipe import Recipe
from slip_control.handling.images.records import read_record

SPLITS = ("train", "val")


@dataclass(frozen=True)
class PictureSet:
    """Reads the records one at a time, so that a set of any size fits in memory.

    Attributes:
        numbers: Of the pictures, in order.
        val_share: Of the rounds.
    """

    folder: Path
    recipe: Recipe
    numbers: Sequence[int]
    val_share: float

    def split_of(self, number: int) -> str:
        """Whole rounds, evenly spaced from the second on. The count does not change it."""
        index = self.recipe.round_of(number)
        before, after = (math.ceil(round(one * self.val_share, 9)) for one in (index - 1, index))
        return SPLITS[after > before]

    def numbers_in(self, split: str | None) -> list[int]:
        return [number for number in self.numbers if split in (None, self.split_of(number))]

    def record(self, number: int) -> dict[str, Any]:
        record = read_record(self.folder, number, self.recipe)
        record["image"]["split"] = self.split_of(number)
        return record

    def records(self, split: str | None = None) -> Iterator[dict[str, Any]]:
        return map(self.record, self.numbers_in(split))
