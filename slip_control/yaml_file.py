"""YAML as users write it: scenarios, and the files of hands, arms and sensors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from slip_control.errors import InputError, shown
from slip_control.limits import YAML_BYTES
from slip_control.resources import resource
from slip_control.stored import check_version, read_text
from slip_control.yaml_text import parse_yaml as parse_yaml

Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path) -> Any:
    """A file's plain data."""
    return parse_yaml(read_text(path, YAML_BYTES), path, None)


def shipped_names(folder: str) -> list[str]:
    """The names of the YAML files in a folder of `config/`."""
    return sorted(path.stem for path in resource("config", folder).glob("*.yaml"))


def shipped_or_file(folder: str, name: str | Path) -> Path:
    """The shipped file of that name in a folder of `config/`, or else the user's own."""
    if name in (shipped := shipped_names(folder)):
        return resource("config", folder, f"{name}.yaml")
    try:
        Path(name).stat()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        cause = f"no such file; the shipped {folder} are {', '.join(shipped)}"
        raise InputError(name, None, cause) from error
    except OSError as error:
        raise InputError(name, None, f"cannot be read: {error.strerror}") from error
    return Path(name)


def load_spec(folder: str, name: str | Path, model: type[Model]) -> Model:
    """A shipped file or the user's. Its name defaults to the file's.

    The file's own folder is given to the validators as the context `folder`.
    """
    path = shipped_or_file(folder, name)
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(path, None, f"must hold fields; config/{folder} has examples")
    return parse_spec({"name": path.stem} | content, model, path, {"folder": path.parent})


def parse_spec(
    content: Mapping[str, Any], model: type[Model], source: str | Path, context: Any = None
) -> Model:
    """Check plain data against a model that has a `format` and a `version`."""
    expected, newest = (model.model_fields[key].default for key in ("format", "version"))
    if content.get("format", expected) != expected:
        raise InputError(source, "format", f"must be {expected!r}; this is another kind of file")
    check_version(source, content.get("version", newest), newest)
    try:
        return model.model_validate(content, context=context)
    except ValidationError as error:
        raise first_error(error, source) from error


def first_error(error: ValidationError, source: str | Path) -> InputError:
    """The first thing that pydantic found wrong, as users are told it."""
    errors = error.errors()
    # A misspelt field is also a missing one, and the misspelling is the more useful to hear of.
    first = next((one for one in errors if one["type"] == "extra_forbidden"), errors[0])
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    said = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if first["type"] in ("missing", "extra_forbidden"):
        said = "is required" if first["type"] == "missing" else "is not a known field"
    elif first["type"] == "invalid_key":
        said = "is not a field's name; if it is part of a number, write that with a decimal point"
    elif first["type"] != "value_error":
        said += f", not {shown(first['input'])}"
    return InputError(source, ".".join(map(str, first["loc"])) or None, said)
