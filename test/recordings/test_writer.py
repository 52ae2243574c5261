import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader

from slip_control import __version__
from slip_control.errors import InputError
from slip_control.recordings import (
    RecordingWriter,
    open_recording,
    seconds_to_stamp,
    stamp_to_seconds,
    topics,
)
from slip_control.robot.shadow.joints import JOINTS
from support.recordings import contents, make_frame, make_hand, read_contents, write_trial


@given(st.floats(-2e9, 2e9) | st.floats(-1, 1) | st.floats(2**22, 2**24))
def test_a_stamped_time_survives_another_stamp(time_s):
    sec, nanosec = seconds_to_stamp(time_s)
    once = stamp_to_seconds(sec, nanosec)
    assert 0 <= nanosec < 10**9
    assert abs(once - time_s) <= 1e-9
    assert stamp_to_seconds(*seconds_to_stamp(once)) == once


STEPS = st.tuples(
    st.sampled_from([0.0, 0.01, 0.02, -3.5, 1.7e9 + 0.25]),
    st.sampled_from([19, 24]),
    st.sampled_from([0, 2, 15, 20, 270]),
    st.booleans(),
)


@given(st.lists(STEPS, min_size=1, max_size=12))
def test_replay_is_exact_though_times_repeat_and_rewind(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("replay") / "trial.mcap"
    samples = [
        (make_frame(index, *shape), make_hand(index) if has_hand else None)
        for index, (*shape, has_hand) in enumerate(steps)
    ]
    with RecordingWriter(path, {}) as writer:
        for sample in samples:
            writer.write(*sample)
    assert read_contents(path) == [contents(*sample) for sample in samples]


def test_metadata_truth_and_events_come_back(tmp_path):
    with RecordingWriter(tmp_path / "a.mcap", {"seed": np.int64(3), "name": "é"}) as writer:
        writer.write(make_frame(0))
        writer.write_truth(5.0, {"load_n": 0.1, "speed": np.nan})
        writer.write_truth(5.01, {"speed": 2.0, "load_n": 0.3})
        writer.write_event(5.01, {"score": np.float32(2.5)})
        with pytest.raises(ValueError, match="keys"):
            writer.write_truth(5.02, {"load_n": 1.0})
    recording = open_recording(tmp_path / "a.mcap")
    assert recording.metadata.pop("provenance")["software"]["slip_control"] == __version__
    assert recording.metadata == {"seed": 3, "name": "é"}
    assert recording.events() == [{"time_s": 5.01, "score": 2.5}]
    expected = {"time_s": [5.0, 5.01], "load_n": [0.1, 0.3], "speed": [np.nan, 2.0]}
    np.testing.assert_equal(recording.truth(), expected)
    assert len(list(recording)) == len(list(recording)) == 1


def test_a_generic_reader_understands_every_message(tmp_path):
    with AnyReader([write_trial(tmp_path / "a.mcap", count=3)]) as bag:
        last = {c.topic: bag.deserialize(raw, c.msgtype) for c, _, raw in bag.messages()}
        assert bag.duration < 0.03e9
    joints, cloud = last["/joint_states"], last["/biotac/frame"]
    assert joints.name == list(JOINTS[2:])
    np.testing.assert_array_equal(joints.position, make_hand(2).joints[2:])
    assert (cloud.header.stamp.sec, cloud.header.stamp.nanosec) == (5, 20_000_000)
    field = next(field for field in cloud.fields if field.name == "electrodes")
    thumb = np.frombuffer(cloud.data, "<i2", field.count, 4 * cloud.point_step + field.offset)
    np.testing.assert_array_equal(thumb, make_frame(2).electrodes[4])


def test_the_file_appears_only_when_whole_and_is_never_replaced(tmp_path):
    path = tmp_path / "a.mcap"
    writer = RecordingWriter(path, {})
    writer.write(make_frame(0))
    assert not path.exists()
    writer.close()
    writer.close()
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(InputError, match="already exists"):
        RecordingWriter(path, {})


def test_an_interrupted_trial_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), RecordingWriter(tmp_path / "a.mcap", {}):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(topics, "FORMAT_VERSION", 2)
        write_trial(tmp_path / "a.mcap")
    with pytest.raises(InputError, match=r"format_version: is 2.*upgrade"):
        open_recording(tmp_path / "a.mcap")


def test_reading_holds_only_part_of_the_file(tmp_path):
    frame = make_frame(0, pac=270)
    with RecordingWriter(tmp_path / "a.mcap", {}) as writer:
        for _ in range(6000):  # 18 MB of counts.
            writer.write(frame)
    tracemalloc.start()
    count = sum(1 for _ in open_recording(tmp_path / "a.mcap"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 6000
    assert peak < 8e6
