"""The URDF, xacro or MJCF that a hand file or an arm file names."""

import hashlib
import shlex
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from slip_control.errors import InputError
from slip_control.remembered import remembered
from slip_control.resources import resource, share_directory
from slip_control.robot import urdf_tree as tree
from slip_control.robot.model_repair import (
    JointCorrection,
    check_numbers,
    correct_joints,
    supply_masses,
)
from slip_control.robot.placement import Name
from slip_control.robot.vendor_file import MissingPackageError, mesh_path, read_model
from slip_control.settings import Settings

_PACKAGE = "package://"
_OURS = f"{_PACKAGE}slip_control/"


class ModelFile(Settings):
    """A robot description, how to expand it, and what to put right in it."""

    file: str
    """From the folder of the file that names it, or `package://NAME/...`."""
    source: str = ""
    """Where a user who lacks the file can get it."""
    arguments: dict[str, str | float] = Field(default_factory=dict)
    """For xacro."""
    root: Name = ""
    """Only this link and what it carries are taken."""
    joints: dict[Name, JointCorrection] = Field(default_factory=dict)
    """By shell patterns of their names."""
    links: dict[Name, Name] = Field(default_factory=dict)
    """New names for links, as for one that the arm has too. The rest of the file uses these."""
    search: str = ""
    """A folder that may hold its packages. `robot.model_path` sets it."""

    @field_validator("file", "search")
    @classmethod
    def _from_its_folder(cls, file: str, info: ValidationInfo) -> str:
        folder: Any = (info.context or {}).get("folder")
        if folder is None or not file or file.startswith(_PACKAGE):
            return file
        return str((folder / Path(file).expanduser()).resolve())

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_xacro_spells_them(cls, arguments: Any) -> Any:
        if not isinstance(arguments, dict):
            return arguments
        return {k: str(v).lower() if isinstance(v, bool) else v for k, v in arguments.items()}

    @property
    def is_ours(self) -> bool:
        return self.file.startswith(_OURS)

    @property
    def path(self) -> Path:
        if self.is_ours:
            return resource(self.file.removeprefix(_OURS))
        try:
            return mesh_path(self.file, Path.cwd() / "robot", self.search)
        except MissingPackageError as error:
            where = f"is not in {self.search}, nor" if self.search else "is not"
            get = f"Get it from {self.source}, and set" if self.source else "Set"
            cause = f"the description {error.package} {where} on ROS's package paths. "
            cause += f"{get} robot.model_path to the folder that holds it"
            raise InputError("robot.model_path", None, cause) from error

    def read(self) -> ET.Element:
        """The `<robot>` element, corrected, with its meshes named by `file://` and their paths."""
        path = self.path
        if self.source and not path.is_file():
            raise InputError(path, None, f"no such file; it comes with {self.source}")
        arguments = shlex.join(f"{name}:={value}" for name, value in self.arguments.items())
        if self.is_ours and path.resolve().is_relative_to(_our_models().resolve()):
            root = ET.fromstring(_expanded(path, arguments, _digest_of_ours()))
        else:
            root = read_model(path, arguments, self.search)
        if self.is_ours and not (self.root or self.joints or self.links):
            return root
        root[:] = [part for part in root if part.tag in ("link", "joint", "material")]
        tree.require_a_tree(root, path)
        check_numbers(root, path)
        self._choose_links(root, path)
        correct_joints(root, self.joints, path)
        supply_masses(root)
        for mesh in root.iter("mesh"):
            mesh.set("filename", self._located(mesh.get("filename", ""), path))
        return root

    def _located(self, address: str, model: Path) -> str:
        """A package that was copied under another name is known by the file in it."""
        try:
            return f"file://{mesh_path(address, model, self.search).absolute()}"
        except MissingPackageError:
            inside = address.removeprefix(_PACKAGE).partition("/")[2]
            files = (folder / inside for folder in model.absolute().parents)
            return next((f"file://{file}" for file in files if file.is_file()), address)

    def _choose_links(self, root: ET.Element, path: Path) -> None:
        links = tree.names(root, "link")
        for field, named in (("root", {self.root} - {""}), ("links", set(self.links))):
            if unknown := named - links:
                raise InputError(path, f"model.{field}", f"{min(unknown)} is not one of its links")
        if self.root:
            tree.remove_links(root, links - set(tree.links_from(root, self.root)))
        for where, key in (("link", "name"), ("joint/parent", "link"), ("joint/child", "link")):
            for element in root.findall(where):
                element.set(key, self.links.get(element.attrib[key], element.attrib[key]))
        if len(tree.names(root, "link")) != len(root.findall("link")):
            raise InputError(path, "model.links", "two links have the same name")


@remembered
def _expanded(path: Path, arguments: str, digest: str) -> str:
    """One of our own models, whose macros take xacro a while. `digest` tells when they change."""
    return ET.tostring(read_model(path, arguments), "unicode")


def _digest_of_ours() -> str:
    files = filter(Path.is_file, sorted(_our_models().rglob("*")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _our_models() -> Path:
    return share_directory() / "urdf"
