"""Where each field of a serialised ROS message lies, so that its like can be cut, not parsed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rosbags.interfaces import Nodetype

_SIZES = {
    **dict.fromkeys(("bool", "byte", "char", "octet", "int8", "uint8"), 1),
    **dict.fromkeys(("int16", "uint16"), 2),
    **dict.fromkeys(("int32", "uint32", "float32"), 4),
    **dict.fromkeys(("int64", "uint64", "float64"), 8),
}
_TIMES: dict[str, Any] = {
    f"builtin_interfaces/msg/{name}": (
        [],
        [(field, (Nodetype.BASE, ("int32", 0))) for field in ("sec", "nanosec")],
    )
    for name in ("Time", "Duration")
}
_CDR_HEADER = 4
_MOST_FIELDS = 4096


class Place(NamedTuple):
    """One number, or an array of them."""

    start: int
    itemsize: int
    length: int

    @property
    def offsets(self) -> range:
        """Of each number's first byte."""
        return range(self.start, self.start + self.itemsize * self.length, self.itemsize)


class MessageLayout:
    """The layout of one message. Raises `ValueError` if its bytes do not fit the type.

    Args:
        types: rosbags' field definitions, by the type's name.

    Attributes:
        fields: Nested as the message is, in dictionaries and lists, with a `Place` for each value.
        lengths: The offsets of the bytes that state a length. Messages of one size that agree in
            these have the same layout.
    """

    def __init__(self, raw: bytes, types: Mapping[str, Any], name: str, is_ros1: bool) -> None:
        self._raw = raw
        self._types = {**_TIMES, **types}
        self._is_ros1 = is_ros1
        self._at = 0 if is_ros1 else _CDR_HEADER
        self._fields_left = _MOST_FIELDS
        self.is_little_endian = is_ros1 or raw[1:2] == b"\1"
        self.lengths: list[int] = [] if is_ros1 else [1]
        self.fields: dict[str, Any] = self._value(Nodetype.NAME, name)
        if len(raw) - self._at > (0 if is_ros1 else 3):  # DDS pads a message to four bytes.
            raise ValueError("the message is longer than its type")

    def number(self, place: Place) -> int:
        """The unsigned number at that place."""
        data = self._raw[place.start : place.start + place.itemsize]
        return int.from_bytes(data, "little" if self.is_little_endian else "big")

    def _value(self, kind: Nodetype, detail: Any) -> Any:
        self._fields_left -= 1
        if self._fields_left < 0:
            raise ValueError("the message has too many fields")
        if kind == Nodetype.NAME:
            return {name: self._value(*what) for name, what in self._types[detail][1]}
        if kind == Nodetype.BASE:
            is_text = detail[0] == "string"
            return self._take(1, self._length()) if is_text else self._take(_SIZES[detail[0]], 1)
        (inner_kind, inner), count = detail
        count = count if kind == Nodetype.ARRAY else self._length()
        if inner_kind == Nodetype.BASE and inner[0] != "string":
            return self._take(_SIZES[inner[0]], count)
        return [self._value(inner_kind, inner) for _ in range(count)]

    def _length(self) -> int:
        place = self._take(4, 1)
        self.lengths += range(place.start, place.start + 4)
        return self.number(place)

    def _take(self, itemsize: int, length: int) -> Place:
        if length and not self._is_ros1:  # CDR aligns each value to its own size.
            self._at += -(self._at - _CDR_HEADER) % itemsize
        place = Place(self._at, itemsize, length)
        self._at += itemsize * length
        if self._at > len(self._raw):
            raise ValueError("the message is shorter than its type")
        return place
