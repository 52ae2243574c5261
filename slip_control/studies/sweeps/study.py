"""A study: the options of `sweep`, kept in a YAML file."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from slip_control.errors import InputError
from slip_control.limits import YAML_BYTES
from slip_control.recordings.provenance import named_files
from slip_control.resources import resource
from slip_control.stored import check_version, read_text
from slip_control.studies.sweeps.axes import split_list
from slip_control.studies.sweeps.plan import SCENARIO
from slip_control.studies.sweeps.planning import Request
from slip_control.trials.scenario import parse_override, shipped_scenarios
from slip_control.yaml_text import compose_yaml

VERSION = 1
_FIELDS = ("version", "scenario", "set", "vary", "draw", "repeats", "seed", "paired")
_SWITCH = yaml.constructor.SafeConstructor.bool_values


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in resource("config", "sweeps").glob("*.yaml"))


def load_study(name: str | Path) -> Request:
    """A shipped study or a file. Files that it names are found from its folder."""
    path = resource("config", "sweeps", f"{name}.yaml") if name in shipped_studies() else Path(name)
    if not path.exists():
        cause = f"no such file; the shipped studies are {', '.join(shipped_studies())}"
        raise InputError(name, None, cause)
    entries = _read(path)
    check_version(path, entries.pop("version", VERSION), VERSION)
    request = Request()
    for full_key, text in entries.items():
        section, _, key = full_key.partition(".")
        if section not in _FIELDS:
            raise InputError(path, section, f"is not known; choose from {', '.join(_FIELDS)}")
        if section in ("set", "vary", "draw") and not key and not text:
            continue
        if (section in ("set", "vary", "draw")) != bool(key):
            cause = "must be one value" if key else "must hold settings, as `object.friction: ...`"
            raise InputError(path, section, cause)
        if not text:
            raise InputError(path, full_key, "has no value")
        if SCENARIO in (section, key):
            names = [text] if section == SCENARIO else split_list(text)
            text = ",".join(n if n in shipped_scenarios() else str(path.parent / n) for n in names)
        elif key and key != "name":
            text = ",".join(_from_folder(item, path.parent) for item in split_list(text))
        if section == SCENARIO:
            request.scenario = text
        elif section == "set":
            request.settings[key] = parse_override(f"{key}={text}")[1]
        elif key:
            getattr(request, section)[key] = text
        elif section == "paired":
            if text.lower() not in _SWITCH:
                raise InputError(path, section, f"must be true or false, not {text!r}")
            request.paired = _SWITCH[text.lower()]
        elif re.fullmatch("[0-9]{1,20}", text) and int(text) >= (section == "repeats"):
            setattr(request, section, int(text))
        else:
            raise InputError(path, section, f"must be a whole number, not {text!r}")
        request.sources[key] = str(path)
    return request


def _from_folder(value: str, folder: Path) -> str:
    beside = str(folder / value)
    return beside if "." in value and named_files({"": beside}) else value


def _read(path: Path) -> dict[str, str]:
    """Values stay as they were typed: YAML would read the steps 1:10:1 as 4201, in base 60."""
    entries: dict[str, str] = {}
    root = compose_yaml(read_text(path, YAML_BYTES), path)
    if not isinstance(root, yaml.MappingNode):
        raise InputError(path, None, f"must hold some of {', '.join(_FIELDS)}")
    for key, node in _leaves(root, ""):
        if key in entries:
            raise InputError(path, key, "is given twice")
        listed = isinstance(node, yaml.SequenceNode) and not key.startswith("set.")
        if listed and key.startswith("draw.") and _looks_like_a_range(node):
            cause = "two numbers could be a range or two choices; write LOW:HIGH, or a,b"
            raise InputError(path, key, cause)
        entries[key] = ",".join(map(_text, node.value)) if listed else _text(node)
    return entries


def _leaves(node: yaml.MappingNode, prefix: str) -> Iterator[tuple[str, yaml.Node]]:
    for name, value in node.value:
        key = prefix + (_text(name) if prefix else _text(name).lower())
        if isinstance(value, yaml.MappingNode):
            yield from _leaves(value, f"{key}.")
        else:
            yield key, value


def _text(node: yaml.Node) -> str:
    if isinstance(node, yaml.SequenceNode):
        return f"[{', '.join(map(_text, node.value))}]"
    if isinstance(node, yaml.MappingNode):
        return "{" + ", ".join(f"{_text(k)}: {_text(v)}" for k, v in node.value) + "}"
    return str(node.value).strip()


def _looks_like_a_range(node: yaml.Node) -> bool:
    return len(node.value) == 2 and all(
        item.tag.endswith((":int", ":float")) for item in node.value
    )
