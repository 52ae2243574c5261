"""Finds `config/`, `urdf/` and `launch/` in a checkout, a pip install or a colcon workspace."""

from functools import cache
from pathlib import Path


@cache
def share_directory() -> Path:
    """The folder that holds `config/`, `urdf/` and `launch/`."""
    here = Path(__file__).resolve()
    installed = (parent / "share" / "slip_control" for parent in here.parents)
    for folder in (here.parents[1], *installed):
        if (folder / "package.xml").is_file() and (folder / "urdf").is_dir():
            return folder
    raise FileNotFoundError(f"share/slip_control is missing above {here}; reinstall the package")


def resource(*parts: str) -> Path:
    """The path of a shipped file, such as `resource("urdf", "robot.urdf.xacro")`."""
    return share_directory().joinpath(*parts)
