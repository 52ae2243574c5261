"""Columns that a reader does not know, but whose names suggest a time that it lacks."""

import re

from slip_control.recordings.delimited import plain_name

_CLOCK = r"t|ts|time|times|(time)?stamps?|clock|elapsed|[mun]?secs?|(milli)?seconds|millis|ms"
_FILLER = (
    rf"{_CLOCK}|s|[un]s|min|frames?|row|samples?|index|idx|rel|relative|abs|absolute|est|estimated|"
    r"approx|true|manual|video|at|in|of|slip"
)
"""Words that leave a time a time. With any other after it, as in `start_force_n`, it is none."""
_REST = rf"(_({_FILLER})){{0,3}}"
_MOMENTS = {
    "end": r"end(s|ed|ing)?|stop(s|ped)?|until|finish(ed)?|(?<![a-z]_)to|t_?to|t1",
    "onset": r"\w*onsets?|(t|time)_?(of_)?slip|"
    rf"slip(s|ped|ping)?(_?(start|begin)[a-z]*|_from|_({_FILLER})|time)",
    "start": r"start(s|ed|ing)?|begin(s|ning)?|from|t0",
    "offset": r"offsets?",
}
_PATTERNS = {
    meaning: re.compile(rf"(\w+_)?(t|time)?({words})(time)?{_REST}")
    for meaning, words in _MOMENTS.items()
} | {"time": re.compile(rf"(({_FILLER}|event)_){{0,3}}({_CLOCK}){_REST}")}
_LIKE_TIME = re.compile(rf"(\w+_)?(t|time)?({_CLOCK})(time)?(_\w+)?")


def suggested_time(cell: str) -> str | None:
    """`onset`, `start`, `end`, `offset` or `time`, if a header's cell names no more than that."""
    name = _words(cell)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)


def like_a_time(header: list[str]) -> str | None:
    """For a table that needs a time and has none: the first cell with a word for one."""
    return next((cell.strip() for cell in header if _LIKE_TIME.fullmatch(_words(cell))), None)


def _words(cell: str) -> str:
    return plain_name(re.sub("(?<=[a-z])(?=[A-Z])", "_", cell[:100]))
