"""CSV files as people, spreadsheets and pandas save them."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from slip_control.errors import InputError
from slip_control.limits import TABLE_COLUMNS, TABLE_LINE, InputLimit, check_file
from slip_control.stored import text_encoding

_SEPARATORS = (",", ";", "\t", "|", " ")
_TITLE_LINES = 50
_BLOCK_LINES = 256
_SAMPLE_BYTES = 1 << 20
"""Of a table's start, from which its encoding is found."""
SUMMARIES = {"total", "totals", "sum", "mean", "average"}
_NOT_TEXT = {
    b"PK\3\4": "is a zip archive or a workbook; unpack it or save it as CSV",
    b"\xd0\xcf\x11\xe0": "is a workbook; save it as CSV",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd; unpack it or give the bag's folder",
}
Warn = Callable[[str], None]


class Row(NamedTuple):
    """A line that is not blank. `ended` is False for a last line without a line break."""

    line: int
    cells: list[str]
    ended: bool


@dataclass(frozen=True)
class Delimited:
    """A text table whose encoding, separator and header are known."""

    path: Path
    encoding: str
    separator: str
    header: Row

    def rows(self, with_header: bool = False) -> Iterator[Row]:
        """Stream the rows below the header, without comments or repeats of the header."""
        for _, rows in self.blocks(with_header):
            yield from rows

    def blocks(self, with_header: bool = False) -> Iterator[tuple[list[str], Iterator[Row]]]:
        """The same rows in blocks, each with its lines as text. Rows are parsed only if taken.

        A quoted value may span lines, so from the first one on, all is one block without text.
        """
        done = self.header.line - 1
        lines = islice(_lines(self.path, self.encoding), done, None)
        block = list(islice(lines, 1))
        while block:
            text = "".join(block)
            if '"' in text and not (len(block) == 1 and self._is_whole_header(text)):
                yield [], self._parse(chain(block, lines), done, with_header)
                return
            yield ([] if '"' in text else block), self._parse(block, done, with_header)
            done += len(block)
            block = list(islice(lines, _BLOCK_LINES))

    def _is_whole_header(self, line: str) -> bool:
        cells = next(csv.reader([line, "."], delimiter=self.separator, skipinitialspace=True))
        return cells == self.header.cells

    def _parse(self, lines: Iterable[str], done: int, with_header: bool) -> Iterator[Row]:
        taken: list[str] = []  # The lines of the row at hand, and "" once the file has ended.

        def watched() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line
            taken.append("")

        reader = csv.reader(watched(), delimiter=self.separator, skipinitialspace=True)
        try:
            for cells in reader:
                line = done + reader.line_num
                if len(taken) > 1 and taken[0].endswith("\n") and not self._is_one_row(taken):
                    raise self._open_quote(line + 1 - sum(map(bool, taken)))
                ended = taken[-1].endswith("\n")
                taken.clear()
                text = "".join(cells).strip(" \t\xa0-")  # Dashes alone are a rule, or units.
                is_note = text.startswith("#") and (text[1:2] == " " or len(trimmed(cells)) == 1)
                if text and not is_note and (with_header or cells != self.header.cells):
                    yield Row(line, cells, ended)
        except csv.Error as error:
            line = done + reader.line_num + 1 - len(taken)
            if len(taken) > 1:
                raise self._open_quote(line) from error
            raise InputError(self.path, f"line {line}", f"cannot be read: {error}") from error

    def _is_one_row(self, lines: list[str]) -> bool:
        """Whether a quoted value really spans these lines, as a note with a line break does.

        After a stray quote the file ends, or another quote closes it. That one opens a value, or
        else the two enclose the separators of a whole row.
        """
        options: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": True}
        try:
            cells = next(csv.reader(lines, strict=True, **options))
        except csv.Error:
            return False
        enclosed = "".join(cell for cell in cells if "\n" in cell)
        separators = enclosed.count(self.separator)
        if (as_in_prose := f"{self.separator} ") not in lines[0].partition('"')[0]:
            separators -= enclosed.count(as_in_prose)
        return separators < max(len(cells) - 1, 1)

    def _open_quote(self, line: int) -> InputError:
        cause = "opens a quote that is never closed in its row; close it or remove it"
        return InputError(self.path, f"line {line}", cause)


def find_table(
    path: Path, score: Callable[[list[str]], int], size: InputLimit | None = None
) -> Delimited | None:
    """Take as the header the early line and separator whose cells `score` highest, above 0.

    Args:
        size: The limit for a file that will be read whole.
    """
    path.stat()  # `reading` has its own words for a missing file.
    check_file(path, size)
    encoding = _encoding(path)
    best, best_score = None, 0
    for number, line in enumerate(islice(_lines(path, encoding), _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            found_above = best is not None and best.header.line < number
            if separator == " " and (found_above or any(m in line for m in _SEPARATORS[:-1])):
                continue
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            TABLE_COLUMNS.check(len(cells), path, f"line {number}")
            if (points := score(cells)) > best_score:
                header = Row(number, cells, ended=True)
                best, best_score = Delimited(path, encoding, separator, header), points
    return best


def plain_name(cell: str) -> str:
    """A column's name in lower case with single underscores: `Time (s)` is `time_s`."""
    return re.sub(r"[^a-z0-9]+", "_", re.sub("[µμ]", "u", cell.lower())).strip("_")


def trimmed(cells: list[str]) -> list[str]:
    """`cells` without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def warn_of_lost_rows(table: Delimited, warn: Warn) -> None:
    """For a table without a header, whose damaged first rows would pass for a title."""
    above = islice(_lines(table.path, table.encoding), table.header.line - 1)
    for number, line in enumerate(above, 1):
        if sum(map(str.isdigit, line)) > 2 * sum(map(str.isalpha, line)) and line[0] != "#":
            warn(f"line {number} holds numbers but is not a whole row, and is left out")


def without_totals(rows: Iterable[Row], warn: Warn) -> Iterator[Row]:
    for row in rows:
        if row.cells[0].strip().lower() in SUMMARIES:
            warn(f"line {row.line} is a row of totals or means, and is left out")
        else:
            yield row


def width_problem(row: Row, named: int, usual: int) -> str | None:
    """Why a row's values may not stand under their names. Rows have `usual` cells, blank or not."""
    found = len(trimmed(row.cells))
    if found == named or found < named <= len(row.cells) == usual:
        return None
    cause = f"has {found} values where {named} columns are named"
    return f"is cut short: it {cause}" if not row.ended and found < named else cause


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, errors="replace") as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        while line := file.readline(TABLE_LINE.most + 2):
            if len(line) > TABLE_LINE.most + 1:
                raise InputError(path, None, f"is not a table: a line {TABLE_LINE.cause()}")
            yield line.rstrip("\x1a")  # DOS's end-of-file mark.


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
    if not start.removeprefix(codecs.BOM_UTF8).strip():
        raise InputError(path, None, "is empty")
    for magic, cause in _NOT_TEXT.items():
        if start.startswith(magic):
            raise InputError(path, None, cause)
    if len(start) == _SAMPLE_BYTES:  # End the sample between two letters, in any encoding.
        ends = (end for end in range(len(start), 0, -4) if start[end - 1] < 0x80)
        start = start[: next(ends, None)]
    return text_encoding(start)
