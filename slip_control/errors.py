"""The error that users see in place of a traceback."""

from pathlib import Path

_LONGEST_SHOWN = 80


class InputError(ValueError):
    """Bad input. The command line prints the message and exits with status 2.

    Args:
        source: The file, option or topic that the input came from.
        field: The setting, column or line at fault; None when it is the source as a whole.
        cause: What is wrong and, where we know, how to fix it.
    """

    def __init__(self, source: str | Path, field: str | None, cause: str) -> None:
        super().__init__(source, field, cause)
        self.source = str(source)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return ": ".join(part for part in (self.source, self.field, self.cause) if part)


def as_input_error(error: InputError | OSError | MemoryError) -> InputError:
    """A refusal by the system, such as of a folder that cannot be entered, as users are told it."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return InputError("", None, f"out of memory. {error}".strip())
    return InputError(str(error.filename or ""), None, error.strerror or str(error))


def shown(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 3]}..."
