"""YAML text to nodes or plain data, within the limits on its size, nesting and aliases."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from slip_control.errors import InputError
from slip_control.limits import NESTING, YAML_BYTES, YAML_VALUES

_QUICK_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CHARACTERS_PER_VALUE = 100
"""A long text counts as several values, so that aliases cannot multiply it without end."""
_INT, _FLOAT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:float"
_DECIMAL = re.compile(r"[-+]?[0-9][0-9_]*")
_EXPONENTIAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)[eE][-+]?[0-9]{1,3}")


class _Loader(yaml.SafeLoader):
    """Reads numbers as YAML 1.2 does, where 1.1 takes `010` for 8 and `1:30` for 90."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        if kind is yaml.ScalarNode and implicit[0]:
            if _DECIMAL.fullmatch(value):
                return _INT
            if _EXPONENTIAL.fullmatch(value):
                return _FLOAT
        tag = super().resolve(kind, value, implicit)
        return self.DEFAULT_SCALAR_TAG if tag in (_INT, _FLOAT) and ":" in value else tag

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        if _DECIMAL.fullmatch(node.value):
            return int(node.value.replace("_", ""))
        return super().construct_yaml_int(node)


_Loader.add_constructor(_INT, _Loader.construct_yaml_int)


def parse_yaml(text: str, source: str | Path, field: str | None) -> Any:
    """Plain data. Errors name `source`, and `field` or else the line."""
    root = compose_yaml(text, source, field)
    try:
        return None if root is None else _Loader("").construct_document(root)
    except Exception as error:  # On a wrong tag, such as `!!bool 3`, PyYAML raises anything.
        raise invalid_yaml(error, source, field) from error


def compose_yaml(
    text: str, source: str | Path, field: str | None = None, hint: str = ""
) -> yaml.Node | None:
    """The document's nodes, whose values are still as typed. No key is given twice in it.

    Args:
        hint: Added to the message about bad syntax.
    """
    check_yaml(text, source, field)
    try:
        root = yaml.compose(_plain(text), _Loader)
    except yaml.YAMLError as error:
        raise invalid_yaml(error, source, field, hint) from error
    _refuse_repeats(root, source, field)
    return root


def check_yaml(text: str, source: str | Path, field: str | None = None) -> None:
    """Refuse text that is past a limit, without building it. Bad syntax is left to its reader."""
    YAML_BYTES.check(len(text), source, field)
    for parser in (_QUICK_PARSER, yaml.SafeLoader):  # The second accepts a little more.
        with suppress(yaml.YAMLError, UnicodeError):
            _measure(yaml.parse(_plain(text), parser), source, field)
            return


def invalid_yaml(
    error: Exception, source: str | Path, field: str | None = None, hint: str = ""
) -> InputError:
    """PyYAML's error as users are told it."""
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    return InputError(source, field or _line(mark), f"is not valid YAML: {problem}{hint}")


def _plain(text: str) -> str:
    """Without what editors and web pages put in, and YAML forbids."""
    return text.replace("\u00a0", " ").expandtabs(2).rstrip("\x1a")


def _line(mark: Any) -> str | None:
    return f"line {mark.line + 1}" if mark else None


def _measure(events: Iterator[Any], source: str | Path, field: str | None) -> None:
    """Count values and levels as they would be with every alias written out."""
    values = 0
    anchors: dict[str, tuple[int, int] | None] = {}  # Its values and levels; None while it is open.
    starts: list[tuple[str, int]] = []  # Of each open collection: its anchor, the values before it.
    deepest = [0]  # The deepest level inside the document, and inside each open collection.
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // _CHARACTERS_PER_VALUE
            anchors[event.anchor or ""] = (size, 0)
            values += size
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor or ""] = None
            starts.append((event.anchor or "", values))
            deepest.append(len(starts))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = starts.pop()
            level = deepest.pop()
            anchors[anchor] = (values - before, level - len(starts))
            deepest[-1] = max(deepest[-1], level)
        elif isinstance(event, yaml.AliasEvent):
            if (named := anchors.get(event.anchor or "", (1, 0))) is None:
                cause = f"the alias *{event.anchor} stands inside what it names, which never ends"
                raise InputError(source, field or _line(event.start_mark), cause)
            values += named[0]
            deepest[-1] = max(deepest[-1], len(starts) + named[1])
        if values > YAML_VALUES.most:
            cause = f"{YAML_VALUES.cause()}, with its aliases written out"
            raise InputError(source, field or _line(event.start_mark), cause)
        if deepest[-1] > NESTING.most:
            raise InputError(source, field or _line(event.start_mark), NESTING.cause())


def _refuse_repeats(
    node: yaml.Node | None,
    source: str | Path,
    field: str | None,
    prefix: str = "",
    given: dict[str, yaml.Node] | None = None,
) -> None:
    """YAML would silently keep the last. `a.b: 1` repeats `a: {b: 1}`.

    Args:
        given: The keys so far, by their dotted names.
    """
    for item in node.value if isinstance(node, yaml.SequenceNode) else ():
        _refuse_repeats(item, source, field)
    given = {} if given is None else given
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if not isinstance(key, yaml.ScalarNode):
            continue  # Building the data refuses it.
        name = f"{prefix}{key.value}"
        if earlier := given.get(name):
            first = "" if field else f", first on {_line(earlier.start_mark)}"
            cause = f"{name} is given twice{first}"
            raise InputError(source, field or _line(key.start_mark), cause)
        given[name] = key
        _refuse_repeats(value, source, field, f"{name}.", given)
