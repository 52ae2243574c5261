"""Choosing the reader for a path by what it holds."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from slip_control.errors import InputError
from slip_control.recordings.bag import BagRecording, NoFramesError
from slip_control.recordings.bag_parts import METADATA, bag_files
from slip_control.recordings.biotac.matlab import MatlabRecording
from slip_control.recordings.choice import Choice
from slip_control.recordings.drivers.bag import DriverBag
from slip_control.recordings.mat_file import MATLAB_MAGIC
from slip_control.recordings.recording import Recording, reading
from slip_control.recordings.rig import RigSpec
from slip_control.recordings.storage import is_bag_file
from slip_control.recordings.tables.recording import open_tables
from slip_control.tactile.registry import load_sensor


def open_recording(path: str | Path, settings: Mapping[str, Any] | None = None) -> Recording:
    """Open a bag, a table or a MATLAB file, whatever its suffix, or a folder with a table a pad.

    Args:
        settings: By dotted key. Those of `robot.*` say what made a recording that does not say so
            itself: `robot.sensor`, `robot.hand`, `robot.sensor_columns` and `robot.sensor_topics`.

    Raises:
        InputError: Here or, for damage further into the file, while iterating.
    """
    path, choice = Path(path), Choice.of(settings)
    with reading(path):
        if path.is_dir():
            return _open_folder(path, choice)
        if path.exists() and not path.is_file():
            raise InputError(path, None, "is a pipe or a device; save the recording to a file")
        with path.open("rb") as file:
            start = file.read(32)
        if is_bag_file(path):
            return _open_bag(path, choice)
        if start.startswith(b"rosbag2_bagfile_information"):
            return _open_bag(path.parent, choice)
        if start.startswith(MATLAB_MAGIC):
            return MatlabRecording(path)
        tables = open_tables(path, choice)
        assert tables is not None
        return tables


def _open_bag(path: Path, choice: Choice) -> Recording:
    """Our own frames and a BioTac's come first, unless another sensor is named."""
    with suppress(NoFramesError):
        recording = BagRecording(path)
        if recording.metadata or not choice.names_other_sensor():
            return recording
    if choice.names_other_sensor():
        with suppress(NoFramesError):  # Our frames, recorded without the loop's settings.
            sensor = load_sensor(choice.settings.sensor)
            return BagRecording(path, RigSpec.of(choice.settings.load(), sensor))
    return DriverBag(path, choice)


def _open_folder(path: Path, choice: Choice) -> Recording:
    if not (path / METADATA).is_file() and (tables := open_tables(path, choice)):
        return tables
    if bag_files(path):
        return _open_bag(path, choice)
    cause = "is a folder without a bag, and without a table for each pad; name the recordings in it"
    raise InputError(path, None, cause)
