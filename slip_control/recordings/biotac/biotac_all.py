"""BioTac drivers' messages: Shadow's `BiotacAll` and the stand-alone `BioTacHand`, any version."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import get_types_from_msg

from slip_control.errors import InputError
from slip_control.recordings.biotac.tips import FrameBuilder, Tip, on_board
from slip_control.recordings.message_layout import MessageLayout, Place
from slip_control.recordings.sliced import BlockDecoder, FrameCutter, Layout

_NEXT_TYPE = "\n" + "=" * 80 + "\nMSG: "
_SHADOW, _STAND_ALONE = "biotacall", "biotachand"


def is_biotac_type(message_type: str) -> bool:
    """In any package, since labs have ported both messages."""
    return message_type.rpartition("/")[2].lower() in (_SHADOW, _STAND_ALONE)


class BiotacDecoder(BlockDecoder):
    """Decodes one connection by its embedded definition, or else by the version that fits."""

    def __init__(self, path: Path, connection: Connection, is_ros1: bool) -> None:
        super().__init__()
        self._path = path
        self._topic = connection.topic
        self._type = connection.msgtype
        self._is_ros1 = is_ros1
        definition = connection.msgdef
        if definition.format == MessageDefinitionFormat.MSG and "electrode" in definition.data:
            self._definitions = [definition.data]
        else:
            self._definitions = _definitions(self._type)
        self._build = FrameBuilder(np.intp)

    def _learn(self, raw: bytes, number: int) -> Layout:
        try:
            layout = self._locate(raw)
            tips, ports = _tips(layout)
            cutter = FrameCutter(self._build(0.0, tips), layout.is_little_endian)
            stamp = layout.fields["header"]["stamp"].values()
        except KeyError as error:
            raise self._error(number, f"has no field {error.args[0]}") from error
        except ValueError as error:
            raise self._error(number, str(error)) from error
        order = 1 if layout.is_little_endian else -1
        stamp_at = [at for place in stamp for at in _bytes_of(place)[::order]]
        fixed_at = layout.lengths + [at for place in ports for at in _bytes_of(place)]
        return Layout.of(raw, fixed_at, stamp_at, cutter)

    def _locate(self, raw: bytes) -> MessageLayout:
        for definition in self._definitions:
            types = _types(definition, self._type, self._is_ros1)
            with suppress(ValueError):  # By the wrong version, it ends too soon or too late.
                layout = MessageLayout(raw, types, self._type, self._is_ros1)
                self._definitions = [definition]
                return layout
        raise ValueError(f"is damaged: its bytes are not those of a {self._type.split('/')[-1]}")

    def _error(self, number: int, cause: str) -> InputError:
        return InputError(self._path, f"{self._topic}, message {number}", cause)


def _tips(layout: MessageLayout) -> tuple[list[Tip], list[Place]]:
    """Each slot's tip, with offsets for counts; and the fields that say which slot that is."""
    if "bt_data" not in layout.fields:
        return list(map(_shadow_tip, layout.fields["tactiles"])), []
    sensors = layout.fields["bt_data"]
    ports = [sensor["bt_position"] for sensor in sensors if "bt_position" in sensor]
    names = ("electrode_data", "pac_data", "pdc_data", "tac_data", "tdc_data")
    tips = [_tip(*(_offsets(sensor[name]) for name in names)) for sensor in sensors]
    return on_board(tips, list(map(layout.number, ports))), ports


def _shadow_tip(fields: dict[str, Place]) -> Tip:
    pac = [fields["pac"]] if "pac" in fields else [fields["pac0"], fields["pac1"]]
    slow = (_offsets(fields[name]) for name in ("pdc", "tac", "tdc"))
    return _tip(_offsets(fields["electrodes"]), _offsets(*pac), *slow)


def _tip(electrodes: list[int], pac: list[int], *slow: list[int]) -> Tip:
    return Tip(electrodes, pac, *(offsets[0] for offsets in slow))


def _offsets(*places: Place) -> list[int]:
    if any(place.itemsize != 2 for place in places):
        raise ValueError("holds counts that are not 16-bit integers, unlike the driver's")
    return [offset for place in places for offset in place.offsets]


def _bytes_of(place: Place) -> range:
    return range(place.start, place.start + place.itemsize)


def _definitions(message_type: str) -> list[str]:
    """The versions that a bag without definitions may hold."""
    package, _, name = message_type.split("/")
    if name.lower() == _SHADOW:
        slow = "int16 pdc; int16 tac; int16 tdc; int16[] electrodes"
        versions = [
            ["Biotac[5] tactiles", f"Biotac; int16 pac0; int16 pac1; {pac} {slow}"]
            for pac in ("int16[] pac;", "")
        ]
    else:
        sensor = (
            "BioTacData; string bt_serial; uint16 bt_position; uint16 tdc_data; uint16 tac_data;"
            "uint16 pdc_data; uint16[22] pac_data; uint16[19] electrode_data"
        )
        timing = (
            "BioTacTime; time frame_start_time; time frame_end_time; uint32[3] slow_ns_offset;"
            "uint32[22] pac_ns_offset; uint32[19] electrode_ns_offset"
        )
        versions = [
            ["string hand_id; BioTacData[] bt_data; BioTacTime bt_time", sensor, timing],
            ["string hand_id; BioTacData[] bt_data", sensor],
        ]
    texts = (f"std_msgs/Header header;{f'{_NEXT_TYPE}{package}/'.join(one)}" for one in versions)
    return ["\n".join(map(str.strip, text.split(";"))) for text in texts]


@lru_cache(maxsize=16)
def _types(definition: str, name: str, is_ros1: bool) -> dict[str, Any]:
    header = "uint32 seq\n" * is_ros1 + "builtin_interfaces/Time stamp\nstring frame_id"
    return get_types_from_msg(header, "std_msgs/msg/Header") | get_types_from_msg(definition, name)
