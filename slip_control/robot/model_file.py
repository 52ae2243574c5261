"""The URDF or xacro that a hand file or an arm file names."""

import shlex
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from slip_control.resources import resource
from slip_control.robot.vendor_file import mesh_path, read_robot
from slip_control.settings import Settings

_OURS = "package://slip_control/"


class ModelFile(Settings):
    """A robot description, and how to expand it."""

    file: str
    """From the folder of the file that names it, or `package://slip_control/...` for ours."""
    arguments: dict[str, str | float] = Field(default_factory=dict)
    """For xacro."""

    @field_validator("file")
    @classmethod
    def _from_its_folder(cls, file: str, info: ValidationInfo) -> str:
        folder: Any = (info.context or {}).get("folder")
        if folder is None or file.startswith("package://"):
            return file
        return str((folder / Path(file).expanduser()).resolve())

    @property
    def path(self) -> Path:
        if self.file.startswith(_OURS):
            return resource(self.file.removeprefix(_OURS))
        return mesh_path(self.file, Path.cwd() / "robot")

    def read(self) -> ET.Element:
        """The `<robot>` element, with its meshes named by absolute paths."""
        arguments = shlex.join(f"{name}:={value}" for name, value in self.arguments.items())
        root = read_robot(self.path, arguments)
        for mesh in root.iter("mesh"):
            mesh.set("filename", str(mesh_path(mesh.get("filename", ""), self.path)))
        return root
