"""ROS 1 messages to dictionaries and back. rosbags parses the definition and does the bytes.

A time is (seconds, nanoseconds), and an array of numbers is a NumPy array.
"""

import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore

from slip_control.ros.shadow.ros1.wire import WireError

Message = dict[str, Any]
_TIMES = {
    # rosbags' own types are ROS 2's, whose signed seconds end in 2038.
    **get_types_from_msg("uint32 sec\nuint32 nanosec", "builtin_interfaces/msg/Time"),
    **get_types_from_msg("int32 sec\nint32 nanosec", "builtin_interfaces/msg/Duration"),
}
_LONGEST_FIXED_ARRAY = 4096
"""rosbags generates a line of code for each element."""


class Codec:
    """The serialiser of one ROS 1 message type.

    Raises `WireError` for a broken definition.

    Attributes:
        name: Such as `std_msgs/Float64`.
        text: The full definition, as a publisher sends it.
        md5: The checksum by which ROS 1 matches a subscriber to a publisher.
    """

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self._type = name.replace("/", "/msg/")
        self._store = Typestore()
        try:
            types = _TIMES | get_types_from_msg(text, self._type)
            _check_sizes(types)
            self._store.register(types)
            self.md5 = self._store.generate_msgdef(self._type)[1]
            self._store.get_msgdef(self._type)  # Compiles it now, so that no message waits.
        except Exception as error:  # Its parser and its code generator each have their own.
            cause = str(error).partition("\n")[0][:80]
            raise WireError(f"the definition of {name} cannot be used: {cause}") from error

    def decode(self, data: bytes) -> Message:
        """Raises `WireError` unless `data` is exactly one message."""
        try:
            return self._as_dict(self._store.deserialize_ros1(data, self._type), self._type)
        except SerdeError as error:
            raise WireError(f"{len(data)} bytes are not a {self.name}") from error

    def encode(self, message: Mapping[str, Any]) -> bytes:
        try:
            typed = self._as_object(message, self._type)
            return bytes(self._store.serialize_ros1(typed, self._type))
        except SerdeError as error:
            raise WireError(f"not a {self.name}: {error}") from error

    def _as_dict(self, typed: Any, kind: str) -> Any:
        if kind in _TIMES:
            return typed.sec, typed.nanosec
        message = {}
        for name, (node, detail) in self._fields(kind):
            value = getattr(typed, name)
            if node is Nodetype.NAME:
                value = self._as_dict(value, detail)
            elif node is not Nodetype.BASE and detail[0][0] is Nodetype.NAME:
                value = [self._as_dict(item, detail[0][1]) for item in value]
            message[name] = value
        return message

    def _as_object(self, message: Any, kind: str) -> Any:
        if kind in _TIMES:
            return self._store.types[kind](*message)
        values = []
        for name, (node, detail) in self._fields(kind):
            value = message[name]
            if node is Nodetype.NAME:
                value = self._as_object(value, detail)
            elif node is not Nodetype.BASE:
                value = self._as_array(value, *detail[0])
            values.append(value)
        return self._store.types[kind](*values)

    def _as_array(self, values: Any, node: Nodetype, element: Any) -> Any:
        if node is Nodetype.NAME:
            return [self._as_object(value, element) for value in values]
        if element[0] == "string":
            return values
        return np.ascontiguousarray(values, "uint8" if element[0] == "char" else element[0])

    def _fields(self, kind: str) -> Any:
        return self._store.fielddefs[kind][1]


_compile = lru_cache(maxsize=32)(Codec)
_compiling = threading.Lock()


def cached_codec(name: str, text: str) -> Codec:
    """Compiling takes some 20 ms, and a driver's 20 controllers connect at once with one type."""
    with _compiling:
        return _compile(name, text)


def join_definitions(text: str, parts: dict[str, str]) -> str:
    """A type's text followed by those of the types in it, by name."""
    return text + "".join(f"\n{'=' * 80}\nMSG: {name}\n{body}" for name, body in parts.items())


def _check_sizes(types: Mapping[str, Any]) -> None:
    """Every type must take a byte or more, so that a message's size bounds the work on it."""
    for kind, (_, fields) in types.items():
        if not fields:
            raise ValueError(f"{kind} is empty")
        for name, (node, detail) in fields:
            if node is Nodetype.ARRAY and not 0 < detail[1] <= _LONGEST_FIXED_ARRAY:
                raise ValueError(f"{name} must have 1 to {_LONGEST_FIXED_ARRAY} elements")
