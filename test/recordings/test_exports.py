"""BioTac tables as bag exporters and the maker's board write them, and those without a header."""

from dataclasses import replace

import numpy as np
import pytest

from slip_control.errors import InputError
from slip_control.recordings import open_recording
from slip_control.recordings.cells import parse_count
from slip_control.recordings.integer_rows import IntegerRows
from slip_control.tactile.biotac.frame import FINGERS, MISSING
from support.recordings import contents, make_frame, read_contents, read_frames, write_rows

FRAMES = [make_frame(index, pac=4) for index in range(12)]
EXPECTED = list(map(contents, FRAMES))


def names(tip="tactiles[{}]/{}", item="{}[{}]", first=0, slots=range(5)):
    pac = [item.format("pac", first + n) for n in range(4)]
    electrodes = [item.format("electrodes", first + n) for n in range(24)]
    own = ["pac0", "pac1", *pac, "pdc", "tac", "tdc", *electrodes]
    return [tip.format(first + slot, name) for slot in slots for name in own]


def counts(f):
    return np.column_stack([f.pac[:, -2:], f.pac, f.pdc, f.tac, f.tdc, f.electrodes])


@pytest.mark.parametrize(
    ("tip", "item", "first"),
    [
        ("tactiles.{}.{}", "{}.{}", 0),
        ("/rh/tactile/tactiles[{}]/{}", "{}[{}]", 0),
        ("/rh/tactile/tactiles/{}/{}", "{}/{}", 0),
        ("_tactiles_{}._{}", "{}_{}", 0),
        ("Tactiles({}).{}", "{}({})", 1),
    ],
)
def test_the_pac_array_beside_its_two_fields(tmp_path, tip, item, first):
    rows = [["time", *names(tip, item, first)], *([f.time_s, *counts(f).flat] for f in FRAMES)]
    assert read_contents(write_rows(tmp_path / "a.csv", rows)) == EXPECTED


@pytest.mark.parametrize("blank", ["", "nan"])
def test_rows_of_other_topics_are_passed_over_and_short_batches_kept_short(tmp_path, blank):
    rows, expected = [["__time", "/joint_states/header/stamp", *names()]], []
    for index, frame in enumerate(FRAMES):
        cells = counts(frame).astype(float).astype(object)
        cells[:, 6 - index % 2 : 6] = blank
        rows += [[frame.time_s - 0.004, frame.time_s, *[blank] * cells.size]] * 3
        rows.append([frame.time_s, blank, *cells.flat])
        expected.append(contents(replace(frame, pac=frame.pac[:, : 4 - index % 2])))
    recording = open_recording(write_rows(tmp_path / "a.csv", rows))
    assert ([contents(*sample) for sample in recording], recording.warnings) == (expected, [])


