from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.recordings import open_recording
from slip_control.tactile.biotac.frame import MISSING
from support.recordings import (
    contents,
    electrode_rows,
    make_frame,
    read_contents,
    read_frames,
    write_rows,
)

FRAMES = [make_frame(index, pac=4) for index in range(4)]
ROWS = electrode_rows(FRAMES)
THUMB = [frame.electrodes[4].tolist() for frame in FRAMES]


@pytest.fixture
def csv(tmp_path):
    return lambda rows: write_rows(tmp_path / "table.csv", rows)


def thumb(path):
    return [frame.electrodes[4].tolist() for frame in read_frames(path)]


def with_column(name, values):
    return [[cell, *row] for cell, row in zip([name, *values], ROWS, strict=True)]


def test_what_a_table_lacks_is_missing(csv):
    frames = read_frames(csv(ROWS))
    assert [frame.time_s for frame in frames] == [0, 0.01, 0.02, 0.03]
    assert frames[0].pac.shape == (5, 0)
    assert {*frames[0].electrodes[:4].flat, *frames[0].pdc, *frames[0].tdc} == {MISSING}


@given(
    order=st.permutations(range(24)),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    decimals=st.sampled_from(["", ".0", ",00", ".000e+00"]),
    case=st.sampled_from([str.lower, str.upper]),
    title=st.sampled_from([[], [["Prise n° 3", "pdc"], []]]),
    index=st.booleans(),
    trailing=st.booleans(),
)
def test_any_way_of_saving_reads_the_same(
    tmp_path_factory, order, separator, encoding, newline, decimals, case, title, index, trailing
):
    header = [""] * index + [case(ROWS[0][column]) for column in order]
    body = [
        [number] * index + [row[column] + decimals for column in order] + [""] * trailing
        for number, row in enumerate(ROWS[1:])
    ]
    rows = [*title, header, body[0], [], [""] * 24, *body[1:]]
    path = tmp_path_factory.mktemp("saved") / "table.txt"
    assert thumb(write_rows(path, rows, separator, encoding, newline)) == THUMB


@pytest.mark.parametrize(
    ("name", "first", "step", "first_s"),
    [
        ("timestamp", 1581072857.5, 0.01, 1581072857.5),
        ("timestamp", 1581072857500, 10, 1581072857.5),
        ("%time", 1581072857500000000, 10**7, 1581072857.5),
        ("time", 0, 10, 0),
        ("time", 2 * 10**9, 10**4, 2000),
        ("t", 2 * 10**9, 10**7, 2),
        ("Time (ms)", 500, 10, 0.5),
    ],
)
def test_time_units(csv, name, first, step, first_s):
    frames = read_frames(csv(with_column(name, [first + step * row for row in range(4)])))
    expected = first_s + np.arange(4) / 100
    np.testing.assert_allclose([frame.time_s for frame in frames], expected, rtol=0, atol=1e-6)


def test_times_that_a_spreadsheet_rounded_away_give_a_warning(csv):
    recording = open_recording(csv(with_column("timestamp", ["1.58107E+18"] * 4)))
    assert [sample.frame.time_s for sample in recording] == [0, 0.01, 0.02, 0.03]
    assert "100 Hz is assumed" in recording.warnings[0]


def yaml_export(renamed=False):
    header = ["rosbagTimestamp", "stamp", "secs", "nsecs"]
    for slot in range(5):
        suffix = f".{slot}" if renamed and slot else ""
        header += [n + suffix for n in ("-", "pac0", "pac1", "pdc", "tac", "tdc", "electrodes")]
    rows = [header]
    for index, f in enumerate(FRAMES):
        row = [(9000 + index) * 10**7, "", 5, index * 10**7]
        for s in range(5):
            row += [*f.pac[s, -2:], f.pdc[s], f.tac[s], f.tdc[s], f.electrodes[s].tolist()]
        rows.append(row + [""] * 5 * renamed)
    return rows


@pytest.mark.parametrize("through_pandas", [False, True])
def test_an_export_with_more_names_than_values(csv, through_pandas):
    expected = [contents(replace(frame, pac=frame.pac[:, -2:])) for frame in FRAMES]
    assert read_contents(csv(yaml_export(through_pandas))) == expected


def test_rostopic_echo_with_the_pac_array(csv):
    names = ["pac0", "pac1", *(f"pac{n}" for n in range(4)), "pdc", "tac", "tdc"]
    names += [f"electrodes{n}" for n in range(24)]
    header = [f"field.tactiles{slot}.{name}" for slot in range(5) for name in names]
    rows = [["%time", "field.header.stamp", *header]]
    for index, f in enumerate(FRAMES):
        counts = np.column_stack([f.pac[:, -2:], f.pac, f.pdc, f.tac, f.tdc, f.electrodes])
        rows.append([(9000 + index) * 10**7, (500 + index) * 10**7, *counts.flat])
    assert read_contents(csv(rows)) == [contents(frame) for frame in FRAMES]
    with pytest.raises(InputError, match=r"line 6: .*Pac batches vary"):
        read_frames(csv([*rows, [*rows[-1], 1, 2, 3, 4, 5]]))


def test_a_tac_line_is_the_middle_finger_and_the_thumb(csv):
    recording = open_recording(csv([["", *range(2000, 2058)]]))
    ((frame, _),) = recording
    assert frame.pdc.tolist() == [MISSING, 2026, MISSING, MISSING, 2055]
    assert "not a time series" in recording.warnings[0]


def test_units_comments_and_totals_are_not_frames(csv):
    rows = with_column("object", ["cup", "#REF!", "cup", "cup"])
    path = csv([rows[0], ["-"] * 25, ["# a note"], *rows[1:], ["Total", *[4000] * 24]])
    assert thumb(path) == THUMB


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:1], "no rows"),
        ([row[:-1] for row in ROWS], "23 electrodes.*24"),
        (electrode_rows([make_frame(0, electrodes=25)]), "25 electrodes.*24"),
        ([[*row, row[0]] for row in ROWS], "th_e1.* more than once"),
        ([*ROWS, ROWS[1][1:]], "line 6: has 23 values where 24"),
        ([ROWS[0], [0, *ROWS[1]]], "line 2: has 25 values where 24"),
        ([ROWS[0], [*ROWS[1][1:], ""]], "th_e24: .*shifted"),
        ([*ROWS, ["3,530", *ROWS[1][1:]]], "line 6, column th_e1: .*thousands"),
        ([*ROWS, ["70000", *ROWS[1][1:]]], "th_e1: .*too large"),
        (with_column("time", range(4)), "unit unclear"),
        ([row[::-1] for row in yaml_export()], "cannot be told apart"),
        ([["x", "y"], [1, 2]], "not tactile data"),
    ],
)
def test_an_unclear_table_is_refused(csv, rows, message):
    with pytest.raises(InputError, match=message):
        read_frames(csv(rows))


def test_a_cut_within_the_last_line_is_found(csv):
    path = csv(ROWS)
    whole = path.read_bytes()
    for lost in range(2, 120, 3):
        path.write_bytes(whole[:-lost])
        with pytest.raises(InputError, match="cut short"):
            read_frames(path)
    path.write_bytes(whole[:-1])
    assert thumb(path) == THUMB
