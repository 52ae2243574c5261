"""The Shadow driver's `sr_robot_msgs/BiotacAll`, in each of its versions."""

import struct
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from slip_control.errors import InputError
from slip_control.recordings.biotac.tips import FrameBuilder, Tip
from slip_control.recordings.cdr import MAX_LAYOUTS, Stamp
from slip_control.recordings.sliced import MOST_WORDS, WORD, FrameCutter
from slip_control.recordings.stamps import stamp_to_seconds
from slip_control.recordings.topics import BIOTAC_TYPE
from slip_control.tactile.biotac.frame import FINGERS, TactileFrame

_STAMP = struct.Struct("<4xiI")
"""It follows ROS 1's sequence number, or ROS 2's encoding."""
_NAME_AT = _STAMP.size + 4
_LENGTH = struct.Struct("<I").unpack_from
_NEXT_TYPE = "\n" + "=" * 80 + "\nMSG: "


class BiotacDecoder:
    """Decodes one connection by its embedded definition, or else by the version that fits."""

    def __init__(self, path: Path, connection: Connection, is_ros1: bool) -> None:
        self._path = path
        self._topic = connection.topic
        self._is_ros1 = is_ros1
        definition = connection.msgdef
        if definition.format == MessageDefinitionFormat.MSG and "electrodes" in definition.data:
            self._definitions = [definition.data]
        else:
            self._definitions = [_definition(is_ros1, has_pac) for has_pac in (True, False)]
        self._build = FrameBuilder()
        self._count = 0
        self._steps: tuple[int, ...] = ()
        self._cutters: dict[tuple[int, ...], FrameCutter] = {}

    def __call__(self, raw: bytes) -> tuple[Stamp, TactileFrame]:
        self._count += 1
        layout = self._layout(raw)
        if layout and (cut := self._cutters.get(layout)):
            sec, nanosec = _STAMP.unpack_from(raw)
            words = raw[layout[0] : layout[-2]]
            return (sec, nanosec), cut(stamp_to_seconds(sec, nanosec), words)
        decoded = self._decode(raw)
        if layout and len(self._cutters) < MAX_LAYOUTS:
            self._learn(raw, layout)
        return decoded

    def _layout(self, raw: bytes) -> tuple[int, ...]:
        """Where the tips start, each array's length is and the tips end; and the size.

        Empty unless the message is the driver's own version, little-endian and long enough.
        """
        if not self._steps or len(raw) < _NAME_AT or not (self._is_ros1 or raw[1] == 1):
            return ()
        spare = 0 if self._is_ros1 else 3  # CDR aligns each value to its own size.
        at = _NAME_AT + _LENGTH(raw, _NAME_AT - 4)[0]
        at += at & spare & 1
        places = [at]
        try:
            for step in self._steps:
                at = (at + step + spare) & ~spare
                places.append(at)
                at += 4 + 2 * _LENGTH(raw, at)[0]
                places.append(at)
        except (struct.error, OverflowError):
            return ()
        return (*places, len(raw))

    def _learn(self, raw: bytes, layout: tuple[int, ...]) -> None:
        """Decode a copy in which every count is its own position, to see where each one lies."""
        start, end = layout[0], layout[-2]
        if (end - start) // 2 <= MOST_WORDS:
            probe = bytearray(raw)
            probe[start:end] = np.arange((end - start) // 2, dtype=WORD).tobytes()
            for at in layout[1:-1:2]:
                probe[at : at + 4] = raw[at : at + 4]
            self._cutters[layout] = FrameCutter(self._decode(bytes(probe))[1])

    def _decode(self, raw: bytes) -> tuple[Stamp, TactileFrame]:
        message = self._deserialize(raw)
        stamp = message.header.stamp.sec, message.header.stamp.nanosec
        tips = [_tip(biotac) for biotac in message.tactiles]
        try:
            return stamp, self._build(stamp_to_seconds(*stamp), tips)
        except ValueError as error:
            raise self._error(str(error)) from error

    def _deserialize(self, raw: bytes) -> Any:
        for definition in self._definitions:
            deserialize = _deserializer(definition, self._is_ros1)
            try:
                message = deserialize(raw, BIOTAC_TYPE)
            except Exception:  # The wrong version: rosbags runs off the end or stops short of it.
                continue
            self._definitions = [definition]
            self._steps = _steps(definition, self._is_ros1)
            return message
        raise self._error("is damaged: its bytes are not those of a BiotacAll")

    def _error(self, cause: str) -> InputError:
        return InputError(self._path, f"{self._topic}, message {self._count}", cause)


def _tip(biotac: Any) -> Tip:
    pac = biotac.pac if hasattr(biotac, "pac") else (biotac.pac0, biotac.pac1)
    return Tip(biotac.electrodes, pac, biotac.pdc, biotac.tac, biotac.tdc)


def _definition(is_ros1: bool, has_pac: bool) -> str:
    seq = "uint32 seq\n" if is_ros1 else ""
    pac = "int16[] pac\n" if has_pac else ""
    return _NEXT_TYPE.join(
        [
            "std_msgs/Header header\nsr_robot_msgs/Biotac[5] tactiles",
            f"std_msgs/Header\n{seq}builtin_interfaces/Time stamp\nstring frame_id",
            f"sr_robot_msgs/Biotac\nint16 pac0\nint16 pac1\n{pac}"
            "int16 pdc\nint16 tac\nint16 tdc\nint16[] electrodes",
        ]
    )


@lru_cache(maxsize=16)
def _steps(definition: str, is_ros1: bool) -> tuple[int, ...]:
    """The bytes of single counts before each array; empty if the driver has no such version."""
    for has_pac, steps in ((True, (4, 6)), (False, (10,))):
        driver, given = _types(_definition(is_ros1, has_pac), is_ros1), _types(definition, is_ros1)
        if all(given[name] == fields for name, fields in driver.items()):
            return steps * len(FINGERS)
    return ()


@lru_cache(maxsize=16)
def _types(definition: str, is_ros1: bool) -> dict[str, Any]:
    known = get_types_from_msg(_definition(is_ros1, has_pac=True), BIOTAC_TYPE)
    return known | get_types_from_msg(definition, BIOTAC_TYPE)


@lru_cache(maxsize=16)
def _deserializer(definition: str, is_ros1: bool) -> Callable[[bytes, str], Any]:
    store = get_typestore(Stores.EMPTY)
    store.register(_types(definition, is_ros1))
    return store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
