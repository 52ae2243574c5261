"""A place for Numba's and Matplotlib's caches where the install and the home are read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from slip_control.files import can_write_in


def private_folder() -> Path | None:
    """This user's own folder among the temporary files, or None if there can be none.

    Compiled code is loaded from it, so one that another user could have filled is not used.
    """
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"slip_control-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid():
            return None if status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) else folder
    return None


def place_matplotlib_cache() -> None:
    """Without a writable folder it would warn, and list the fonts anew in every process."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (it never raises)
    usual = [
        Path(os.environ.get(variable) or home / name, "matplotlib")
        for variable, name in (("XDG_CONFIG_HOME", ".config"), ("XDG_CACHE_HOME", ".cache"))
    ]
    if not all(map(can_write_in, usual)) and (folder := private_folder()):
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))
