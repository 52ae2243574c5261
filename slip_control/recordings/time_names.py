"""Columns that a reader does not know, but whose names suggest a time that it lacks."""

import re

from slip_control.recordings.delimited import plain_name

_WORDS = {
    "end": r"end(s|ed|ing)?|stop(s|ped)?|until|finish(ed)?|(?<![a-z]_)to|t_?to|t1",
    "onset": r"\w*onsets?|slip(s|ped|ping)?(_\w+)?_?(t|time|s|ms|secs?|seconds|at|start\w*|"
    r"begin\w*|frame|from)|(t|time)_?(of_)?slip",
    "start": r"start(s|ed|ing)?|begin(s|ning)?|from|t0",
    "time": r"t|ts|time|times|(time)?stamps?|clock|elapsed|[mun]?secs?|(milli)?seconds|millis|ms",
}
_PATTERNS = {
    meaning: re.compile(rf"(\w+_)?(?:t|time)?({words})(time)?(_\w+)?")
    for meaning, words in _WORDS.items()
}


def suggested_time(cell: str) -> str | None:
    """`onset`, `start`, `end` or `time`, if a header's cell reads like one."""
    name = plain_name(re.sub("(?<=[a-z])(?=[A-Z])", "_", cell))
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)


def like_a_time(header: list[str]) -> str | None:
    """The first cell that reads like a time."""
    return next((cell.strip() for cell in header if suggested_time(cell) == "time"), None)
