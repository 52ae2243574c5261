"""Hidden folders in which results are written, and the clearing of those that a kill left."""

import fcntl
import os
import re
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.[0-9a-f]{8}(?:\.(?P<host>[0-9a-f]{8}))?\.partial")
_ABANDONED_S = 24 * 3600
"""A lock may not be seen from another computer, so its folder must have been idle this long."""
_CROWDED = 1000
_crowded: set[Path] = set()
"""Folders with so many files that a process looks through them only once."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A new folder in `parent`, locked while it is in use and removed afterwards.

    The system drops the lock however the process ends, which is how a leftover is known.
    """
    parent.mkdir(parents=True, exist_ok=True)
    clear_leftovers(parent)
    folder, lock = _locked_folder(parent)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)


def clear_leftovers(parent: Path) -> bool:
    """Remove the scratch folders in `parent` whose processes have ended. Were there any?"""
    names = []
    with suppress(OSError):
        names = [] if parent in _crowded else os.listdir(parent)  # noqa: PTH208 (it is quicker)
    if len(names) > _CROWDED:
        _crowded.add(parent)
    found = filter(None, map(_NAME.fullmatch, names))
    cleared = [_clear(parent / name[0], name["host"] in (None, _host())) for name in found]
    return any(cleared)


def _locked_folder(parent: Path) -> tuple[Path, int]:
    while True:  # Another process may clear it between its making and its locking.
        folder = parent / f".{secrets.token_hex(4)}.{_host()}.partial"
        folder.mkdir()
        with suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            with suppress(OSError):  # Where there are no locks, nothing is ever cleared.
                fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def _clear(folder: Path, is_local: bool) -> bool:
    with suppress(OSError):
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            changed_s = max(path.lstat().st_mtime for path in (folder, *folder.rglob("*")))
            if is_local or time.time() - changed_s > _ABANDONED_S:
                shutil.rmtree(folder)
                return True
        finally:
            os.close(lock)
    return False


def _host() -> str:
    return f"{zlib.crc32(socket.gethostname().encode()):08x}"
