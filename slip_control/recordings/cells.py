"""Numbers as they are spelled in the cells of a table. Each parser raises `ValueError`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from slip_control.tactile.biotac.frame import MISSING

INT16_RANGE = range(-(2**15), 2**15)

_BLANKS = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "\\n"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LIST = re.compile(r"(?:array\((?:'h', *)?)?[\[(]([^\[\]()]*)[\])](?:(?:, *dtype=\w+)?\))?")


def is_blank(cell: str) -> bool:
    """Whether the cell is empty, or one of the ways in which programs write 'no value'."""
    return cell.strip().lower() in _BLANKS


def reads_either_way(cell: str) -> bool:
    """Whether the cell's one mark could be a decimal mark or a thousands separator: `1,234`."""
    return bool(_EITHER_WAY.fullmatch(cell.strip()))


def parse_number(cell: str) -> Decimal:
    """A finite number, exactly. A lone point or comma is the decimal mark."""
    text = cell.strip().replace("\u2212", "-")
    if (grouped := _GROUPED.fullmatch(text)) and not reads_either_way(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{quoted(cell)} is not a number")
    return Decimal(text)


def parse_count(cell: str) -> int:
    """A sensor value: a whole number that fits 16 bits, or `MISSING` for a blank."""
    if is_blank(cell):
        return MISSING
    number = parse_number(cell)
    if number != number.to_integral_value():
        hint = "; save it without thousands separators" if reads_either_way(cell) else ""
        raise ValueError(f"{quoted(cell)} is not a whole number of counts{hint}")
    if int(number) not in INT16_RANGE:
        raise ValueError(f"{quoted(cell)} is too large for a count, which runs from 0 to 4095")
    return int(number)


def parse_counts(cells: Sequence[str]) -> list[int]:
    """`parse_count` of each cell, and quickly where all are plain integers."""
    try:
        counts = list(map(int, cells))
        if min(counts) in INT16_RANGE and max(counts) in INT16_RANGE:
            return counts
    except ValueError:
        pass
    return [parse_count(cell) for cell in cells]


def parse_list(cell: str) -> list[int]:
    """Counts in one cell, as Python, NumPy or ROS print them: `[1, 2]`, `(1, 2)` or `[1 2]`."""
    if is_blank(cell):
        return []
    if not (match := _LIST.fullmatch(cell.strip())):
        raise ValueError(f"{quoted(cell)} is not a whole list of counts such as [2812, 2925, ...]")
    return parse_counts(match[1].replace(",", " ").replace(";", " ").split())


def quoted(cell: str) -> str:
    """The cell for an error message."""
    text = cell.strip()
    return repr(text if len(text) <= 30 else text[:27] + "...")
