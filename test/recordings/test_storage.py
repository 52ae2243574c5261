"""Bags that are split, compressed, of the stand-alone driver, or past a limit."""

import bz2
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import lz4.frame
import numpy as np
import pytest
from rosbags.rosbag2.storage_mcap import zstd
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from slip_control.errors import InputError
from slip_control.limits import InputLimit
from slip_control.recordings import open_recording
from slip_control.recordings.unpacking import unpack
from slip_control.tactile.biotac.frame import MISSING
from support.recordings import (
    contents,
    make_frame,
    read_contents,
    read_frames,
    write_bag,
    write_biotac_bag,
    write_trial,
)

FRAMES = [make_frame(index) for index in range(12)]
EXPECTED = list(map(contents, FRAMES))
SUFFIXES = {"sqlite3": "db3", "mcap": "mcap", "ros1": "bag"}


def write_parts(folder, kind, numbers=(9, 10, 11), firsts=(0, 4, 8)):
    """Bare files of four frames each. By name, 10 comes before 9."""
    folder.mkdir()
    for number, first in zip(numbers, firsts, strict=True):
        scratch = folder.with_name(f"{folder.name}_{number}")
        write_biotac_bag(scratch, kind, FRAMES[first : first + 4], first=first)
        file = scratch if kind == "ros1" else next(scratch.glob(f"*.{SUFFIXES[kind]}"))
        file.rename(folder / f"run_{number}.{SUFFIXES[kind]}")
    return folder


@pytest.mark.parametrize("kind", SUFFIXES)
def test_a_split_bag_without_metadata_is_joined_in_order_of_time(tmp_path, kind):
    folder = write_parts(tmp_path / "bag", kind)
    assert read_contents(folder) == EXPECTED
    assert "3 files are joined" in open_recording(folder).warnings[0]
    assert "one part of a split bag" in open_recording(min(folder.iterdir())).warnings[0]
    for file in list(folder.iterdir()):
        Path(f"{file}.zstd").write_bytes(zstd.compress(file.read_bytes()))
        file.unlink()
    assert read_contents(folder) == EXPECTED
    assert read_contents(min(folder.iterdir())) == EXPECTED[4:8]


def test_files_that_are_not_one_whole_bag(tmp_path):
    gapped = write_parts(tmp_path / "gapped", "mcap", (0, 2), (0, 8))
    assert "part 1 is missing" in open_recording(gapped).warnings
    with pytest.raises(InputError, match="holds several recordings"):
        open_recording(write_parts(tmp_path / "trials", "mcap", (1, 2), (0, 0)))
    whole = write_biotac_bag(tmp_path / "whole", "mcap", FRAMES)
    (whole / "whole.mcap").unlink()
    with pytest.raises(InputError, match=r"whole\.mcap: is missing"):
        open_recording(whole)


def test_a_bare_database_of_compressed_messages(tmp_path):
    file = write_biotac_bag(tmp_path / "bag", "sqlite3", FRAMES) / "bag.db3"
    with closing(sqlite3.connect(file)) as database, database:
        database.create_function("pack", 1, zstd.compress)
        database.execute("UPDATE messages SET data = pack(data)")
    assert read_contents(file) == read_contents(file.parent) == EXPECTED


@pytest.mark.parametrize("kind", ["ros1", "sqlite3"])
@pytest.mark.parametrize(("timed", "definitions"), [(True, True), (True, False), (False, False)])
def test_the_stand_alone_drivers_message(tmp_path, kind, timed, definitions):
    store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_JAZZY)
    texts = {
        "Data": "string bt_serial;uint16 bt_position;uint16 tdc_data;uint16 tac_data;"
        "uint16 pdc_data;uint16[22] pac_data;uint16[19] electrode_data",
        "Time": "time frame_start_time;time frame_end_time;uint32[44] offsets",
        "Hand": "std_msgs/Header header;string hand_id;BioTacData[] bt_data"
        + ";BioTacTime bt_time" * timed,
    }
    for name, text in texts.items():
        store.register(get_types_from_msg(text.replace(";", "\n"), f"kth/msg/BioTac{name}"))
    data, timing, hand = (store.types[f"kth/msg/BioTac{name}"] for name in texts)
    frames, messages = [make_frame(n, electrodes=19, pac=22) for n in range(3)], []
    for n, f in enumerate(frames):
        stamp = store.types["builtin_interfaces/msg/Time"](5, n * 10**7)
        header = store.types["std_msgs/msg/Header"](*[n] * (kind == "ros1"), stamp, "a")
        tips = [
            data("x" * s, s + 1, f.tdc[s], f.tac[s], f.pdc[s], *(a[s].astype("u2") for a in arrays))
            for s, arrays in ((2, (f.pac, f.electrodes)), (1, (f.pac, f.electrodes)))
        ]
        message = hand(header, "left", tips, *[timing(stamp, stamp, np.full(44, n, "u4"))] * timed)
        serialize = store.serialize_ros1 if kind == "ros1" else store.serialize_cdr
        messages.append(("/tips", hand.__msgtype__, n, serialize(message, hand.__msgtype__)))
    for frame in frames:
        for counts in (frame.electrodes, frame.pac, frame.pdc, frame.tac, frame.tdc):
            counts[[0, 3, 4]] = MISSING
    path = write_bag(tmp_path / "bag", kind, store, messages, definitions)
    assert read_contents(path) == list(map(contents, frames))


@pytest.mark.parametrize("module", [zstd, lz4.frame, bz2, zlib])
def test_no_more_than_the_limit_is_unpacked(module):
    method = {zstd: "zstd", lz4.frame: "lz4"}.get(module, module.__name__)
    limit, packed = InputLimit("a chunk", 1000, "bytes", ""), module.compress(bytes(1001))
    assert unpack(module.compress(bytes(1000)), method, Path("a"), limit=limit) == bytes(1000)
    with pytest.raises(InputError, match="limit for a chunk"):
        unpack(packed, method, Path("a"), limit=limit)
    with pytest.raises(ValueError, match="stated size"):
        unpack(packed, method, Path("a"), 10, limit)


def test_a_chunk_or_a_batch_past_its_limit_is_refused(tmp_path):
    data = bytearray(write_trial(tmp_path / "a.mcap").read_bytes())
    struct.pack_into("<Q", data, data.index(b"\4\0\0\0zstd") - 12, 1 << 40)
    (tmp_path / "a.mcap").write_bytes(data)
    with pytest.raises(InputError, match="limit for a chunk of a bag"):
        read_frames(tmp_path / "a.mcap")
    with pytest.raises(InputError, match="limit for a batch of Pac"):
        read_frames(write_biotac_bag(tmp_path / "bag", "ros1", [make_frame(0, pac=5000)]))
