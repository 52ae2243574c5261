"""ROS 1 messages to dictionaries and back, by their definition.

A time is (seconds, nanoseconds), and an array of numbers is a NumPy array.
"""

import struct
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from slip_control.ros.shadow.ros1.definition import NUMBERS, TIMES, Definition, Field
from slip_control.ros.shadow.ros1.wire import WireError, block

Message = dict[str, Any]
_COUNT = struct.Struct("<I")


class _Part(NamedTuple):
    """`read` takes the bytes and an offset, and gives the value and the next offset."""

    read: Callable[[bytes, int], tuple[Any, int]]
    write: Callable[[Any], bytes]


class Codec:
    """Attributes:
    name: Such as `std_msgs/Float64`.
    text: The full definition.
    """

    def __init__(self, name: str, text: str) -> None:
        definition = Definition(name, text)
        self.name, self.text, self.md5 = name, text, definition.md5
        parts = dict(_SINGLES)
        for kind, fields in definition.fields.items():
            parts[kind] = _record({field.name: _field(field, parts) for field in fields})
        self._whole = parts[name]

    def decode(self, data: bytes) -> Message:
        """Raises `WireError` unless `data` is exactly one message."""
        try:
            message, end = self._whole.read(data, 0)
        except (struct.error, ValueError) as error:
            raise WireError(f"{len(data)} bytes are too few for this {self.name}") from error
        if end != len(data):
            raise WireError(f"{len(data)} bytes are not a {self.name}, which would take {end}")
        return message

    def encode(self, message: Mapping[str, Any]) -> bytes:
        return self._whole.write(message)


def _packed(letters: str) -> _Part:
    layout = struct.Struct(f"<{letters}")
    unpack, size = layout.unpack_from, layout.size
    if len(letters) == 1:
        return _Part(lambda data, at: (unpack(data, at)[0], at + size), layout.pack)
    return _Part(lambda data, at: (unpack(data, at), at + size), lambda pair: layout.pack(*pair))


def _read_string(data: bytes, at: int) -> tuple[str, int]:
    end = at + _COUNT.size + _COUNT.unpack_from(data, at)[0]
    return data[at + _COUNT.size : end].decode(errors="replace"), end


_SINGLES = {kind: _packed(letters) for kind, letters in (NUMBERS | TIMES).items()}
_SINGLES["string"] = _Part(_read_string, lambda text: block(text.encode()))


def _record(fields: dict[str, _Part]) -> _Part:
    readers = [(name, part.read) for name, part in fields.items()]

    def read(data: bytes, at: int) -> tuple[Message, int]:
        message = {}
        for name, read_field in readers:
            message[name], at = read_field(data, at)
        return message, at

    def write(message: Message) -> bytes:
        return b"".join([part.write(message[name]) for name, part in fields.items()])

    return _Part(read, write)


def _field(field: Field, parts: dict[str, _Part]) -> _Part:
    single = parts[field.kind]
    if not field.array:
        return single
    fixed = int(field.array[1:-1] or 0)
    dtype = np.dtype(f"<{NUMBERS[field.kind]}") if field.kind in NUMBERS else None

    def read(data: bytes, at: int) -> tuple[Any, int]:
        count = fixed
        if not fixed:
            count, at = _COUNT.unpack_from(data, at)[0], at + _COUNT.size
        if dtype is not None:
            return np.frombuffer(data, dtype, count, at), at + count * dtype.itemsize
        values = []
        for _ in range(count):
            value, at = single.read(data, at)
            values.append(value)
        return values, at

    def write(values: Any) -> bytes:
        if fixed and len(values) != fixed:
            raise WireError(f"{field.name} takes {fixed} values, not {len(values)}")
        start = b"" if fixed else _COUNT.pack(len(values))
        if dtype is not None:
            return start + np.asarray(values, dtype).tobytes()
        return start + b"".join(map(single.write, values))

    return _Part(read, write)
