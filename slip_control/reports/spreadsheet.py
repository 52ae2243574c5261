"""CSV files that are safe to open in a spreadsheet: text stays text, and numbers stay numbers."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from slip_control.files import new_file

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # And their full-width forms.
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# A spreadsheet set to split on semicolons or tabs starts a new cell there, and ignores our quotes.
_INNER_FORMULA = re.compile(r"""([;\t\r\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def as_text(cell: object) -> str:
    """A cell as CSV holds it. Text that a spreadsheet would run as a formula gets a `'` first.

    None and NaN are empty, booleans are `true` and `false`, and floats keep every digit.
    """
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, int | float):
        return repr(cell)
    text = str(cell).replace("\0", "")
    if _NUMBER.fullmatch(text):
        return text
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return ("'" if risky else "") + _INNER_FORMULA.sub(r"\1'", text)


def write_csv(path: Path, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Write a new UTF-8 file, whole or not at all, with every cell passed through `as_text`."""
    with (
        new_file(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)
