"""A rectangle in a video's frames."""

import re
from typing import NamedTuple


class Region(NamedTuple):
    """A rectangle in a frame, in pixels from the top left corner."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> "Region":
        """From `X,Y,WIDTH,HEIGHT`, with commas, semicolons or spaces. Raises `ValueError`."""
        parts = re.split(r"[,;\s]+", text.strip("()[] \t"))
        if len(parts) != 4 or not all(re.fullmatch(r"[0-9]{1,5}", part) for part in parts):
            raise ValueError(f"is {text!r}; write X,Y,WIDTH,HEIGHT in whole pixels")
        region = cls(*map(int, parts))
        if min(region.width, region.height) < 8:
            raise ValueError(f"is {region}; its width and height must be 8 pixels or more")
        return region

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def fits(self, size: tuple[int, int]) -> bool:
        return self.x + self.width <= size[0] and self.y + self.height <= size[1]
