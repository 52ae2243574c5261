"""The formats of the public stand-alone BioTac drivers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from slip_control.errors import InputError
from slip_control.recordings.biotac.tips import FrameBuilder, Tip
from slip_control.ros.shadow.ros1.codec import Message
from slip_control.ros.shadow.ros1.standard import STRING, stamp_s
from slip_control.tactile.biotac.frame import FINGERS, SP_ELECTRODES, Counts, TactileFrame

UNUSED = "-"
REST_ELECTRODE, REST_PDC = 3000, 2000
"""Typical counts of an untouched SP, for a driver that publishes only distances from rest."""
_TEXT_VALUES = 2 * (SP_ELECTRODES + 3)
_INT16 = np.iinfo(np.int16)


class DriverFormat(NamedTuple):
    """The message format of one stand-alone BioTac driver.

    Attributes:
        kind: The ROS 1 type, or None for a ROS 2 String.
        tips: A message's sensors, by their number from 0.
        stamp_s: A message's time on the driver's clock; 0 if it has none.
        caveat: What the format has lost.
    """

    topic: str
    kind: str | None
    tips: Callable[[Message], dict[int, Tip]]
    stamp_s: Callable[[Message], float]
    caveat: str = ""

    def frame(self, message: Message, slots: Sequence[str], time_s: float) -> TactileFrame:
        """`slots` names each sensor's finger."""
        by_finger = {slots[at]: tip for at, tip in self.tips(message).items() if at < len(slots)}
        if not by_finger.keys() - {UNUSED}:
            raise ValueError("has none of the sensors that `slots` names")
        return FrameBuilder()(time_s, [by_finger.get(finger, Tip()) for finger in FINGERS])


def parse_slots(text: str) -> tuple[str, ...]:
    """Such as `ff,-,th`: the first sensor is the first finger, and the third the thumb."""
    slots = tuple(text.replace(",", " ").split())
    used = [slot for slot in slots if slot != UNUSED]
    if not used or len(set(used)) < len(used) or not set(used) <= set(FINGERS):
        choices = f"{', '.join(FINGERS)}, each at most once, or {UNUSED} to leave one out"
        raise InputError("slots", text or None, f"must name each sensor's finger: {choices}")
    return slots


def _counts(values: object) -> Counts:
    """Junk stays out of the sensor's range, where wrapping round could bring it in."""
    return np.clip(np.asarray(values, np.int64), _INT16.min, _INT16.max).astype(np.int16)


def _text_tips(message: Message) -> dict[int, Tip]:
    """The time, then for each sensor E1, Pac, ... E24, Pac, Pdc, Pac, Tac, Pac, Tdc, Pac."""
    cells = message["data"].split(",")[1:]
    if not cells or len(cells) % _TEXT_VALUES:
        raise ValueError(f"has {len(cells)} values after the time; a sensor takes {_TEXT_VALUES}")
    sensors = _counts([int(cell) for cell in cells]).reshape(-1, _TEXT_VALUES // 2, 2)
    return {
        at: Tip(pairs[:SP_ELECTRODES, 0], pairs[:, 1], *pairs[SP_ELECTRODES:, 0].tolist())
        for at, pairs in enumerate(sensors)
    }


def _averaged_tips(message: Message) -> dict[int, Tip]:
    return {at: tip._replace(pac=()) for at, tip in _text_tips(message).items()}


def _text_stamp_s(message: Message) -> float:
    return float(message["data"].partition(",")[0])


def _rectified_tips(message: Message) -> dict[int, Tip]:
    """Every change is read as a press: electrodes fall, and the pressure rises."""
    electrodes = _counts(np.maximum(REST_ELECTRODE - message["ele_data"].astype(np.int64), 0))
    return {0: Tip(electrodes, pdc=int(_counts(REST_PDC + message["pdc_data"])))}


def _hand_tips(message: Message) -> dict[int, Tip]:
    """Sensors go by their port on the board, from 1, so an unplugged one moves no other."""
    return {
        tip["bt_position"] - 1: Tip(
            _counts(tip["electrode_data"]),
            _counts(tip["pac_data"]),
            *_counts([tip["pdc_data"], tip["tac_data"], tip["tdc_data"]]).tolist(),
        )
        for tip in message["bt_data"]
        if tip["bt_position"] > 0
    }


_NO_PAC = "so Pac is left out: no vibration cue and no weight estimate"
_AVERAGED = f"the driver averages four frames, {_NO_PAC}"
_RECTIFIED = (
    f"the driver publishes unsigned distances from rest, {_NO_PAC}, and every change reads as a "
    "press; prefer the format jingyi_raw"
)
FORMATS = {
    # On ROS 2 the driver prints its time to six digits, which is to the nearest three hours.
    "cncr": DriverFormat("/biotac_sp_ros2", None, _averaged_tips, lambda _: 0.0, _AVERAGED),
    "cncr_ros1": DriverFormat(
        "/biotac_sp_ros", STRING.name, _averaged_tips, _text_stamp_s, _AVERAGED
    ),
    "jingyi": DriverFormat(
        "/biotac_sp_pub_calib", "biotac_sp_ros/BioTacSP", _rectified_tips, stamp_s, _RECTIFIED
    ),
    "jingyi_raw": DriverFormat("/biotac_sp_ros_single", STRING.name, _text_tips, _text_stamp_s),
    "kth": DriverFormat("/biotac_pub", "biotac_sensors/BioTacHand", _hand_tips, stamp_s),
}
