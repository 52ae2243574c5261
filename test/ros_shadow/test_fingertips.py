import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.ros.shadow.ros1.fingertips import FORMATS, parse_slots
from slip_control.tactile.biotac.frame import MISSING


def text(values):
    return {"data": ",".join(["12.500000000", *map(str, values)])}


def test_text_is_unwoven_and_averaged_pac_is_left_out():
    message = text(range(162))
    frame = FORMATS["cncr_ros1"].frame(message, parse_slots("th,-,ff"), 0.0)
    assert FORMATS["cncr_ros1"].stamp_s(message) == 12.5
    assert frame.electrodes[4].tolist() == list(range(0, 48, 2))
    assert (frame.pdc[0], frame.tac[0], frame.tdc[0]) == (156, 158, 160)
    assert (frame.electrodes[1:4] == MISSING).all()
    assert frame.pac.shape == (5, 0)


@pytest.mark.parametrize("values", [[], range(161), ["x"] * 54, [10**30] * 54])
def test_malformed_text_is_refused(values):
    with pytest.raises((ValueError, OverflowError)):
        FORMATS["cncr"].frame(text(values), ("ff",), 0.0)


def test_a_rectified_press_lowers_the_electrodes():
    message = {"ele_data": np.arange(24, dtype=np.int32) * 200, "pdc_data": 30}
    frame = FORMATS["jingyi"].frame(message, ("mf",), 0.0)
    assert frame.electrodes[1, [0, 1, -1]].tolist() == [3000, 2800, 0]
    assert (frame.pdc[1], frame.pac.size) == (2030, 0)


def test_older_biotacs_go_by_their_port():
    tip = {"electrode_data": np.full(19, 3000, np.uint16), "pac_data": np.arange(22)}
    tip |= {"bt_position": 3, "pdc_data": 65535, "tac_data": 2, "tdc_data": 3}
    frame = FORMATS["kth"].frame({"bt_data": [tip]}, parse_slots("ff,mf,th"), 0.0)
    assert (frame.electrodes.shape, frame.pac.shape) == ((5, 19), (5, 22))
    assert frame.pdc.tolist() == [MISSING] * 4 + [32767]


@pytest.mark.parametrize("slots", ["", "-", "ff,ff", "index"])
def test_bad_slots_list_the_choices(slots):
    with pytest.raises(InputError, match="ff, mf, rf, lf, th"):
        parse_slots(slots)
