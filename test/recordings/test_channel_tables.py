"""Tables of taxel grids and force/torque pads."""

import numpy as np
import pytest

from slip_control import api
from slip_control.errors import InputError
from slip_control.recordings import open_recording
from support.recordings import write_rows

PADS = ("left", "right")
USKIN = [f"txl{number + 1}_{axis}" for number in range(16) for axis in "xyz"]
WRENCH = ["Fx", "Fy", "Fz", "Tx", "Ty", "Tz"]


def counts(frames=30, pads=2):
    noise = np.random.default_rng(0).integers(0, 5, (frames, pads, 48))
    return np.tile((16000, 16450, 37200), 16) + np.arange(48) + noise


def forces(channels, frames=30, pads=2):
    return np.random.default_rng(0).integers(0, 64, (frames, pads, channels)) / 4096


def rows_of(values, names=USKIN, pads=PADS, time="time_s", step=0.01):
    header = [time, *(f"{pad}_{name}" for pad in pads for name in names)]
    body = ([round(step * at, 6), *frame.ravel().tolist()] for at, frame in enumerate(values))
    return [header, *body]


def read(path, columns=None, sensor=None):
    settings = {"robot.sensor_columns": columns, "robot.sensor": sensor}
    recording = open_recording(path, {key: value for key, value in settings.items() if value})
    return recording, np.array([frame.values for frame, _ in recording])


@pytest.mark.parametrize("seed", range(6))
def test_a_uskins_table_is_read_however_it_is_saved(tmp_path, seed):
    rng, sent = np.random.default_rng(seed), counts()
    rows = rows_of(sent, step=0.025)
    order = rng.permutation(len(rows[0]))
    separator = ",;\t"[seed % 3]
    rows = [[str(row[at]).replace(".", ".,"[seed % 3 == 1]) for at in order] for row in rows]
    rows = [["Trial 4"], *([*row, *[""] * (seed % 2)] for row in rows)]
    recording, values = read(write_rows(tmp_path / "a.csv", rows, separator, "utf-16", "\r\n"))
    assert (recording.rig.sensor.name, recording.rig.sensor.rate_hz) == ("uskin", 40)
    np.testing.assert_array_equal(values[:, np.argsort(recording.rig.pads)], sent)
    assert not recording.warnings


def test_contactiles_log_and_rostopics_exports_are_read(tmp_path):
    sent = forces(27)
    names = [f"P{n}_{kind}{axis}" for n in range(9) for kind in "DF" for axis in "XYZ"]
    both = np.concatenate([np.ones((30, 2, 9, 3)), sent.reshape(30, 2, 9, 3)], axis=3)
    both = np.concatenate([both.reshape(30, 2, -1), np.ones((30, 2, 6))], axis=2)
    names += [f"GG_{name}" for name in WRENCH]
    log = write_rows(tmp_path / "log.csv", rows_of(both, names, ("S0", "S1"), "T_us", 1000))
    recording, values = read(log)
    assert (recording.rig.sensor.name, recording.rig.sensor.rate_hz) == ("papillarray", 1000)
    np.testing.assert_array_equal(values, sent)

    pillars = [f"field.pillars{n}.f{axis}" for n in range(9) for axis in "XYZ"]
    echo = [[17 * 10**17 + at * 2 * 10**6, 0, *row] for at, row in enumerate(sent[:, 0].tolist())]
    path = write_rows(tmp_path / "tip.csv", [["%time", "field.header.stamp", *pillars], *echo])
    recording, values = read(path)
    assert (recording.rig.pads, recording.rig.sensor.rate_hz) == (("tip",), 500)
    np.testing.assert_array_equal(values, sent[:, :1])

    xela = [f"taxels{n}.{axis}" for n in range(16) for axis in "xyz"]
    rows = rows_of(counts(), xela, ("field.sensors0", "field.sensors1"))
    np.testing.assert_array_equal(read(write_rows(tmp_path / "x.csv", rows))[1], counts())


def test_pads_may_take_turns_in_the_rows(tmp_path):
    sent = forces(6)
    rows = [[at / 100, PADS[pad], *sent[at, pad]] for at in range(30) for pad in range(2)]
    recording, values = read(write_rows(tmp_path / "a.csv", [["time", "topic", *WRENCH], *rows]))
    assert (recording.rig.sensor.name, recording.rig.pads) == ("force_torque", PADS)
    np.testing.assert_array_equal(values, sent)


