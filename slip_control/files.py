"""Writing results so that none is overwritten or left half-written."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slip_control.errors import InputError


def require_new_file(path: Path) -> None:
    """Refuse a path that is taken, before any work is spent on filling it."""
    if os.path.lexists(path):
        raise InputError(path, None, "already exists and is never overwritten; choose a new name")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`; it takes that name only if the block succeeds."""
    require_new_file(path)
    scratch = path.with_name(f".{path.stem}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        _publish(scratch, path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


@contextmanager
def new_files(folder: Path, names: list[str]) -> Iterator[Path]:
    """Yield a scratch folder whose files appear in `folder` together, if the block succeeds.

    Args:
        folder: May exist and hold other files.
        names: The files that the block will write; none may exist in `folder` yet.
    """
    for name in names:
        require_new_file(folder / name)
    made = not folder.exists()
    scratch = folder / f".{secrets.token_hex(4)}.partial"
    try:
        scratch.mkdir(parents=True)
        yield scratch
        for name in names:
            require_new_file(folder / name)
        for name in names:
            _publish(scratch / name, folder / name)
    except OSError as error:
        raise _unwritable(folder, error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if made and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _publish(scratch: Path, path: Path) -> None:
    try:
        os.link(scratch, path)  # Unlike a rename, this fails if another process got there first.
    except OSError:
        require_new_file(path)
        scratch.rename(path)  # FAT and some network mounts have no hard links.


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(path, None, f"cannot be written: {error.strerror or error}")
