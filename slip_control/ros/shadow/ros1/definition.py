"""A ROS 1 message definition, as a publisher sends it: its fields and its md5."""

import hashlib
import re
from typing import NamedTuple

from slip_control.ros.shadow.ros1.wire import WireError

NUMBERS = {
    **{"bool": "?", "byte": "b", "char": "B", "float32": "f", "float64": "d"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}
"""Each type's letter in `struct` and NumPy."""
TIMES = {"time": "II", "duration": "ii"}
_BUILT_IN = {*NUMBERS, *TIMES, "string"}
_FIELD = re.compile(r"([\w/]+)(\[\d{0,9}\])?\s+(\w+)", re.ASCII)
_CONSTANT = re.compile(r"(\w+)\s+(\w+)\s*=\s*(.*)", re.ASCII)
_DEEPEST = 16


class Field(NamedTuple):
    """`array` is "" for a single value, "[]" for any number of them, or such as "[5]"."""

    kind: str
    array: str
    name: str


class Definition:
    """Attributes:
    fields: Those of the type itself and of each type in it, by full name, innermost first.
    """

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        first, *others = re.split(r"^=+\s*\nMSG: *", text, flags=re.MULTILINE)
        self._texts = {name: first}
        for section in others:
            title, _, body = section.partition("\n")
            self._texts[title.strip()] = body
        self.fields: dict[str, list[Field]] = {}
        self._sums: dict[str, str] = {}
        self.md5 = self._read(name, 0)

    def _read(self, name: str, depth: int) -> str:
        if name in self._sums:
            return self._sums[name]
        if name not in self._texts:
            raise WireError(f"the definition of {self.name} lacks {name}")
        if depth > _DEEPEST:
            raise WireError(f"the definition of {name} contains itself")
        constants, lines, fields = [], [], []
        for whole in self._texts[name].splitlines():
            line = whole.partition("#")[0].strip()
            if match := _FIELD.fullmatch(line):
                field = Field(_full_name(match[1], name), match[2] or "", match[3])
                fields.append(field)
                if field.kind in _BUILT_IN:
                    lines.append(f"{field.kind}{field.array} {field.name}")
                else:
                    lines.append(f"{self._read(field.kind, depth + 1)} {field.name}")
            elif match := _CONSTANT.fullmatch(line):
                value = whole.partition("=")[2].strip() if match[1] == "string" else match[3]
                constants.append(f"{match[1]} {match[2]}={value}")
            elif line:
                raise WireError(f"the definition of {name} has the line {line[:40]!r}")
        # Every type then takes a byte or more, so a message's size bounds the work of reading it.
        if not fields or any(re.fullmatch(r"\[0+\]", field.array) for field in fields):
            raise WireError(f"the definition of {name} is empty, or has an empty array")
        self.fields[name] = fields
        text = "\n".join(constants + lines)
        self._sums[name] = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
        return self._sums[name]


def join_definitions(text: str, parts: dict[str, str]) -> str:
    """A type's text followed by those of the types in it, by name."""
    return text + "".join(f"\n{'=' * 80}\nMSG: {name}\n{body}" for name, body in parts.items())


def _full_name(kind: str, owner: str) -> str:
    if kind in _BUILT_IN or "/" in kind:
        return kind
    return "std_msgs/Header" if kind == "Header" else f"{owner.partition('/')[0]}/{kind}"
