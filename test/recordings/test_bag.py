from dataclasses import replace

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.recordings import cdr, open_recording, seconds_to_stamp
from slip_control.recordings.cloud import frame_to_cloud, hand_to_cloud
from slip_control.recordings.topics import CLOUD_TYPE, STRING_TYPE
from slip_control.tactile.biotac.frame import MISSING
from support.recordings import (
    contents,
    make_frame,
    make_hand,
    read_contents,
    read_frames,
    write_bag,
    write_biotac_bag,
)

FRAMES = [make_frame(index, pac=pac) for index, pac in enumerate([20, 3, 22, 270])]
EXPECTED = [contents(frame) for frame in FRAMES]


@pytest.mark.parametrize("kind", ["ros1", "sqlite3", "mcap"])
@pytest.mark.parametrize("has_pac", [True, False])
@pytest.mark.parametrize("definitions", [True, False])
def test_every_version_of_the_drivers_message(tmp_path, kind, has_pac, definitions):
    path = write_biotac_bag(tmp_path / "bag", kind, FRAMES, has_pac, definitions=definitions)
    expected = [frame if has_pac else replace(frame, pac=frame.pac[:, -2:]) for frame in FRAMES]
    assert read_contents(path) == [contents(frame) for frame in expected]


@pytest.mark.parametrize(("kind", "suffix"), [("sqlite3", "db3"), ("mcap", "mcap")])
def test_a_bare_storage_file_under_any_name(tmp_path, kind, suffix):
    folder = write_biotac_bag(tmp_path / "bag", kind, FRAMES)
    assert read_contents(folder / "metadata.yaml") == EXPECTED
    assert read_contents((folder / f"bag.{suffix}").rename(tmp_path / "run #2, 5%.csv")) == EXPECTED


def test_the_topic_taken_is_named(tmp_path):
    path = write_biotac_bag(tmp_path / "bag", "ros1", FRAMES, topics=("/rh/tactile", "/lh/touch"))
    assert "read /lh/touch, not /rh/tactile" in open_recording(path).warnings[0]
    assert read_contents(path) == EXPECTED


def test_receive_times_stand_in_only_when_every_stamp_is_zero(tmp_path):
    zeros = write_biotac_bag(tmp_path / "a", "ros1", [make_frame(0, 0.0), make_frame(1, 0.0)])
    from_zero = write_biotac_bag(tmp_path / "b", "ros1", [make_frame(0, 0.0), make_frame(1, 0.01)])
    assert [frame.time_s for frame in read_frames(zeros)] == [90.0, 90.01]
    assert [frame.time_s for frame in read_frames(from_zero)] == [0.0, 0.01]


def test_absent_slots_and_short_batches_are_missing_but_junk_passes(tmp_path):
    frame = make_frame(0, electrodes=19)
    electrodes, pac = list(frame.electrodes), list(frame.pac)
    electrodes[2], pac[1], frame.pdc[3] = electrodes[2][:0], pac[1][:18], -22072
    ragged = replace(frame, electrodes=electrodes, pac=pac)
    (read,) = read_frames(write_biotac_bag(tmp_path / "bag", "mcap", [ragged]))
    assert read.electrodes.shape == (5, 19)
    assert {*read.electrodes[2], *read.pac[2], read.pdc[2]} == {MISSING}
    np.testing.assert_array_equal(read.pac[1], [*pac[1], MISSING, MISSING])
    assert read.pdc[3] == -22072


@pytest.mark.parametrize(("count", "expected"), [(0, "24.*19"), (25, "24.*19"), (19, "24")])
def test_a_wrong_electrode_count_gives_both_counts(tmp_path, count, expected):
    path = write_biotac_bag(tmp_path / "bag", "ros1", [FRAMES[0], make_frame(1, electrodes=count)])
    with pytest.raises(InputError, match=f"message 2: .* has {count} electrodes.*{expected}"):
        read_frames(path)


@pytest.mark.parametrize("lag_ms", [-35, -1, 1, 35])
def test_a_stock_recording_of_a_looped_replay_pairs_by_stamp(tmp_path, lag_ms):
    samples = [
        (make_frame(index, 1 + index % 10 / 4), None if index == 14 else make_hand(index))
        for index in range(20)
    ]
    messages = []
    for index, (frame, hand) in enumerate(samples):
        stamp, received_ns = seconds_to_stamp(frame.time_s), (100 + index) * 10**7
        raw = cdr.encode_cloud(stamp, frame_to_cloud(frame)) + bytes(3)  # DDS pads messages.
        messages.append(("/lab/biotac/frame", CLOUD_TYPE, received_ns, raw))
        if hand:
            raw = cdr.encode_cloud(stamp, hand_to_cloud(hand))
            messages.append(("/lab/grip/hand_state", CLOUD_TYPE, received_ns + lag_ms * 10**6, raw))
    path = write_bag(tmp_path / "bag", "sqlite3", cdr.standard_types(), messages)
    assert read_contents(path) == [contents(*sample) for sample in samples]


def test_a_bag_of_something_else_is_refused(tmp_path):
    messages = [("/chatter", STRING_TYPE, 1, cdr.encode_string("hello"))]
    with pytest.raises(InputError, match="no tactile frames"):
        open_recording(write_bag(tmp_path / "bag", "mcap", cdr.standard_types(), messages))
