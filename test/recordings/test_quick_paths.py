"""Repeated layouts and plain rows take short cuts, which must change nothing."""

from dataclasses import replace

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.recordings import cdr, open_recording, seconds_to_stamp
from slip_control.recordings.cloud import frame_to_cloud, hand_to_cloud
from slip_control.recordings.message_block import Block
from slip_control.recordings.sliced import HandDecoder
from slip_control.recordings.topics import CLOUD_TYPE, FRAME_TOPIC
from slip_control.tactile.biotac.frame import MISSING
from support.recordings import (
    contents,
    electrode_rows,
    make_frame,
    make_hand,
    read_contents,
    read_frames,
    write_bag,
    write_biotac_bag,
    write_rows,
)


@pytest.mark.parametrize("kind", ["ros1", "mcap"])
@pytest.mark.parametrize("has_pac", [True, False])
def test_messages_of_one_size_but_different_layouts(tmp_path, kind, has_pac):
    rng, ragged, expected = np.random.default_rng(1), [], []
    for index in range(60):
        frame = make_frame(index, electrodes=19, pac=5)
        lengths = np.roll([5, 4, 2, 5, 3], rng.integers(3))
        batches = [row[:length].copy() for row, length in zip(frame.pac, lengths, strict=True)]
        ragged.append(replace(frame, pac=batches))
        frame.pac[np.arange(5) >= lengths[:, None]] = MISSING
        pac = frame.pac if has_pac else np.array([batch[-2:] for batch in batches])
        expected.append(contents(replace(frame, pac=pac)))
    assert read_contents(write_biotac_bag(tmp_path / "bag", kind, ragged, has_pac)) == expected


def test_chunks_that_overlap_in_time_are_merged(tmp_path):
    frames = [make_frame(index, pac=2000) for index in range(160)]  # Four chunks.
    messages = [
        (FRAME_TOPIC, CLOUD_TYPE, index, cdr.encode_cloud(seconds_to_stamp(frame.time_s), cloud))
        for index, frame in enumerate(frames)
        for cloud in [frame_to_cloud(frame)]
    ]
    shuffled = [messages[i] for i in np.argsort(np.arange(160) + np.arange(160) % 7 * 9)]
    path = write_bag(tmp_path / "bag", "mcap", cdr.standard_types(), shuffled)
    assert read_contents(path) == [contents(frame) for frame in frames]


def test_a_wrong_phase_is_refused_after_good_ones():
    decode = HandDecoder("bag")
    hands = [make_hand(0), replace(make_hand(1), phase=9)]
    block = Block.of([(0, 0, cdr.encode_cloud((1, 0), hand_to_cloud(hand))) for hand in hands])
    with pytest.raises(InputError, match="phase: is 9"):
        decode(block)


@pytest.fixture(scope="module")
def long_table():
    header, *rows = electrode_rows([make_frame(index) for index in range(700)])
    return [["time_ms", *header], *([str(7 + 10 * n), *row] for n, row in enumerate(rows))]


def test_blocks_of_plain_rows_read_like_those_that_need_a_closer_look(tmp_path, long_table):
    odd = [[*row[:-1], row[-1] + ".0"] if row[0].endswith("3007") else row for row in long_table]
    odd.insert(600, ["# a remark"])
    plain = read_frames(write_rows(tmp_path / "plain.csv", long_table))
    assert [frame.time_s for frame in plain] == [(7 + 10 * n) / 1000 for n in range(700)]
    assert all((f.electrodes[4] == make_frame(n).electrodes[4]).all() for n, f in enumerate(plain))
    for path in (
        write_rows(tmp_path / "odd.csv", odd),
        write_rows(tmp_path / "spaces.csv", long_table, " "),
    ):
        assert read_contents(path) == [contents(frame) for frame in plain]


@pytest.mark.parametrize("cell", ["1.5", "70000", "x", "1e9"])
def test_a_bad_count_deep_in_a_table_is_placed(tmp_path, long_table, cell):
    rows = [list(row) for row in long_table]
    rows[500][3] = cell
    recording, read = open_recording(write_rows(tmp_path / "bad.csv", rows)), []
    with pytest.raises(InputError, match="line 501, column th_e3"):
        read.extend(recording)
    assert len(read) == 499
