"""Copies, disorder and impossible times in a BioTac's bags and tables."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.recordings import open_recording
from slip_control.recordings.frame_times import COPIES, OUT_OF_ORDER, FrameOrder
from support.recordings import contents, electrode_rows, make_frame, write_biotac_bag, write_rows

EPOCH_S = 1_700_000_000
FRAMES = [make_frame(index, EPOCH_S + index / 64) for index in range(400)]
FEW = FRAMES[:30]


def read(path, **column_map):
    settings = {"robot.sensor_columns": str(column_map)} if column_map else {}
    recording = open_recording(path, settings)
    return [sample.frame for sample in recording], " | ".join(recording.warnings)


def ordered(frames, size=50):
    warnings = set()
    blocks = (frames[at : at + size] for at in range(0, len(frames), size))
    order = FrameOrder(Path("bag"), warnings.add, closes_leaps=True)
    return [frame for block in order(blocks) for frame in block], warnings


def table(tmp_path, name, times):
    rows = electrode_rows(FEW)
    return write_rows(
        tmp_path / "a.csv", [[t, *r] for t, r in zip([name, *times], rows, strict=True)]
    )


@given(
    seed=st.integers(0, 999),
    most=st.integers(1, 3),
    late=st.integers(1, 50),
    size=st.integers(1, 300),
)
def test_any_copies_and_disorder_within_a_second_are_undone(seed, most, late, size):
    rng = np.random.default_rng(seed)
    sent = np.repeat(np.arange(len(FRAMES)), rng.integers(1, most + 1, len(FRAMES)))
    arrived = sent[np.argsort(sent + rng.uniform(0, late, len(sent)))]
    frames, warnings = ordered([FRAMES[index] for index in arrived], size)
    assert list(map(id, frames)) == list(map(id, FRAMES))
    assert (COPIES in warnings) == (most > 1)
    assert warnings <= {COPIES, OUT_OF_ORDER}


def test_a_copy_that_a_relay_stamped_again_is_left_out_but_a_frozen_hand_is_not():
    relayed = [replace(one, time_s=one.time_s + late) for one in FEW for late in (0, 0.002)]
    frozen = [replace(FEW[0], time_s=one.time_s) for one in FEW]
    assert (len(ordered(relayed)[0]), len(ordered(frozen)[0])) == (30, 30)


def test_a_looped_bag_plays_twice():
    frames, warnings = ordered(FRAMES + FRAMES)
    assert (list(map(id, frames)), warnings) == (list(map(id, FRAMES + FRAMES)), set())


@pytest.mark.parametrize("stray_s", [0.0, EPOCH_S - 60, EPOCH_S + 60])
def test_a_stray_stamp_costs_one_frame(stray_s):
    frames, (warning,) = ordered([*FEW[:9], replace(FEW[9], time_s=stray_s), *FEW[10:]])
    assert list(map(id, frames)) == list(map(id, FEW[:9] + FEW[10:]))
    assert "far from those around it" in warning


@pytest.mark.parametrize("kind", ["ros1", "sqlite3"])
def test_a_bag_with_every_message_twice(tmp_path, kind):
    once = [make_frame(index) for index in range(30)]
    twice = [frame for frame in once for _ in range(2)]
    frames, warnings = read(write_biotac_bag(tmp_path / "bag", kind, twice))
    assert (list(map(contents, frames)), warnings) == (list(map(contents, once)), COPIES)


def test_a_bag_whose_first_stamp_is_zero_keeps_its_length(tmp_path):
    path = write_biotac_bag(tmp_path / "bag", "ros1", [make_frame(0, 0.0), *FEW[1:]])
    frames, warnings = read(path)
    assert frames[-1].time_s - frames[0].time_s == pytest.approx(29 / 64, abs=0.01)
    assert "leaps from 0 to 1700000000" in warnings


def test_a_table_with_every_row_twice(tmp_path):
    header, *rows = electrode_rows(FEW)
    twice = [[10 * index, *row] for index, row in enumerate(rows) for _ in range(2)]
    frames, warnings = read(write_rows(tmp_path / "a.csv", [["time", *header], *twice]))
    assert ([one.time_s for one in frames], warnings) == ([n / 100 for n in range(30)], COPIES)


STEPS = np.arange(30)


@pytest.mark.parametrize(
    ("name", "times", "cause"),
    [
        ("time_rel", STEPS / 50, "'time_rel' looks like a time"),
        ("Elapsed since start", STEPS / 50, "looks like a time"),
        ("time", [f"{step}0 ms" for step in STEPS], "neither a number nor an ISO date"),
        ("time_s", STEPS / 5, "has 5 frames a second, too few"),
        ("time_s", STEPS * 10, "has 0.1 frames a second.*time_ms"),
        ("time_ms", STEPS / 100, "too many.*time_s"),
        ("time_s", STEPS[::-1] / 100, "run backwards"),
        ("time_s", [0, *EPOCH_S + STEPS[1:] / 100], "leaps from 0 to 1700000000"),
        ("time_s", [0, *5000 + STEPS[1:] / 100], "leaps from 0 to 5000"),
        ("time_s", STEPS / 100 + EPOCH_S * (STEPS > 20), "leaps from 0.2 to"),
    ],
)
def test_impossible_times_are_refused_with_their_cause(tmp_path, name, times, cause):
    with pytest.raises(InputError, match=cause):
        read(table(tmp_path, name, times))


def test_a_clock_that_was_rounded_does_not_time_the_frames(tmp_path):
    frames, warnings = read(table(tmp_path, "time_s", STEPS // 10 / 10))
    assert (frames[-1].time_s, "100 Hz is assumed" in warnings) == (0.29, True)


def test_a_map_names_the_time_column_or_the_rate(tmp_path):
    path = table(tmp_path, "time_rel", STEPS * 20)
    assert read(path, time="time_rel", time_unit="ms")[0][-1].time_s == 0.58
    assert read(path, rate_hz=29)[0][-1].time_s == 1