def two_hands_in_columns():
    yield ["time", *names("/rh/tactiles[{}]/{}"), *names("/lh/tactiles[{}]/{}")]
    for frame in FRAMES:
        yield [frame.time_s, *counts(frame).flat, *[""] * 165]
        yield [frame.time_s + 0.003, *[""] * 165, *(counts(frame) // 2).flat]


def two_hands_in_rows():
    yield ["time", "topic", *names()]
    for frame in FRAMES:
        yield [frame.time_s, "/a/tactile", *counts(frame).flat]
        yield [frame.time_s + 0.003, "/b/tactile", *(counts(frame) // 2).flat]


def a_topic_a_finger():
    yield ["time", *(name for finger in FINGERS for name in names(finger + "/{1}", slots=[0]))]
    for frame in FRAMES:
        for slot, own in enumerate(counts(frame)):
            yield [frame.time_s, *[""] * 33 * slot, *own, *[""] * 33 * (4 - slot)]


def a_row_a_finger():
    yield ["time", "finger", *names("{1}", slots=[0])]
    for frame in FRAMES:
        yield from ([frame.time_s, *one] for one in np.column_stack([FINGERS, counts(frame)]))


@pytest.mark.parametrize(
    "rows", [two_hands_in_columns, two_hands_in_rows, a_topic_a_finger, a_row_a_finger]
)
def test_tactile_topics_that_take_turns(tmp_path, rows):
    recording = open_recording(write_rows(tmp_path / "a.csv", rows()))
    assert [contents(*sample) for sample in recording] == EXPECTED
    assert len(recording.warnings) == rows.__name__.startswith("two_hands")


@pytest.mark.parametrize("name", ["frame_id", "finger"])
def test_a_column_whose_values_never_come_back_names_no_topic(tmp_path, name):
    rows = [[f.time_s, 3 * n // len(FRAMES), *counts(f).flat] for n, f in enumerate(FRAMES)]
    recording = open_recording(write_rows(tmp_path / "a.csv", [["time", name, *names()], *rows]))
    assert ([contents(*sample) for sample in recording], recording.warnings) == (EXPECTED, [])


def test_a_damaged_first_row_does_not_pass_for_a_title(tmp_path):
    rows = [counts(frame)[0, -24:] for frame in FRAMES]
    path = write_rows(tmp_path / "a.csv", [["Trial 12"], rows[0][-5:], *rows[1:]])
    recording = open_recording(path, {"robot.sensor_columns": "{pads: {ff: 1-24}}"})
    assert recording.warnings == ["line 2 holds numbers but is not a whole row, and is left out"]


def test_another_sensors_pads_that_take_turns(tmp_path):
    axes = ("fx", "fy", "fz", "tx", "ty", "tz")
    rows = [["time_s", "joint", *(f"{pad}_{axis}" for pad in ("left", "right") for axis in axes)]]
    for step in range(12):
        rows.append([step / 100, "", *[step] * 6, *[""] * 6])
        rows.append([step / 100 + 0.001, 0.5, *[""] * 12])
        rows.append([step / 100 + 0.002, "", *[""] * 6, *[-step] * 6])
    frames = read_frames(write_rows(tmp_path / "a.csv", rows))
    assert [frame.values[:, 0].tolist() for frame in frames] == [[n, -n] for n in range(12)]


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_a_table_without_a_header_takes_its_columns_from_a_map(tmp_path, separator):
    rows = [[5, index * 10**7, "rh_distal", *counts(f)[4]] for index, f in enumerate(FRAMES)]
    path = write_rows(tmp_path / "a.txt", rows, separator)
    with pytest.raises(InputError, match=r"36 columns of numbers and no header.*--columns"):
        open_recording(path)
    thumb = "{electrodes: 13-36, pac: 6-9, pdc: 10, tac: 11, tdc: 12}"
    settings = {"robot.sensor_columns": f"{{time: [1, 2], pads: {{th: {thumb}}}}}"}
    frames = [sample.frame for sample in open_recording(path, settings)]
    assert [one.time_s for one in frames] == [one.time_s for one in FRAMES]
    np.testing.assert_equal([counts(one)[4] for one in frames], [counts(one)[4] for one in FRAMES])


@pytest.mark.parametrize(
    ("pads", "cause"),
    [
        ("{th: 1-30}", "may be either BioTac's"),
        ("{th: {electrodes: 1-23}}", "has 23 electrodes"),
        ("{th: {electrodes: 1-24, pdc: 24}}", "a column twice"),
        ("{th: {pdc: 1}}", "must name its electrodes"),
        ("{left: 1-24}", "needs robot.sensor"),
    ],
)
def test_an_unclear_map_is_refused(tmp_path, pads, cause):
    path = write_rows(tmp_path / "a.csv", [counts(frame)[0] for frame in FRAMES])
    with pytest.raises(InputError, match=cause):
        open_recording(path, {"robot.sensor_columns": f"{{pads: {pads}}}"})


@pytest.mark.parametrize(
    ("electrodes", "flag_first", "timed", "separator"),
    [(19, False, True, " "), (24, True, False, " "), (19, True, True, ";")],
)
def test_the_boards_log_of_samples(tmp_path, electrodes, flag_first, timed, separator):
    slow = electrodes + 3
    frames = [make_frame(n, electrodes=electrodes, pac=slow) for n in range(8)]
    rows = [["DataStructure: 2.0"], ["SampStructure: Pac,E1,Pac,E2,Pdc"], ["Begin File"]] * timed
    for number, f in enumerate(frames):
        values = np.column_stack([f.electrodes, f.pdc, f.tac, f.tdc])
        for step, channel in enumerate([*range(17, 17 + electrodes), 1, 2, 3]):
            for kind, ports in ((0, f.pac[:3, step]), (channel, values[:3, step])):
                pairs = np.array([(ports[0], 0), (7, 1), (ports[2], 0)])[
                    :, :: -1 if flag_first else 1
                ]
                rows.append(
                    [f"{timed * (number / 100 + step / 4400):.6f}", 1, number, kind, *pairs.flat]
                )
    read = read_frames(write_rows(tmp_path / "a.btd", rows, separator, newline="\r\n"))
    assert read[7].time_s == pytest.approx(0.07 if timed else 7 * 2 * slow / 4400)
    np.testing.assert_equal([counts(f)[[0, 2]] for f in read], [counts(f)[[0, 2]] for f in frames])
    assert {*np.ravel([counts(f)[[1, 3, 4]] for f in read])} == {MISSING}
    garbled = write_rows(tmp_path / "b.btd", [rows[-1][2:5], *rows], separator)
    assert open_recording(garbled).warnings[0].startswith("line 1 holds numbers")


def test_the_quick_parser_agrees_with_the_careful_one_or_declines():
    rng, accepted = np.random.default_rng(0), 0
    parse = IntegerRows([1, 2], 3, ",", np.int16)
    for _ in range(3000):
        cells = [
            "".join(rng.choice(list("0019.-e é"), rng.integers(6)))
            for _ in range(rng.integers(1, 4))
        ]
        if parsed := parse([",".join(["5", *cells]) + "\n"]):
            accepted += 1
            assert parsed[0][0, :2].tolist() == list(map(parse_count, cells[:2]))
            assert len(cells) == 2 or not cells[2].strip()
    assert accepted > 50


@pytest.mark.parametrize(
    ("name", "frames", "slots", "shapes", "first"),
    [
        ("cases/dotted.csv", 60, [0, 1, 2, 3, 4], (24, 20), 3399),
        ("cases/interleaved.csv", 60, [0, 1, 2, 3, 4], (24, 2), 3399),
        ("cases/biotac_hand.bag", 200, [0], (19, 22), 3399),
        ("data/biotac-native/data.btd", 2124, [2], (19, 22), 3425),
        ("data/biotac-native/output.txt", 300, [0, 1, 2], (19, 22), 2602),
    ],
)
def test_real_files(real_data, name, frames, slots, shapes, first):
    read = read_frames(real_data.parent / name)
    assert len(read) == frames
    assert all(np.flatnonzero(one.pdc != MISSING).tolist() == slots for one in read)
    assert (read[0].electrodes.shape[1], read[0].pac.shape[1]) == shapes
    assert read[0].electrodes[slots[0], 0] == first
