"""A ROS 1 bag, read a chunk at a time. Its index stays on disk, so memory does not grow."""

import os
from collections.abc import Collection, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1
from rosbags.interfaces import Connection
from rosbags.rosbag1.reader import Chunk, ChunkInfo, Header, RecordType, read_bytes, read_uint32

from slip_control.errors import InputError
from slip_control.limits import BAG_CHUNK
from slip_control.recordings.message_block import Block, in_time_order, rows_at
from slip_control.recordings.stamps import NS_PER_S
from slip_control.recordings.unpacking import unpack

ROS1_MAGIC = b"#ROSBAG"
_ENTRY = np.dtype([("sec", "<u4"), ("nanosec", "<u4"), ("offset", "<u4")])
_HEADER_BYTES = 38
"""Of a message's record, whose fields are `op`, `conn` and `time` in some order."""
_HEAD_BYTES = 4 + _HEADER_BYTES + 4


class Ros1File(rosbag1.Reader):
    """rosbags reads the connections and the list of chunks, and this the messages."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._path = path

    def open(self) -> None:
        try:
            super().open()
        except rosbag1.ReaderError as error:
            if "not indexed" in str(error):
                cause = "has no index, as when the recorder was killed; run `rosbag reindex` on it"
                raise InputError(self._path, None, cause) from error
            raise
        counts = [chunk.connection_counts for chunk in self.chunk_infos]
        self.connections = [
            one._replace(msgcount=sum(count.get(one.id, 0) for count in counts))
            for one in self.connections
        ]

    def read_chunk(self) -> Chunk:
        assert self.bio
        header = Header.read(self.bio, RecordType.CHUNK)
        method, size = header.get_string("compression"), header.get_uint32("size")
        packed_size = read_uint32(self.bio)
        BAG_CHUNK.check(packed_size, self._path)
        decompress = partial(unpack, method=method, path=self._path, size=size)
        return Chunk(packed_size, self.bio.tell(), decompress)

    def read_index_data(self, pos: int, indexes: dict[int, list[Any]]) -> None:
        """Left until the chunk is read."""

    def span_ns(self) -> tuple[int, int]:
        return self.start_time, self.end_time

    def blocks(self, connections: Collection[Connection]) -> Iterator[Block]:
        """The messages of those connections, by receive time."""
        wanted = {one.id for one in connections}
        chunks = [
            (info.start_time, partial(self._block, info, wanted))
            for info in self.chunk_infos
            if info.connection_counts.keys() & wanted
        ]
        return in_time_order(chunks)

    def _block(self, info: ChunkInfo, wanted: set[int]) -> Block:
        assert self.bio
        chunk = self.chunks[info.pos]
        self.bio.seek(chunk.datapos)
        records = chunk.decompressor(read_bytes(self.bio, chunk.datasize))
        channels, entries = self._index(len(info.connection_counts), wanted)
        offsets = entries["offset"].astype(np.int64)
        heads = rows_at(records, offsets, _HEAD_BYTES)
        starts = offsets + _HEAD_BYTES
        sizes = heads[:, -4:].copy().view("<u4").ravel().astype(np.int64)
        for index in np.flatnonzero(heads[:, :4].copy().view("<u4") != _HEADER_BYTES):
            starts[index], sizes[index] = _after_connections(records, int(offsets[index]))
        if (starts + sizes > len(records)).any():
            raise ValueError("a message does not fit its chunk")
        times_ns = entries["sec"].astype(np.int64) * NS_PER_S + entries["nanosec"]
        return Block(records, channels, times_ns, starts, sizes).only(np.argsort(offsets))

    def _index(self, count: int, wanted: set[int]) -> tuple[np.ndarray, np.ndarray]:
        """The connection and the entry of each wanted message, from the records after a chunk."""
        assert self.bio
        channels, entries = [], b""
        for _ in range(count):
            channel = Header.read(self.bio, RecordType.IDXDATA).get_uint32("conn")
            size = read_uint32(self.bio)
            BAG_CHUNK.check(size, self._path)
            if channel in wanted:
                channels.append(np.full(size // _ENTRY.itemsize, channel, np.int64))
                entries += read_bytes(self.bio, size)
            else:
                self.bio.seek(size, os.SEEK_CUR)
        return np.concatenate(channels), np.frombuffer(entries, _ENTRY)


def _after_connections(records: bytes, offset: int) -> tuple[int, int]:
    """Where a message is whose entry points at the connection records before it."""
    chunk = BytesIO(records)
    chunk.seek(offset)
    while (kind := Header.read(chunk).get_uint8("op")) == RecordType.CONNECTION:
        chunk.seek(read_uint32(chunk), os.SEEK_CUR)
    if kind != RecordType.MSGDATA:
        raise ValueError("the index points at no message")
    size = read_uint32(chunk)
    return chunk.tell(), size
