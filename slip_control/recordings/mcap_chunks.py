"""Reading an MCAP file's chunks, at a fraction of a microsecond for each unwanted message."""

import struct
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import BinaryIO

from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import ChunkInfo, decompress, read_exact

Message = tuple[Connection, int, bytes]
"""The connection, the receive time in ns, and the bytes."""

_CHUNK_HEAD = struct.Struct("<33xI12x")
"""Up to the records, but for the compression's name; only the CRC is not in the index too."""
_RECORD = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<BQH4xQ8x")
_MESSAGE_OPCODE = 5
_TIME = itemgetter(1)


def chunked_messages(
    file: BinaryIO, chunks: Sequence[ChunkInfo], wanted: Mapping[int, Connection]
) -> Iterator[Message]:
    """The messages of the channels in `wanted`, by receive time. Chunks may overlap in time."""
    chunks = [chunk for chunk in chunks if any(map(chunk.channel_count.get, wanted))]
    waiting: list[Message] = []
    for chunk in sorted(chunks, key=attrgetter("message_start_time")):
        due = bisect_left(waiting, chunk.message_start_time, key=_TIME)
        yield from waiting[:due]
        waiting = sorted(waiting[due:] + _messages(_records(file, chunk), chunk, wanted), key=_TIME)
    yield from waiting


def _records(file: BinaryIO, chunk: ChunkInfo) -> bytes:
    file.seek(chunk.chunk_start_offset)
    (crc,) = _CHUNK_HEAD.unpack_from(read_exact(file, _CHUNK_HEAD.size + len(chunk.compression)))
    packed = read_exact(file, chunk.compressed_size)
    return decompress(packed, chunk.compression, chunk.uncompressed_size, crc)


def _messages(records: bytes, chunk: ChunkInfo, wanted: Mapping[int, Connection]) -> list[Message]:
    found, at, end = [], 0, len(records)
    unpack, head, prefix = _MESSAGE.unpack_from, _MESSAGE.size, _RECORD.size
    first_ns, last_ns = chunk.message_start_time, chunk.message_end_time
    while at < end:
        if records[at] != _MESSAGE_OPCODE:
            at += prefix + _RECORD.unpack_from(records, at)[1]
            continue
        _, length, channel, time_ns = unpack(records, at)
        start, at = at + head, at + prefix + length
        if not start <= at <= end:
            raise ValueError(f"a message of {length} bytes does not fit its chunk")
        if channel in wanted and first_ns <= time_ns <= last_ns:
            found.append((wanted[channel], time_ns, records[start:at]))
    return found
