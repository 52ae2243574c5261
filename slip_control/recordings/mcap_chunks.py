"""An MCAP file, read a chunk at a time by its index, so that an unwanted message costs nothing."""

import struct
from binascii import crc32
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import ChunkInfo, McapReader, read_exact

from slip_control.errors import InputError
from slip_control.limits import BAG_CHUNK
from slip_control.recordings.message_block import Block, in_blocks, in_time_order, rows_at
from slip_control.recordings.unpacking import unpack

MCAP_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")
_CHUNK = struct.Struct("<16xQII")
"""The size unpacked, the CRC, and the length of the compression's name."""
_INDEX = struct.Struct("<11xI")
_MESSAGE = np.dtype(
    [("op", "u1"), ("size", "<i8"), ("channel", "<u2"), ("", "V4"), ("time", "<i8"), ("", "V8")]
)
_MESSAGE_OPCODE, _CHUNK_OPCODE = 5, 6
_ROS1_PROFILE = b"\4\0\0\0ros1"


class McapFile(McapReader):
    """rosbags reads the summary, and this the messages."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            if _ROS1_PROFILE in file.read(32):
                cause = "is an MCAP of ROS 1 messages; give the bag that it was converted from"
                raise InputError(path, None, cause)
            file.seek(max(0, path.stat().st_size - len(MCAP_MAGIC)))
            if file.tell() == 0 or file.read() != MCAP_MAGIC:
                cause = "is cut short: the MCAP footer is missing (`mcap recover` may save a part)"
                raise InputError(path, None, cause)
        super().__init__(path)
        self._path = path
        self._is_checked = False

    def meta_scan(self) -> None:
        self._check_chunks()
        super().meta_scan()

    def span_ns(self) -> tuple[int, int]:
        return self.metadata.start_time, self.metadata.end_time

    def blocks(self, connections: Collection[Connection]) -> Iterator[Block]:
        """The messages of those connections, by receive time."""
        wanted = [one.id for one in connections]
        if not self.chunks:
            self._check_chunks()
            return in_blocks((c.id, *rest) for c, *rest in self.messages_scan(connections))  # type: ignore[misc]
        chunks = [
            (chunk.message_start_time, partial(self._block, chunk, wanted))
            for chunk in self.chunks
            if not chunk.message_index_offsets or chunk.message_index_offsets.keys() & wanted
        ]
        return in_time_order(chunks)

    def _block(self, chunk: ChunkInfo, wanted: list[int]) -> Block:
        records = self._records(chunk.chunk_start_offset)
        offsets = self._indexed(chunk, wanted) if chunk.message_index_offsets else _scan(records)
        heads = rows_at(records, offsets, _MESSAGE.itemsize).view(_MESSAGE).ravel()
        starts = offsets + _MESSAGE.itemsize
        sizes = heads["size"] + (_RECORD.size - _MESSAGE.itemsize)
        fits = (heads["op"] == _MESSAGE_OPCODE) & (sizes >= 0) & (sizes <= len(records) - starts)
        if not fits.all():
            raise ValueError("a message does not fit its chunk")
        block = Block(records, heads["channel"].astype(np.int64), heads["time"], starts, sizes)
        return block.only((block.channels[:, None] == wanted).any(axis=1))

    def _indexed(self, chunk: ChunkInfo, wanted: list[int]) -> np.ndarray:
        assert self.bio
        entries = b""
        for channel in chunk.message_index_offsets.keys() & wanted:
            self.bio.seek(chunk.message_index_offsets[channel])
            (size,) = _INDEX.unpack(read_exact(self.bio, _INDEX.size))
            BAG_CHUNK.check(size, self._path)
            entries += read_exact(self.bio, size)
        return np.sort(np.frombuffer(entries, "<i8")[1::2])

    def _records(self, position: int) -> bytes:
        """Of the chunk whose record starts there."""
        assert self.bio
        self.bio.seek(position + _RECORD.size)
        size, crc, length = _CHUNK.unpack(read_exact(self.bio, _CHUNK.size))
        method = read_exact(self.bio, min(length, 64)).decode()
        packed_size = int.from_bytes(read_exact(self.bio, 8), "little")
        BAG_CHUNK.check(packed_size, self._path)
        records = unpack(read_exact(self.bio, packed_size), method, self._path, size)
        if crc and crc32(records) != crc:
            raise ValueError("a chunk's checksum is wrong")
        return records

    def _check_chunks(self) -> None:
        """Without an index rosbags scans the file, and would unpack a chunk of any size."""
        assert self.bio
        position = self.data_end if self._is_checked else self.data_start
        while position < self.data_end:
            self.bio.seek(position)
            opcode, size = _RECORD.unpack(read_exact(self.bio, _RECORD.size))
            if opcode == _CHUNK_OPCODE:
                self._records(position)
            position += _RECORD.size + size
        self._is_checked = True


def _scan(records: bytes) -> np.ndarray:
    """Where each message starts, in a chunk without an index."""
    offsets, at = [], 0
    while at < len(records):
        opcode, size = _RECORD.unpack_from(records, at)
        if opcode == _MESSAGE_OPCODE:
            offsets.append(at)
        at += _RECORD.size + size
    return np.array(offsets, np.int64)
