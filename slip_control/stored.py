"""Versioned JSON files: models, calibrations and results. Plain data, never pickles."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

from bs4 import UnicodeDammit
from pydantic import BaseModel, ValidationError

from slip_control.errors import InputError
from slip_control.files import new_file
from slip_control.limits import (
    JSON_BYTES,
    NESTING,
    SERIES_BYTES,
    InputLimit,
    check_file,
    is_shell_pipe,
)

Model = TypeVar("Model", bound=BaseModel)
_JSON_TOKENS = re.compile(r'[][{}]|"(?:[^"\\]|\\.)*+"?')
"""Brackets, and the strings in which they do not count."""
_LEVELS = {"[": 1, "{": 1, "]": -1, "}": -1}


def text_encoding(data: bytes) -> str:
    """The one that a byte-order mark names, or else Unicode if that fits, or Windows-1252.

    Text decoded with it still starts with its mark, U+FEFF.
    """
    choices = [json.detect_encoding(data), "cp1252", "latin-1"]
    return str(UnicodeDammit(data or b" ", user_encodings=choices).original_encoding)


def read_text(path: Path, size: InputLimit = SERIES_BYTES) -> str:
    """A text file as editors save it: UTF-8, Windows-1252, or Unicode with a byte-order mark."""
    if not is_shell_pipe(path):
        check_file(path, size)
    try:
        with path.open("rb") as stream:
            raw = stream.read(size.most + 1)
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}") from error
    if not size.allows(len(raw)):
        raise InputError(path, None, size.cause())
    text = raw.decode(text_encoding(raw), errors="replace").removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(path, None, "is not a text file")
    if not text.strip():
        raise InputError(path, None, "is empty")
    return text


def check_version(path: Path | str, version: Any, newest: int) -> None:
    """Refuse a format version that this release cannot know."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}(\.0)?", str(version)):  # Tools may write 1.0 or "1".
        raise InputError(path, "version", f"must be a whole number from 1, not {version!r}")
    if float(version) > newest:
        cause = f"is {version}, but this release reads up to {newest}; upgrade slip_control"
        raise InputError(path, "version", cause)


def read_json(path: Path) -> Any:
    """A file's plain data. A key that is given twice is refused."""

    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(path, key, "is given twice")
        return fields

    text = read_text(path, JSON_BYTES).rstrip("\x1a")
    depth = 0
    for token in _JSON_TOKENS.finditer(text):
        depth += _LEVELS.get(token[0], 0)
        if depth > NESTING.most:
            raise InputError(path, None, NESTING.cause())
    try:
        return json.loads(text, object_pairs_hook=as_dict)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(path, None, f"is not JSON, or is cut short: {error}") from error


def load_json(path: Path, model: type[Model]) -> Model:
    """Read a file whose `format` and `version` must fit the defaults of `model`'s fields."""
    content = read_json(path)
    expected = model.model_fields["format"].default
    if not isinstance(content, dict) or content.get("format") != expected:
        raise InputError(path, "format", f"must be {expected!r}; this is another kind of file")
    check_version(path, content.get("version"), model.model_fields["version"].default)
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or None
        raise InputError(path, field, first["msg"].removeprefix("Value error, ")) from error


def save_json(path: Path, content: BaseModel) -> None:
    """Write a new file with one line per top-level field."""
    fields = content.model_dump(mode="json").items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields)
    with new_file(path) as scratch:
        scratch.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
