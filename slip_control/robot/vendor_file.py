"""Reads a vendor's URDF or xacro, and finds the ROS packages that it names, with or without ROS."""

import glob
import os
import shlex
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import xacro
from xacro import substitution_args

from slip_control.errors import InputError
from slip_control.limits import LINKS, XACRO_CALLS, XML_ELEMENTS, InputLimit
from slip_control.xml_limits import check_xml

_DEEPEST = 4
"""How many folders down in `robot.model_path` a package may lie."""


class MissingPackageError(InputError):
    """A description names a package that is nowhere to be found."""

    package = ""


def read_model(path: Path, arguments: str, search: str = "") -> ET.Element:
    """As `read_robot`, for the model of a hand file or an arm file, which may be MJCF too."""
    if path.is_file() and _is_mjcf(path):
        from slip_control.robot.mjcf_file import read_mjcf  # It loads MuJoCo.

        return read_mjcf(path)
    return read_robot(path, arguments, search, "model.arguments")


def _is_mjcf(path: Path) -> bool:
    check_xml(path)
    try:
        with path.open("rb") as file:
            return next(ET.iterparse(file, ("start",)))[1].tag == "mujoco"
    except (OSError, ET.ParseError, ValueError, LookupError):
        return False


def read_robot(
    path: Path, arguments: str, search: str = "", setting: str = "lab.robot_arguments"
) -> ET.Element:
    """The `<robot>` element, expanded with xacro arguments such as `ur_type:=ur10e name:=ur`.

    Args:
        search: A folder that may hold the packages that it names.
        setting: Where the user gave the arguments.
    """
    if path.is_dir() or not path.exists():
        cause = (
            "is a folder; name the URDF, xacro or MJCF in it" if path.is_dir() else "no such file"
        )
        raise InputError(path, None, cause)
    check_xml(path)
    try:
        words = [word.replace(":=", "=", 1).split("=", 1) for word in shlex.split(arguments)]
        mappings = dict(words)
    except ValueError as error:
        cause = f"must be NAME:=VALUE words, not {arguments!r}"
        raise InputError(path, setting, cause) from error

    def find(package: str) -> str:
        return str(package_folder(package, path, search))

    try:
        # xacro asks ROS's index for $(find ...), and offers no hook in its place.
        with mock.patch.object(substitution_args, "_eval_find", find), _within_limits(path):
            root = ET.fromstring(xacro.process_file(str(path), mappings=mappings).toxml())
    except _PastLimit as stop:
        raise stop.error from None
    except Exception as error:  # It evaluates the file's own expressions.
        cause = " ".join(str(error).replace(f"{InputError}: {path}: ", "").split())
        hint = f"; xacro's arguments go in {setting}" if path.suffix == ".xacro" else ""
        raise InputError(path, None, f"cannot be read as URDF or xacro: {cause}{hint}") from error
    if root.tag != "robot":
        raise InputError(path, None, f"is not a URDF: it holds <{root.tag}>, not <robot>")
    LINKS.check(len(root.findall("link")), path)
    return root


class _PastLimit(BaseException):
    """Carries an error out through xacro, which would wrap any `Exception` in its own."""

    def __init__(self, error: InputError) -> None:
        self.error = error


@contextmanager
def _within_limits(path: Path) -> Iterator[None]:
    """Count what xacro expands, and check what it includes. It offers no hooks for either."""
    expand, call, parse = xacro.eval_all, xacro.handle_macro_call, xacro.parse
    counts = Counter[InputLimit]()

    def count(limit: InputLimit) -> None:
        counts[limit] += 1
        if counts[limit] > limit.most:
            raise _PastLimit(InputError(path, None, limit.cause()))

    def counted_expand(*arguments: Any) -> Any:
        count(XML_ELEMENTS)
        return expand(*arguments)

    def counted_call(node: Any, *arguments: Any) -> Any:
        if node.tagName.startswith("xacro:"):
            count(XACRO_CALLS)
        return call(node, *arguments)

    def checked_parse(text: Any, filename: str | None = None) -> Any:
        try:
            file = Path(getattr(xacro, "root_dir", ""), filename or "")
            if text is None and file.exists() and file != path:
                check_xml(file)
        except InputError as error:
            raise _PastLimit(error) from None
        return parse(text, filename)

    with mock.patch.multiple(
        xacro, eval_all=counted_expand, handle_macro_call=counted_call, parse=checked_parse
    ):
        yield


def mesh_path(address: str, robot: Path, search: str = "") -> Path:
    """The file that a `<mesh filename=...>` means."""
    if address.startswith("package://"):
        package, _, rest = address.removeprefix("package://").partition("/")
        return package_folder(package, robot, search) / rest
    return robot.parent / address.removeprefix("file://")


def package_folder(package: str, robot: Path, search: str = "") -> Path:
    """Looks above the robot's file, in `search`, beside the file, and along ROS's search paths."""
    for folder in _places(package, robot, search):
        if folder.is_dir() and (folder.name == package or _package_name(folder) == package):
            return folder
    cause = f"needs the package {package}; put it beside this one, or on ROS_PACKAGE_PATH"
    error = MissingPackageError(robot, None, cause)
    error.package = package
    raise error


def _places(package: str, robot: Path, search: str) -> Iterator[Path]:
    above = robot.resolve().parents
    yield from above
    if search:
        yield Path(search)
        for depth in range(_DEEPEST):
            level = "*/" * depth
            yield from sorted(Path(search).glob(level + glob.escape(package or ".none")))
            yield from sorted(file.parent for file in Path(search).glob(f"{level}*/package.xml"))
    yield from (folder / package for folder in above)
    for variable, inner in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for root in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield from (Path(root), Path(root, inner, package))


def _package_name(folder: Path) -> str | None:
    try:
        return ET.parse(folder / "package.xml").findtext("name", "").strip()
    except (OSError, ET.ParseError):
        return None
