"""A first look at the files that a command line names, before anything heavy is imported.

Each reader holds its own limits too. This makes the refusal quick, and the same in every command.
"""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from slip_control.limits import (
    JSON_BYTES,
    LIST_BYTES,
    MESH_BYTES,
    SERIES_BYTES,
    XML_BYTES,
    YAML_BYTES,
    InputLimit,
    check_file,
    is_shell_pipe,
)

_SIZES = {
    **dict.fromkeys((".yaml", ".yml"), YAML_BYTES),
    **dict.fromkeys((".urdf", ".xacro", ".xml"), XML_BYTES),
    **dict.fromkeys((".stl", ".obj", ".ply"), MESH_BYTES),
    ".json": JSON_BYTES,
}
_TABLES = {"--loads": LIST_BYTES, "--pairs": LIST_BYTES, "--forces": SERIES_BYTES}
"""By the option before it, since a table's suffix does not tell it from a recording."""
_TAKE_LABELS = ("train", "evaluate")
_USERS_OPTION = re.compile(r"(--\w+=)?[\w.]*\.options\.[^=]*=")
"""A user's class reads these, and may well want a device or a large file."""


def check_named_files(arguments: Sequence[str]) -> None:
    """Refuse a device, a named pipe, or a file past a limit, alone or after an equals sign."""
    for position, (before, argument) in enumerate(pairwise(["", *arguments])):
        option, _, value = argument.partition("=")
        table = _TABLES.get(before) or _TABLES.get(option)
        if position == 1 and before in _TAKE_LABELS:
            table = table or LIST_BYTES
        if before == "--set" and value.lstrip().startswith(("[", "{", "&")):
            from slip_control.yaml_text import check_yaml

            check_yaml(value, "--set", option.strip())
        if _USERS_OPTION.match(argument):
            continue
        for name in {argument, argument.rpartition("=")[2]}:
            if os.path.exists(name) and not os.path.isdir(name):  # noqa: PTH110, PTH112 (they never raise)
                _check(Path(name), table)


def _check(path: Path, table: InputLimit | None) -> None:
    size = table or _SIZES.get(path.suffix.lower())
    if is_shell_pipe(path) or not check_file(path, size):
        return
    if size is YAML_BYTES:
        from slip_control.stored import read_text
        from slip_control.yaml_text import check_yaml

        check_yaml(read_text(path), path)
    elif size is XML_BYTES:
        from slip_control.xml_limits import check_xml

        check_xml(path)