def test_a_folder_with_a_file_a_pad_takes_its_rate_from_its_metadata(tmp_path):
    for pad, own in zip(PADS, counts().transpose(1, 0, 2).tolist(), strict=True):
        write_rows(tmp_path / f"{pad}.csv", [USKIN, *own])
    write_rows(tmp_path / "arm.csv", [WRENCH, [0] * 6])
    assert "100 Hz is assumed" in read(tmp_path)[0].warnings[0]
    write_rows(tmp_path / "meta_data.csv", [["notes", "frequency_hz"], ["", 60]])
    recording, values = read(tmp_path)
    assert (recording.rig.pads, recording.warnings) == (PADS, [])
    assert list(recording)[-1].frame.time_s == pytest.approx(29 / 60)
    np.testing.assert_array_equal(values, counts())
    write_rows(tmp_path / "right.csv", [USKIN, *own[:20]])
    with pytest.raises(InputError, match=r"right\.csv has 20 rows and left\.csv has 30"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("columns", "has_header"),
    [
        ("{pads: {left: 'L_{axis}{taxel}', right: 'R_*'}, time: clock, time_unit: ms}", True),
        ("{pads: {left: 2-49, right: [50, 51-97]}, time: 1}", False),
        ("{pads: {left: 2-49, right: 50-97}, rate_hz: 50}", True),
    ],
)
def test_a_column_map_reads_any_table(tmp_path, columns, has_header):
    names = [f"{axis}{number + 1}" for number in range(16) for axis in "xyz"]
    rows = rows_of(counts(), names, "LR", "clock", 20)
    path = write_rows(tmp_path / "a.csv", rows[not has_header :])
    with pytest.raises(InputError, match=r"robot\.sensor_columns"):
        read(path, sensor="uskin")
    (tmp_path / "map.yaml").write_text(columns)
    for given in (columns, tmp_path / "map.yaml"):
        recording, values = read(path, given, "uskin")
        assert (recording.rig.pads, recording.rig.sensor.rate_hz) == (PADS, 50)
        np.testing.assert_array_equal(values, counts())


def test_a_map_turns_and_scales_a_wrench(tmp_path):
    path = write_rows(tmp_path / "a.csv", [WRENCH, *[[1, 2, 3, 10, 20, 30]] * 3])
    values = read(path, "{axes: [x, z, -y], scale: [1, 1, 1, 0.001, 0.001, 0.001]}")[1]
    np.testing.assert_allclose(values[0, 0], [1, 3, -2, 0.01, 0.03, -0.02])


def test_a_map_reads_a_biotacs_table_without_a_header(tmp_path):
    path = write_rows(tmp_path / "a.csv", [range(3000 + at, 3022 + at) for at in range(4)], " ")
    settings = {"robot.sensor": "biotac", "robot.sensor_columns": "{pads: {th: [2-20, 1, 21-22]}}"}
    frames = [frame for frame, _ in open_recording(path, settings)]
    assert len(frames) == 4
    assert frames[0].electrodes[4].tolist() == list(range(3001, 3020))
    assert (frames[0].pdc[4], frames[0].pac[4].tolist()) == (3000, [3020, 3021])


def changed(row, column, cell):
    def change(rows):
        rows[row][column] = cell
        return rows

    return change


def with_times(times):
    return lambda rows: [rows[0], *([t, *row[1:]] for t, row in zip(times, rows[1:], strict=True))]


