"""Writing results so that none is overwritten or left half-written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from slip_control.errors import InputError
from slip_control.scratch import scratch_folder

_LONGEST_NAME = 255
"""Bytes, on every common file system."""


def require_new_file(path: Path) -> None:
    """Refuse a path that is taken or cannot be written, before any work is spent on filling it."""
    try:
        path.lstat()
    except FileNotFoundError:
        if any(len(os.fsencode(part)) > _LONGEST_NAME for part in path.parts):
            raise InputError(path, None, "cannot be written: File name too long") from None
        if not can_write_in(path.parent):
            raise InputError(path, None, "cannot be written: its folder is read-only") from None
    except NotADirectoryError as error:
        raise _unwritable(path.parent, error) from error
    except OSError as error:
        raise _unwritable(path, error) from error
    else:
        raise InputError(path, None, "already exists and is never overwritten; choose a new name")


def can_write_in(folder: Path) -> bool:
    """Whether a file could be made there, once the folders that are missing have been."""
    nearest = next((one for one in (folder, *folder.parents) if os.path.lexists(one)), folder)
    return os.access(nearest, os.W_OK | os.X_OK)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path near `path`; it takes that name only if the block succeeds."""
    require_new_file(path)
    try:
        with scratch_folder(path.parent) as scratch:
            yield scratch / path.name
            _publish(scratch / path.name, path)
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def new_files(folder: Path, names: list[str]) -> Iterator[Path]:
    """Yield a scratch folder whose files appear in `folder` together, if the block succeeds.

    Args:
        folder: May exist and hold other files.
        names: The files that the block will write; none may exist in `folder` yet.
    """
    for name in names:
        require_new_file(folder / name)
    made = not os.path.lexists(folder)
    try:
        with scratch_folder(folder) as scratch:
            yield scratch
            for name in names:
                require_new_file(folder / name)
            for name in names:
                _publish(scratch / name, folder / name)
    except OSError as error:
        raise _unwritable(folder, error) from error
    finally:
        if made:
            with suppress(OSError):  # Unless it is empty.
                folder.rmdir()


def _publish(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)  # Unlike a rename, this fails if another process got there first.
    except OSError:
        require_new_file(path)
        scratch.rename(path)  # FAT and some network mounts have no hard links.


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(path, None, f"cannot be written: {error.strerror or error}")
