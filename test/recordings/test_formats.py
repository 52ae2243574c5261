from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat, savemat

from slip_control.errors import InputError
from slip_control.recordings import open_recording, read_labels
from slip_control.recordings.mat_file import read_matrices
from slip_control.tactile.biotac.frame import MISSING
from support.recordings import (
    electrode_rows,
    make_frame,
    read_contents,
    read_frames,
    write_biotac_bag,
    write_rows,
    write_trial,
)

ELECTRODES = np.arange(19 * 3, dtype=np.uint16).reshape(19, 3)
HOLD = {"F1Electrodes": ELECTRODES, "F1pac": np.ones((22, 3)), "F1pdc": [[7, 8, 9]]}
BINARY = ["ours", "ros1", "sqlite3", "matlab"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    frames = [make_frame(index) for index in range(3)]
    savemat(folder / "hold.mat", {"F1Electrodes": ELECTRODES}, do_compression=True)
    return {
        "ours": write_trial(folder / "trial.mcap"),
        "ros1": write_biotac_bag(folder / "a.bag", "ros1", frames),
        "sqlite3": write_biotac_bag(folder / "b", "sqlite3", frames) / "b.db3",
        "matlab": folder / "hold.mat",
        "table": write_rows(folder / "table.csv", electrode_rows(frames)),
    }


def test_a_matlab_hold(tmp_path):
    savemat(tmp_path / "a.mat", HOLD)
    frame = read_frames(tmp_path / "a.mat")[2]
    np.testing.assert_array_equal(frame.electrodes[1], ELECTRODES[:, 2])
    assert (frame.time_s, frame.pac.shape, frame.pdc[1], frame.tdc[1]) == (
        0.02,
        (5, 22),
        9,
        MISSING,
    )
    savemat(tmp_path / "b.mat", HOLD | {"F1pdc": [[7, 8]]})
    with pytest.raises(InputError, match="F1pdc: has shape"):
        open_recording(tmp_path / "b.mat")


@pytest.mark.parametrize("compressed", [False, True])
def test_matrices_match_scipys(tmp_path, compressed):
    numeric = HOLD | {"x": np.int16([[-3]]), "y": np.float32([[0.5, 2, 3]])}
    others = {"note": "text", "setup": {"rate": 100}, "z": [[1j]]}
    savemat(tmp_path / "a.mat", others | numeric, do_compression=compressed)
    expected = {name: loadmat(tmp_path / "a.mat")[name] for name in numeric}
    np.testing.assert_equal(read_matrices(tmp_path / "a.mat"), expected)


def test_a_damaged_matlab_type_tag_is_an_error(tmp_path):
    savemat(tmp_path / "a.mat", HOLD)
    data = bytearray((tmp_path / "a.mat").read_bytes())
    data[data.index(b"F1Electrodes") + 16] = 200
    (tmp_path / "a.mat").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        open_recording(tmp_path / "a.mat")


def test_paths_that_hold_no_recording(tmp_path):
    (tmp_path / "empty.mcap").touch()
    for name, cause in {"empty.mcap": "is empty", "gone": "not exist", "": "is a folder"}.items():
        with pytest.raises(InputError, match=cause):
            open_recording(tmp_path / name)


@pytest.mark.parametrize("kind", BINARY)
def test_a_file_cut_anywhere_is_an_error(files, tmp_path, kind):
    whole = files[kind].read_bytes()
    for size in [*range(0, len(whole), len(whole) // 25), len(whole) - 1]:
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(InputError):
            read_frames(tmp_path / "cut")


@pytest.mark.parametrize("kind", [*BINARY, "table"])
@given(place=st.integers(0, 10**6), junk=st.binary(min_size=1, max_size=4))
def test_damage_raises_only_input_errors(files, kind, place, junk):
    data = bytearray(files[kind].read_bytes())
    place %= len(data)
    data[place : place + len(junk)] = junk
    path = files[kind].with_name("damaged")
    path.write_bytes(data)
    with suppress(InputError):
        read_frames(path)


def test_damaged_counts_in_our_file_are_noticed(files, tmp_path):
    data = bytearray(files["ours"].read_bytes())
    for place in range(1500, 3000, 100):
        data[place] ^= 1
        (tmp_path / "damaged").write_bytes(data)
        data[place] ^= 1
        with pytest.raises(InputError, match="damaged"):
            read_frames(tmp_path / "damaged")


def test_the_real_bag_equals_its_export(real_data):
    (bag,) = (real_data / "biotacsp-rest").glob("*.bag")
    assert len(samples := read_contents(bag)) == 977
    assert read_contents(bag.with_name("untouched.csv")) == samples


@pytest.mark.parametrize(
    ("name", "slots", "electrodes", "pac", "first", "single_frames"),
    [
        ("biotacsp-dos/csvs/aw/bottle0.csv", [0], 24, 0, 3530, False),
        ("biotacsp-stability/bts3v2_palm_45.csv", [0, 1, 4], 24, 0, 3038, True),
        ("biotacsp-vision2tactile/bleach/1561629162/tactile.tac", [1, 4], 24, 2, 3638, True),
        ("biotac-slide/raw_data/mat1/mat1_5_bio.csv", [0], 19, 22, 66, False),
    ],
)
def test_real_tables(real_data, name, slots, electrodes, pac, first, single_frames):
    recording = open_recording(real_data / name)
    frame = next(sample.frame for sample in list(recording))
    assert np.flatnonzero(frame.electrodes[:, 0] != MISSING).tolist() == slots
    assert (frame.electrodes.shape[1], frame.pac.shape[1]) == (electrodes, pac)
    assert frame.electrodes[slots[0], 0] == first
    assert bool(recording.warnings) == single_frames


def test_real_holds_and_labels(real_data):
    frames = read_frames(real_data / "biotac-phac2-hold/data/acrylic_211_01_HOLD.mat")
    assert (len(frames), frames[0].electrodes.shape) == (1000, (5, 19))
    labels = read_labels(real_data / "biotacsp-dos/labels.csv")
    assert (len(labels), sum(label.slip for label in labels)) == (223, 191)
    assert all(label.file.is_file() for label in labels)