BAD = {
    "line 5, column left_txl1_y: 'x' is not a number": changed(4, 2, "x"),
    "line 5, .* is not a number": changed(4, 2, "inf"),
    "line 5, .* thousands": changed(4, 2, "16,450"),
    "line 2, .* thousands": lambda rows: [rows[0], [0, *["16.450"] * 96]],
    "line 5: opens a quote": changed(4, 96, '"1'),
    "line 5: has 98 values": lambda rows: [*rows[:4], [*rows[4], 5], *rows[5:]],
    "line 2: has 96 values": lambda rows: [rows[0], *(row[1:] for row in rows[1:])],
    "columns have shifted": lambda rows: [rows[0], *([*row[1:], ""] for row in rows[1:])],
    "no column for taxel1_y of the pad left": changed(0, 2, "note"),
    "more than once": changed(0, 2, "left_txl1_x"),
    "'time_rel' looks like a time": changed(0, 0, "time_rel"),
    "run backwards": lambda rows: [rows[0], *rows[:0:-1]],
    "5 frames a second": with_times(np.arange(30) / 5),
    "name the column time_ms": with_times(np.arange(30) * 10),
    "leaps from 0 to": with_times([0, *(1.7e9 + np.arange(29) / 100)]),
    "has 8 three-axis taxels a pad; set robot.sensor": lambda rows: [row[:25] for row in rows],
    "no rows": lambda rows: rows[:1],
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        read(write_rows(tmp_path / "a.csv", BAD[cause](rows_of(counts()))))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("{pads: {left: 2-48}}", "names 47 columns, but the sensor has 48"),
        ("{pads: {left: 60-107}}", "no column 107"),
        ("{pads: {left: 'a{taxel}{axis}'}}", "no column 'a1x'"),
        ("{version: 2}", "version"),
        ("{rate: 5}", "rate: is not a known field"),
        ("{scale: [1, 2, 3, 4, 5]}", "divides 48"),
        ("{axes: [x, x, z]}", "each of x, y and z once"),
        ("{rest: nowhere.csv}", "nowhere.csv: does not exist"),
        ("nowhere.yaml", "nowhere.yaml"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(write_rows(tmp_path / "a.csv", rows_of(counts())), columns, "uskin")


def test_a_recording_that_begins_in_contact_keeps_its_pad(tmp_path):
    sent = counts(80, 1)
    write_rows(tmp_path / "rest.csv", rows_of(sent, pads=["tip"]))
    sent[:50, :, 2::3] += 500  # 4 N, and then it lets go.
    path = write_rows(tmp_path / "a.csv", rows_of(sent, pads=["tip"]))
    for columns in (None, f"{{rest: {tmp_path / 'rest.csv'}}}"):
        recording = read(path, columns)[0]
        percepts = list(api.perceive(recording))
        assert percepts[0].force_n[0] == pytest.approx(4, abs=0.3)
        assert all(percept.touch.working.all() for percept in percepts)
        assert any("begins in contact" in text for text in recording.warnings) == (not columns)


def test_a_named_hand_takes_the_pads_by_name(tmp_path):
    path = write_rows(tmp_path / "a.csv", rows_of(counts(pads=1), pads=["right"]))
    frame, _ = next(iter(open_recording(path, {"robot.hand": "parallel_jaw"})))
    assert np.isnan(frame.values).all(axis=1).tolist() == [True, False]
    with pytest.raises(InputError, match="has the pads right, but the hand shadow has"):
        open_recording(path, {"robot.hand": "shadow"})


@pytest.mark.slow
def test_detect_writes_the_frames_and_the_taxels_of_a_table(cli, tmp_path):
    sent = counts(80)
    sent[50:] += np.tile((60, 0, 400), 16)
    write_rows(tmp_path / "a.csv", rows_of(sent))
    assert cli("detect", "a.csv", "--frames", "out.csv", "--report", "page.html")[0] == 0
    last = np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True)[-1]
    assert last["right_normal_n"] == pytest.approx(3.2, abs=0.1)
    assert np.hypot(last["left_shear_x_n"], last["left_shear_y_n"]) == pytest.approx(0.96, abs=0.1)
    assert "A cell is a taxel." in (tmp_path / "page.html").read_text()


def test_the_real_uskins_are_read(real_data):
    swung = api.detect(real_data / "uskin-boxes/2021-11-24-15-23-04.csv", {"robot.sensor": "uskin"})
    assert (swung.frames, swung.fingers) == (201, ["left", "right"])
    dropped = api.detect(real_data / "uskin-proactive/data_set/data_sample_2022-02-22-15-15-00")
    assert (dropped.frames, len(dropped.fingers)) == (259, 2)
    assert dropped.duration_s == pytest.approx(258 / 59.98, abs=0.01)
