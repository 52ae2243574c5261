"""`journal.jsonl`: a line for each finished trial, on the disk before the trial counts as done."""

import fcntl
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError, model_validator

from slip_control.errors import InputError
from slip_control.stored import check_version

JOURNAL = "journal.jsonl"
VERSION = 1


class Entry(BaseModel):
    """A line of the journal: a finished trial's `result`, or its `error`."""

    version: int = VERSION
    trial: int
    result: dict[str, Any] | None = None
    error: str | None = None
    traceback: str | None = None
    host: str | None = None

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if (self.result is None) == (self.error is None):
            raise ValueError("it must have a result or an error")
        return self


def read_journal(
    folder: Path, wanted: Collection[int], say: Callable[[str], None]
) -> dict[int, Entry]:
    """All its entries by trial. A line that is torn or damaged counts as a trial not yet run.

    Args:
        say: Told of such lines, if any of the `wanted` trials is missing.
    """
    path = folder / JOURNAL
    entries: dict[int, Entry] = {}
    try:
        lines = path.read_bytes().splitlines() if path.exists() else []
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}") from error
    damaged = 0
    for line in filter(bytes.strip, lines):
        try:
            entry = Entry.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError:
            damaged += 1
            continue
        check_version(path, entry.version, VERSION)
        entries.setdefault(entry.trial, entry)
    if damaged and not all(trial in entries for trial in wanted):
        say(f"{path}: skipped {damaged} cut or damaged lines; their trials count as not yet run")
    return entries


class Journal:
    """A folder's journal, open for appending. It keeps any other run out until it is closed."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a+b", buffering=0)
        except OSError as error:
            raise InputError(folder, None, f"cannot be written: {error.strerror}") from error
        with suppress(OSError):  # Some network mounts have no locks.
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                self.close()
                raise InputError(
                    folder, None, "another sweep, data set or verification is running in it"
                ) from error

    def add(self, entry: Entry) -> None:
        line = entry.model_dump_json().encode() + b"\n"
        try:
            size = os.fstat(self._file.fileno()).st_size
            if size and os.pread(self._file.fileno(), 1, size - 1) != b"\n":
                line = b"\n" + line  # Apart from the line that a kill tore.
            while line:
                line = line[self._file.write(line) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(self._path, None, f"cannot be written: {error.strerror}") from error

    def close(self) -> None:
        self._file.close()
