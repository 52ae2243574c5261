"""Reads a vendor's URDF or xacro, and finds the ROS packages that it names, with or without ROS."""

import os
import shlex
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import xacro
from xacro import substitution_args

from slip_control.errors import InputError


def read_robot(path: Path, arguments: str) -> ET.Element:
    """The `<robot>` element, expanded with xacro arguments such as `ur_type:=ur10e name:=ur`."""
    if not path.is_file():
        raise InputError(path, None, "no such file")
    try:
        words = [word.replace(":=", "=", 1).split("=", 1) for word in shlex.split(arguments)]
        mappings = dict(words)
    except ValueError as error:
        cause = f"must be NAME:=VALUE words, not {arguments!r}"
        raise InputError(path, "lab.robot_arguments", cause) from error

    def find(package: str) -> str:
        return str(package_folder(package, path))

    try:
        # xacro asks ROS's index for $(find ...), and offers no hook in its place.
        with mock.patch.object(substitution_args, "_eval_find", find):
            root = ET.fromstring(xacro.process_file(str(path), mappings=mappings).toxml())
    except Exception as error:  # It evaluates the file's own expressions.
        cause = " ".join(str(error).replace(f"{InputError}: {path}: ", "").split())
        hint = "; xacro's arguments go in lab.robot_arguments" if path.suffix == ".xacro" else ""
        raise InputError(path, None, f"cannot be read as URDF or xacro: {cause}{hint}") from error
    if root.tag != "robot":
        raise InputError(path, None, f"is not a URDF: it holds <{root.tag}>, not <robot>")
    return root


def mesh_path(address: str, robot: Path) -> Path:
    """The file that a `<mesh filename=...>` means."""
    if address.startswith("package://"):
        package, _, rest = address.removeprefix("package://").partition("/")
        return package_folder(package, robot) / rest
    return robot.parent / address.removeprefix("file://")


def package_folder(package: str, robot: Path) -> Path:
    """Looks above and beside the robot's file, then along ROS's search paths."""
    for folder in _places(package, robot):
        if folder.is_dir() and (folder.name == package or _package_name(folder) == package):
            return folder
    cause = f"needs the package {package}; put it beside this one, or on ROS_PACKAGE_PATH"
    raise InputError(robot, None, cause)


def _places(package: str, robot: Path) -> Iterator[Path]:
    above = robot.resolve().parents
    yield from above
    yield from (folder / package for folder in above)
    for variable, inner in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for root in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield from (Path(root), Path(root, inner, package))


def _package_name(folder: Path) -> str | None:
    try:
        return ET.parse(folder / "package.xml").findtext("name", "").strip()
    except (OSError, ET.ParseError):
        return None
