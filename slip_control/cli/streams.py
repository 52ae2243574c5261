"""Standard output and standard error that are closed, full, or no longer read."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from slip_control.errors import InputError


class _Guarded:
    """A stream whose failure does not interrupt the command, so that its files are still written.

    Attributes:
        failure: The first, after which output is dropped.
        ends_with_reader: A closed pipe ends the command quietly, as it ends any Unix tool.
    """

    def __init__(self, stream: TextIO, *, ends_with_reader: bool) -> None:
        self._stream = stream
        self.ends_with_reader = ends_with_reader
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self.failure = self.failure or error
            with suppress(OSError):  # Python flushes once more as it exits.
                _point_at_nothing(self._stream.fileno())
            if isinstance(error, BrokenPipeError) and self.ends_with_reader:
                raise SystemExit(128 + signal.SIGPIPE) from None


@contextmanager
def guarded_streams() -> Iterator[None]:
    """If standard output was full, raises `InputError` once the block has ended."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:  # Otherwise a file of results would get its number, and its output.
            _point_at_nothing(number)
    before = sys.stdout, sys.stderr
    for stream in before:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    output = _Guarded(sys.stdout or io.StringIO(), ends_with_reader=True)
    sys.stdout = output
    sys.stderr = _Guarded(sys.stderr or io.StringIO(), ends_with_reader=False)
    try:
        yield
    except SystemExit:
        output.flush()
        if output.failure and not isinstance(output.failure, BrokenPipeError):
            cause = f"cannot be written: {output.failure.strerror}"
            raise InputError("standard output", None, cause) from None
        raise
    finally:
        sys.stdout, sys.stderr = before


def _point_at_nothing(number: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    if nothing == number:
        os.set_inheritable(number, True)
    else:
        os.dup2(nothing, number)
        os.close(nothing)
