"""Choosing the reader for a path by what it holds."""

from pathlib import Path

from slip_control.errors import InputError
from slip_control.recordings.bag import BagRecording
from slip_control.recordings.recording import Recording, reading
from slip_control.recordings.storage import BAG_MAGICS


def open_recording(path: str | Path) -> Recording:
    """Open a bag."""
    path = Path(path)
    with reading(path):
        if path.is_dir() or path.open("rb").read(16).startswith(BAG_MAGICS):
            return BagRecording(path)
    raise InputError(path, None, "is not a bag")
