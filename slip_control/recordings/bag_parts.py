"""Which files make up a bag: one, those that its metadata lists, or those in its folder."""

import re
from pathlib import Path, PurePath

from slip_control.errors import InputError
from slip_control.limits import BAG_PARTS
from slip_control.yaml_file import read_yaml

METADATA = "metadata.yaml"
_NAME = re.compile(r"[^.].*\.(db3|mcap|bag)(\.zstd?)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?P<stem>.*_)(?P<number>\d+)(?P<suffix>\..+)")


def bag_files(path: Path) -> list[Path]:
    """The files of the bag at `path`, in no particular order. None in a folder that holds none."""
    if not path.is_dir():
        return [path]
    metadata = path / METADATA
    if metadata.is_file() and metadata.stat().st_size:
        return _listed(metadata)
    files = [file for file in sorted(path.iterdir()) if _NAME.fullmatch(file.name)]
    files = [file for file in files if file.is_file() and file.stat().st_size]
    unpacked = set(files)
    files = [file for file in files if file.with_suffix("") not in unpacked]
    BAG_PARTS.check(len(files), path)
    return files


def neighbours(path: Path) -> list[Path]:
    """The files that would come before and after this one, if a recorder numbered them."""
    if not (match := _NUMBERED.fullmatch(path.name)):
        return []
    numbers = (int(match["number"]) + step for step in (-1, 1))
    beside = (path.with_name(f"{match['stem']}{number}{match['suffix']}") for number in numbers)
    return [file for file in beside if file.is_file()]


def missing_numbers(files: list[Path]) -> list[int]:
    """Those that the files' own numbers skip."""
    matches = [match for file in files if (match := _NUMBERED.fullmatch(file.name))]
    if len(matches) < len(files) or len({match["stem"] for match in matches}) != 1:
        return []
    numbers = {int(match["number"]) for match in matches}
    span = range(min(numbers), min(max(numbers), min(numbers) + BAG_PARTS.most))
    return [number for number in span if number not in numbers]


def _listed(metadata: Path) -> list[Path]:
    try:
        names = read_yaml(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        files = [metadata.with_name(PurePath(name).name) for name in names]
    except (KeyError, TypeError) as error:
        cause = "does not list the bag's files; remove it, and those in its folder are read"
        raise InputError(metadata, None, cause) from error
    BAG_PARTS.check(len(files), metadata)
    for number, file in enumerate(files):
        if not file.is_file() and file.with_suffix("").is_file():  # Unpacked by hand.
            files[number] = file.with_suffix("")
        elif not file.is_file():
            cause = f"is missing; restore it, or remove {METADATA} to read the other files"
            raise InputError(metadata.parent, file.name, cause)
    return files
