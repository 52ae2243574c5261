from dataclasses import replace

import pytest

from slip_control.tactile.health import JUNK
from slip_control.tactile.registry import set_up_sensor
from support.trials import bench_frames, without_sensors

pytestmark = pytest.mark.seeded


def test_a_loose_cable_is_left_out_at_once_and_trusted_again_later():
    sensor, working_s = set_up_sensor().build(), []
    for frame in bench_frames(1):
        loose = without_sensors(frame, [1]) if 0.2 <= frame.time_s <= 0.3 else frame
        health = sensor.update(loose, ~sensor.contact)
        assert health.faults[1] in (None, JUNK)
        assert health.working[[0, 2, 3, 4]].all()
        working_s += [frame.time_s] * bool(health.working[1])
    assert not [time_s for time_s in working_s if 0.2 <= time_s < 0.59]
    assert {0.19, 0.62} <= set(working_s)


def test_a_pause_in_the_stream_is_no_freeze():
    sensor, frame = set_up_sensor().build(), next(bench_frames(1))
    sensor.update(frame, ~sensor.contact)
    assert sensor.update(replace(frame, time_s=5.0), ~sensor.contact).working.all()
