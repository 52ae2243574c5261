import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.recordings.cloud import (
    FLOAT64,
    INT16,
    Cloud,
    Field,
    cloud_to_frame,
    cloud_to_hand,
    frame_to_cloud,
    hand_to_cloud,
)
from support.recordings import CHANNELS, contents, make_frame, make_hand

FRAME = make_frame(1)
CLOUD = frame_to_cloud(FRAME)


def with_field(which, **changes):
    fields = tuple(f._replace(**changes) if f.name == which else f for f in CLOUD.fields)
    return CLOUD._replace(fields=fields)


def test_decoding_follows_the_field_list():
    dtype = np.dtype(
        [
            ("flag", "u1"),
            ("pac", "<i2", 20),
            ("tdc", "<i2"),
            ("electrodes", "<i2", 24),
            ("tac", "<i2"),
            ("pdc", "<i2"),
        ]
    )
    records = np.zeros(5, dtype)
    fields = [Field("flag", 0, 2, 1)]
    for name in CHANNELS:
        records[name] = getattr(FRAME, name)
        fields.append(Field(name, dtype.fields[name][1], INT16, records[name][0].size))
    cloud = Cloud(tuple(fields), dtype.itemsize, 5, records.tobytes())
    assert contents(cloud_to_frame(cloud, FRAME.time_s, "topic")) == contents(FRAME)


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        (CLOUD._replace(data=CLOUD.data[:-2]), "data: has 468 bytes; expected 470"),
        (CLOUD._replace(width=4), "4 records; expected 5"),
        (with_field("electrodes", length=25), "25 electrodes.*24"),
        (with_field("pdc", datatype=FLOAT64), "pdc: .*int16"),
        (with_field("pac", offset=90), "pac: lies outside"),
        (with_field("tac", name="x"), "tac: is not among"),
    ],
)
def test_a_malformed_frame_is_refused(cloud, message):
    with pytest.raises(InputError, match=message):
        cloud_to_frame(cloud, 0.0, "topic")


def test_an_unknown_phase_is_refused():
    cloud = hand_to_cloud(make_hand(1))
    data = cloud.data[:-16] + np.array([9.0, 0.0]).tobytes()
    with pytest.raises(InputError, match="phase: is 9"):
        cloud_to_hand(cloud._replace(data=data), "topic")
