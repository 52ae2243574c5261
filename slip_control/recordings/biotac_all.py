"""The Shadow driver's `sr_robot_msgs/BiotacAll`, in each of its versions."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from slip_control.errors import InputError
from slip_control.recordings.cdr import Stamp
from slip_control.recordings.stamps import stamp_to_seconds
from slip_control.recordings.tips import FrameBuilder, Tip
from slip_control.recordings.topics import BIOTAC_TYPE
from slip_control.tactile.frame import TactileFrame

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

    def __call__(self, raw: bytes) -> tuple[Stamp, TactileFrame]:
        self._count += 1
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
def _deserializer(definition: str, is_ros1: bool) -> Callable[[bytes, str], Any]:
    store = get_typestore(Stores.EMPTY)
    known = get_types_from_msg(_definition(is_ros1, has_pac=True), BIOTAC_TYPE)
    store.register(known | get_types_from_msg(definition, BIOTAC_TYPE))
    return store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
