"""A column map: the user's word on which columns of a table hold what."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, field_validator, model_validator

from slip_control.errors import InputError
from slip_control.recordings.delimited import plain_name
from slip_control.settings import Settings
from slip_control.tactile.driver_topics import Axes
from slip_control.yaml_file import parse_spec, parse_yaml, read_yaml

SETTING = "robot.sensor_columns"
TICKS_PER_S = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
Column = Annotated[StrictInt, Field(ge=1)] | str
"""A name, or a number from 1."""
_Pad = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
_RANGE = re.compile(r"(\d{1,6}) *(?:-|\.\.) *(\d{1,6})")
_TAXEL = re.compile(r"taxel(\d+)_([xyz])")


Columns = Column | tuple[Column, ...]


class BiotacColumns(Settings):
    """One BioTac's columns by channel, each given as a pad's are."""

    electrodes: Columns
    pac: Columns | None = None
    pdc: Column | None = None
    tac: Column | None = None
    tdc: Column | None = None


class ColumnMap(Settings):
    """What is left out is found from the table's header, as without a map."""

    format: str = "slip_control.columns"
    version: int = 1
    pads: dict[_Pad, BiotacColumns | Columns] = Field(default_factory=dict)
    """Each pad's columns, in the order of the sensor's channels. An entry is a column, a range
    such as `2-49`, a shell pattern, or a name with `{taxel}` and `{axis}`, or with `{channel}`.
    A BioTac's may be given by channel."""
    files: dict[_Pad, str] = Field(default_factory=dict)
    """For a folder: each pad's file in it."""
    pad_column: Column | None = None
    """For a table with a row a pad: the column that tells which."""
    first_taxel: Literal[0, 1] = 1
    """What `{taxel}` counts from."""
    time: Column | tuple[Column, Column] | None = None
    """A column, or those of a stamp's seconds and nanoseconds."""
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
    rate_hz: float | None = Field(None, ge=1, le=100_000)
    """In place of a time column."""
    scale: float | tuple[float, ...] = 1.0
    """Multiplies the values: one number, or a list that is repeated along a pad's channels."""
    axes: Axes = ("x", "y", "z")
    """The table's axes that are the sensor's x, y and z, as in `[x, -z, y]`."""
    rest: str | None = None
    """A recording of the untouched pads, for one that begins in contact."""

    @field_validator("pads", mode="before")
    @classmethod
    def _names_channels(cls, pads: Any) -> Any:
        """Pydantic would list the errors of every form that a pad may take."""
        known = BiotacColumns.model_fields
        for pad, entry in pads.items() if isinstance(pads, dict) else ():
            if isinstance(entry, dict) and not {"electrodes"} <= entry.keys() <= known.keys():
                raise ValueError(f"{pad} must name its electrodes, and may name pac, pdc, tac, tdc")
        return pads

    @model_validator(mode="after")
    def _has_one_clock(self) -> Self:
        if self.rate_hz and (self.time or self.time_unit):
            raise ValueError("give a time column or rate_hz, not both")
        return self

    def positions(self, pad: str, header: Sequence[str], channels: Sequence[str]) -> list[int]:
        """Where that pad's channels are. Raises `ValueError`."""
        found = self.listed(pad, header, channels)
        if len(found) != len(channels):
            cause = f"names {len(found)} columns, but the sensor has {len(channels)} channels"
            raise ValueError(f"pads.{pad} {cause} ({channels[0]} to {channels[-1]})")
        if len(set(found)) < len(found):
            raise ValueError(f"pads.{pad} names a column twice")
        return found

    def listed(self, pad: str, header: Sequence[str], channels: Sequence[str]) -> list[int]:
        """The same, however many they are."""
        entries = self.pads[pad]
        if not isinstance(entries, BiotacColumns):
            return self.expand(entries, header, channels)
        given = (columns for _, columns in entries if columns is not None)
        return [at for columns in given for at in self.expand(columns, header, channels)]

    def expand(self, entries: Columns, header: Sequence[str], channels: Sequence[str]) -> list[int]:
        """The positions that entries of `pads` stand for. Raises `ValueError`."""
        return [
            position
            for entry in (entries if isinstance(entries, tuple) else (entries,))
            for position in self._expand(entry, header, channels)
        ]

    def _expand(
        self, entry: int | str, header: Sequence[str], channels: Sequence[str]
    ) -> list[int]:
        if isinstance(entry, int) or entry in header:
            return [position_of(entry, header)]
        if span := _RANGE.fullmatch(entry):
            first, last = (position_of(int(end), header) for end in span.groups())
            return list(range(first, last + 1) if first <= last else range(first, last - 1, -1))
        if "{" in entry:
            return [position_of(self._filled(entry, channel), header) for channel in channels]
        if "*" in entry or "?" in entry:
            pattern = entry.lower().replace("[", "[[]")
            return [at for at, n in enumerate(header) if fnmatchcase(n.strip().lower(), pattern)]
        return [position_of(entry, header)]

    def _filled(self, pattern: str, channel: str) -> str:
        if taxel := _TAXEL.fullmatch(channel):
            number = int(taxel[1]) - 1 + self.first_taxel
            pattern = pattern.replace("{taxel:02}", f"{number:02}").replace("{taxel}", str(number))
            pattern = pattern.replace("{axis}", taxel[2])
        return pattern.replace("{channel}", channel)


def position_of(column: int | str, header: Sequence[str]) -> int:
    """Names are compared as written, or else without case and punctuation. Raises `ValueError`."""
    if isinstance(column, int):
        if not 1 <= column <= len(header):
            raise ValueError(f"there is no column {column}: they run from 1 to {len(header)}")
        return column - 1
    found = [at for at, name in enumerate(header) if name.strip() == column]
    found = found or [
        at for at, name in enumerate(header) if plain_name(name) == plain_name(column)
    ]
    if len(found) != 1:
        raise ValueError(f"there is {'more than one' if found else 'no'} column {column!r}")
    return found[0]


def load_column_map(setting: str) -> ColumnMap:
    """A file, or the map itself in braces. A file's `rest` starts from the file's folder."""
    if not setting:
        return ColumnMap()
    is_inline = setting.lstrip().startswith("{")
    source = SETTING if is_inline else Path(setting)
    content = parse_yaml(setting, source, None) if is_inline else read_yaml(Path(setting))
    if not isinstance(content, dict):
        raise InputError(source, None, "must hold fields, such as `pads: {left: 2-49}`")
    if not is_inline and isinstance(content.get("rest"), str):
        content["rest"] = str(Path(setting).parent / content["rest"])
    return parse_spec(content, ColumnMap, source)
