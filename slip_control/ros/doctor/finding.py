"""The outcome of one check."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """The severity of a finding."""

    OK = "ok"
    SKIP = "skip"
    """It could not be checked here."""
    WARN = "warn"
    """The stack runs, but less well than it could."""
    FAIL = "fail"


@dataclass(frozen=True)
class Finding:
    """The outcome of one check.

    Attributes:
        check: What was looked at, such as `fingertip th`.
        found: What was seen.
        fix: What to do about it. Every warning and failure has one.
    """

    check: str
    level: Level
    found: str
    fix: str = ""
