"""Quotes, decimal marks and times in the tables that people type: the right value, or the cause."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slip_control.errors import InputError
from slip_control.handling.identification.pose_file import read_poses
from slip_control.learning.measured_forces import read_forces
from slip_control.learning.targets import check_times
from slip_control.learning.video.pairs import read_pairs
from slip_control.recordings import Label, read_labels
from slip_control.recordings.biotac.loads import read_loads

LOADS = "finger,start_s,end_s,force_n"
FORCES = "time_s,fx_n,fy_n,fz_n"
POSES = "time_s;x_mm;y_mm;z_mm"


def pairs(path):
    return read_pairs(path, {})


def series(header, row, count=20):
    return "\n".join([header, *map(row, range(count))]) + "\n"


def crossing(mark, point="."):
    """A body that passes 1000 mm."""

    def row(at):
        return f"0{point}{at:02};" + f"{990 + at:,};0;0".replace(",", mark)

    return series(POSES, row)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def from_text(reader, text):
        path.write_text(text, encoding="utf-8")
        return reader(path)

    return from_text


@pytest.mark.parametrize(
    ("reader", "text", "line"),
    [
        (read_labels, 'file,label,group\na,slip,"cup\nb,slip,mug\nc,stable,box\n', 2),
        (read_labels, 'file,label,group\na,slip,"cup\nb,slip,"mug"\nc,stable,box', 2),
        (read_labels, 'file,label,group\na,slip,"cup\nb,slip,5"\nc,stable,box', 2),
        (read_labels, 'file,label,"group\na,slip,cup\n', 1),
        (read_labels, 'file;label;group\na;slip;cup\nb;slip;"mug\n', 3),
        (read_labels, 'file,label,group\na,slip,"cup\n' + "b,slip,mug\n" * 20_000, 2),
        (read_loads, f'{LOADS},note\nff,2,4,1,a\nff,5,7,2,"old weight\nff,8,9,3,c', 3),
        (read_forces, f'{FORCES},note\n0,0,0,1.0,\n0.1,0,0,1.0,"x\n0.2,0,0,1.0,\n', 3),
        (read_poses, f'{POSES};note\n0;0;0;0;"x\n0.1;0;0;0;\n', 2),
        (pairs, 'video,recording,group\na,b,"cup\nc,d,mug\n', 2),
    ],
    ids=range(10),
)
def test_an_open_quote_is_refused_at_its_line(read, reader, text, line):
    with pytest.raises(InputError, match=f"line {line}: opens a quote that is never closed"):
        read(reader, text)


@given(st.lists(st.sampled_from(["old", '5"', "\n", ", wet"]), max_size=8), st.sampled_from(",;\t"))
def test_a_quoted_note_may_hold_anything(read, words, separator):
    text = io.StringIO()
    rows = [["file", "label", "note"], ["a", "slip", "x\n" + "".join(words)], ["b", "stable", ""]]
    csv.writer(text, delimiter=separator).writerows(rows)
    assert [label.slip for label in read(read_labels, text.getvalue())] == [True, False]


@pytest.mark.parametrize(
    ("reader", "text", "where"),
    [
        (read_loads, f"{LOADS},note\nff,2,4,1,5\nff,5,7,2,5\n", "2, column force_n: '1,5'"),
        (read_loads, f"{LOADS},by\nff,2,4,1.5,Al\nff,5,7,2,5\n", "3, column force_n: '2,5'"),
        (read_loads, "finger,start,end,g,note\nff,2,4,1,000\n", "2, column g: '1,000'"),
        (read_labels, "file,label,onset_s,direction,group\na,slip,1,5,s\n", "2, column onset_s"),
        (read_labels, "file,label,onset_s,start_s,end_s\na,slip,7,5\n", "2, column onset_s"),
        (read_labels, "file,label,onset,start,end\na,slip,7,5,,\nb,stable,,0,5\n", "2, column on"),
        (read_forces, f"{FORCES},note\n0.0,0,0,1,5\n0.1,0,0,2,5\n", "2, column fz_n"),
        (pairs, "video,recording,offset_s,group\na,b,1,5\n", "2, column offset_s"),
        (read_poses, crossing(",", ","), "12, column x_mm: '1,000'"),
        (read_poses, crossing(".", "."), "12, column x_mm: '1.000'"),
    ],
    ids=range(10),
)
def test_a_number_that_reads_two_ways_is_refused(read, reader, text, where):
    with pytest.raises(InputError, match=f"line {where}.* is unclear"):
        read(reader, text)


@pytest.mark.parametrize(("mark", "point"), [(",", "."), (".", ","), ("'", "."), (" ", ",")])
def test_thousands_are_known_by_the_tables_decimal_mark(read, mark, point):
    x_mm = 1e3 * read(read_poses, crossing(mark, point)).position[:, 0]
    assert x_mm == pytest.approx(np.arange(990, 1010))


@pytest.mark.parametrize(
    ("text", "forces_n"),
    [
        (f"{LOADS},trial\nff,2,4,1,1\nff,5,7,2,2\n", [1, 2]),
        (f"{LOADS},note\nff,2,4,1.0,5\nff,5,7,2,5\n", [1, 2]),
        (f"{LOADS}\n,s,s,(N)\nff,2 s,4,1 N\nff,5,7,2N\nTotal,,,3\n", [1, 2]),
        ('finger,note,start,end,force_n\nff,"old\nweight",2,4,1\n', [1]),
        (f"{LOADS},note\nff,2,4,1,100 g\nff,5,7,2,2 N\n", [1, 2]),
        (f"{LOADS}\nff,1.250,4,1\nff,400,402,2\n", [1, 2]),
        (f"{LOADS}\nff,2,4,1,\nff,5,7,2,\n", [1, 2]),
        (f'{LOADS}\nff,2,4,"1,5"\nff,5,7,"2,250"\n', [1.5, 2.25]),
        ("finger;start;end;force_n\nff;2;4;1,500\n", [1.5]),
        ('finger,start,end,g\nff,2.5,4,500\nff,5,7,"1,000 g"\n', [4.905, 9.81]),
    ],
)
def test_a_number_that_the_table_explains_is_read(read, text, forces_n):
    assert [load.force_n for load in read(read_loads, text)] == pytest.approx(forces_n)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "onset_s") for name in ("slip_onset_s", "SlipTime", "t_slip", "time_rel", "t")),
        *((name, "onset_s") for name in ("slip_start_s", "Slip at (s)", "onset frame", "slip_s")),
        ("t_start", "start_s"),
        ("begin", "start_s"),
        ("end_time", "end_s"),
    ],
)
def test_an_unknown_column_that_seems_to_hold_a_time_is_named(read, name, meant):
    with pytest.raises(InputError, match=f"line 1, column .*: is not known; give {meant}"):
        read(read_labels, f"file,label,{name}\na,slip,1.5\n")


def test_a_word_for_a_time_does_not_make_a_column_one(read):
    names = "time_of_day slips slip_speed_m_s slip_duration_s duration_ms hold_time_s end_effector"
    names += " start_force_n distance_from_edge_mm sensor_offset_mm"
    values = dict.fromkeys(names.split(), "1.5") | {"timestamp": "1700000000", "time": "2 pm"}
    text = f"file,label,{','.join(values)}\na,slip,{','.join(values.values())}\n"
    assert read(read_labels, text)[0].onset_s is None
    assert len(read(pairs, "video,recording,sensor_offset_mm,slip_end_mm\na,b,1.5,2\n")) == 1


def test_a_plate_may_be_tracked_slowly(read):
    text = series("time_s,x_m,y_m,z_m", lambda at: f"{at},0,0,0.5")
    assert read(lambda path: read_poses(path, any_rate=True), text).time_s[-1] == 19


def test_other_unknown_columns_are_left_out(read):
    text = "file,label,onset_s,onset_frame,start_time,slip_end_s,weight,sender,distance_to\n"
    text += "a,slip,1.5,150,14:30,2.5,3,4,5\n"
    (label,) = read(read_labels, text)
    assert (label.onset_s, label.is_stretch) == (1.5, False)


@pytest.mark.parametrize(
    ("reader", "header"), [(read_forces, FORCES), (read_poses, "time_s,x_m,y_m,z_m")]
)
@pytest.mark.parametrize(
    ("name", "time", "message"),
    [
        ("time_rel", lambda at: at / 100, "column time_rel: is not known; .* name it time_s"),
        ("time_s", lambda at: 10 * at, "advances by 10 s a row.* name it time_ms"),
        ("time_s", lambda at: 1 - at / 100, "the rows are in reverse order"),
        ("time_s", lambda at: at and 1.7e9 + at / 100, "line 3, column time_s: jumps from 0 to"),
    ],
)
def test_times_that_cannot_be_seconds_in_order(read, reader, header, name, time, message):
    with pytest.raises(InputError, match=message):
        read(reader, series(header.replace("time_s", name), lambda at: f"{time(at)},0,0,0.5"))


def test_forces_may_count_milliseconds(read):
    text = series("Time (ms),Fx,Fy,Fz", lambda at: f"{10 * at},0,0,0.5")
    assert read(read_forces, text).time_s == pytest.approx(np.arange(20) / 100)


def test_an_onset_in_milliseconds_is_named_as_such(tmp_path):
    with pytest.raises(InputError, match="counts milliseconds"):
        check_times(Label(tmp_path, True, onset_s=4500), duration_s=12)
