"""Which software is running. A version number alone hides every edit between two releases."""

import hashlib
import platform
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

from slip_control import __version__
from slip_control.resources import share_directory

NUMERICAL = ("mujoco", "numpy", "scipy", "numba", "mink")
"""The libraries whose release can change a trial's numbers."""

_PACKAGE = Path(__file__).resolve().parent


@cache
def software() -> dict[str, str]:
    """Versions by name. `source` is a digest of our code, robot description and shipped models."""
    found = {"slip_control": __version__, "source": _source_digest(), "commit": _commit()}
    found |= {"python": platform.python_version()} | {name: _version(name) for name in NUMERICAL}
    return {name: value for name, value in found.items() if value}


def software_differences(wanted: dict[str, str], found: dict[str, str]) -> list[str]:
    """In words, each difference that could change a result."""
    return [
        f"{name} {found.get(name, 'missing')}, not {wanted.get(name, 'missing')}"
        for name in ("slip_control", "source", *NUMERICAL)
        if wanted.get(name) != found.get(name)
    ]


def file_digest(path: str | Path) -> str | None:
    """The file's SHA-256, or None if it cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


def _source_digest() -> str:
    """The same in a checkout and in any install made from it."""
    digest, share = hashlib.sha256(), share_directory()
    for root, pattern in ((_PACKAGE, "**/*.py"), (share, "urdf/*"), (share, "config/models/*")):
        for name in sorted(path.relative_to(root).as_posix() for path in root.glob(pattern)):
            if not Path(name).name.startswith("."):
                digest.update(f"{name} {file_digest(root / name)}\n".encode())
    return digest.hexdigest()[:12]


def _commit() -> str:
    if not (_PACKAGE.parent / ".git").exists():
        return ""
    command = ["git", "-C", str(_PACKAGE.parent), "rev-parse", "--short=12", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return ""
