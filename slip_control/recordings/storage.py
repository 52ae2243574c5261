"""A bag of any kind as one stream of messages: ROS 1, MCAP or SQLite, split or compressed."""

import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from slip_control.errors import InputError
from slip_control.recordings.bag_parts import METADATA, bag_files, missing_numbers, neighbours
from slip_control.recordings.mcap_chunks import MCAP_MAGIC, McapFile
from slip_control.recordings.message_block import Block, in_blocks
from slip_control.recordings.recording import reading
from slip_control.recordings.ros1_chunks import ROS1_MAGIC, Ros1File
from slip_control.recordings.stamps import NS_PER_S
from slip_control.recordings.unpacking import ZSTD_MAGIC, unpack, unpack_file, unpacked_start

Message = tuple[Connection, int, bytes]
"""The connection, the receive time in ns, and the bytes."""
_SEAM_NS = NS_PER_S
"""The parts of a split bag follow one another within this time."""


class _SqliteFile(Sqlite3Reader):
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            page_size, pages = struct.unpack(">16xH10xI", file.read(32))
        size, expected = path.stat().st_size, pages * (65536 if page_size == 1 else page_size)
        if size < expected:  # SQLite would read the rest of the last page as zeros.
            raise InputError(path, None, f"is cut short: it has {size} of {expected} bytes")
        super().__init__(Path(quote(bytes(path.resolve()))))  # rosbags puts the path in a URI.

    def span_ns(self) -> tuple[int, int]:
        return self.metadata.start_time, self.metadata.end_time

    def blocks(self, connections: Collection[Connection]) -> Iterator[Block]:
        messages = self.messages(connections)
        return in_blocks((connection.id, time_ns, raw) for connection, time_ns, raw in messages)


_File = McapFile | _SqliteFile | Ros1File
_READERS: dict[bytes, type[_File]] = {
    MCAP_MAGIC[:5]: McapFile,
    b"SQLite format 3\0": _SqliteFile,
    ROS1_MAGIC: Ros1File,
}
BAG_MAGICS = tuple(_READERS)


class Storage:
    """An open bag of any kind.

    Args:
        parts: Each file with its open reader.

    Attributes:
        types: The message type of each topic that has messages, in ROS 2 spelling.
    """

    def __init__(self, path: Path, parts: Sequence[tuple[Path, _File]]) -> None:
        self._path = path
        self._files = [file for file, _ in parts]
        filled = [part for part in parts if any(one.msgcount for one in part[1].connections)]
        self._parts = sorted(filled, key=lambda part: part[1].span_ns())
        self.is_ros1 = any(isinstance(reader, Ros1File) for _, reader in parts)
        self._connections: list[Connection] = []
        self._numbers = [self._register(reader) for _, reader in self._parts]
        self.types: dict[str, str] = {c.topic: c.msgtype for c in self._connections if c.msgcount}

    def connections(self, *topics: str) -> list[Connection]:
        """The connections that carry `topics`; each publisher may have its own."""
        return [
            connection
            for connection in self._connections
            if connection.topic in topics and connection.msgtype == self.types.get(connection.topic)
        ]

    def count(self, *topics: str) -> int:
        """How many messages the bag's index lists on `topics`."""
        return sum(connection.msgcount for connection in self.connections(*topics))

    def messages(self, *topics: str) -> Iterator[Message]:
        """Yield (connection, receive time in ns, bytes) in order of receive time."""
        for block in self.blocks(*topics):
            for number, time_ns, raw in block.messages():
                yield self._connections[number], time_ns, raw

    def blocks(self, *topics: str) -> Iterator[Block]:
        """The same messages many at a time. A block's channels are the connections' `id`."""
        wanted = {connection.id for connection in self.connections(*topics) if connection.msgcount}
        found, expected = 0, self.count(*topics)
        for (file, reader), numbers in zip(self._parts, self._numbers, strict=True):
            own = [one for one in reader.connections if numbers[one.id] in wanted]
            with reading(file):
                for block in reader.blocks(own) if own else ():
                    found += len(block.sizes)
                    channels = np.empty_like(block.channels)
                    for one in own:
                        channels[block.channels == one.id] = numbers[one.id]
                    yield from self._unpacked(block._replace(channels=channels), file)
        if found < expected:
            cause = f"is damaged or cut short: {found} of its {expected} messages are there"
            raise InputError(self._path, topics[0], cause)

    def check_parts(self) -> list[str]:
        """Refuse files that are not one recording. Gives warnings of parts that may be missing."""
        if not self._path.is_dir():
            return self._check_neighbours()
        if (self._path / METADATA).is_file() or len(self._parts) < 2:
            return []
        warnings = [f"has no {METADATA}; its {len(self._parts)} files are joined in order of time"]
        for (earlier, first), (later, second) in pairwise(self._parts):
            pause_ns = second.span_ns()[0] - first.span_ns()[1]
            overlap_ns = min(_SEAM_NS, (first.span_ns()[1] - first.span_ns()[0]) // 2)
            if type(first) is not type(second) or pause_ns < -overlap_ns:
                cause = f"holds several recordings, not the parts of one; name them, as {earlier}"
                raise InputError(self._path, None, cause)
            if pause_ns > _SEAM_NS and len(warnings) < 3:
                warnings.append(
                    f"{pause_ns / NS_PER_S:.1f} s pass between {earlier.name} and {later.name}, so "
                    "a part is missing, or they are separate recordings"
                )
        if missing := missing_numbers(self._files):
            warnings.append(f"part {missing[0]} is missing")
        return warnings

    def _check_neighbours(self) -> list[str]:
        for _, reader in self._parts:
            for file in neighbours(self._path):
                with suppress(InputError), ExitStack() as stack:
                    (_, end_ns), (start_ns, _) = sorted(
                        [reader.span_ns(), _open_file(file, stack).span_ns()]
                    )
                    if -_SEAM_NS // 10 < start_ns - end_ns < _SEAM_NS:
                        return [f"is one part of a split bag; name {file.parent}/ to read them all"]
        return []

    def _register(self, reader: _File) -> dict[int, int]:
        """Add a file's connections to the bag's. Gives the bag's number for each of its own."""
        known = {(c.topic, c.msgtype, c.msgdef): c.id for c in self._connections}
        numbers = {}
        for own in reader.connections:
            number = known.setdefault((own.topic, own.msgtype, own.msgdef), len(known))
            if number == len(self._connections):
                self._connections.append(own._replace(id=number, msgcount=0))
            whole = self._connections[number]
            self._connections[number] = whole._replace(msgcount=whole.msgcount + own.msgcount)
            numbers[own.id] = number
        return numbers

    def _unpacked(self, block: Block, file: Path) -> Iterator[Block]:
        """rosbag2 may compress each message. No CDR message starts as zstd's frames do."""
        if not len(block.sizes):
            return
        if self.is_ros1 or not block.data.startswith(ZSTD_MAGIC, block.starts[0]):
            yield block
            return
        messages = block.messages()
        yield from in_blocks((*head, unpack(raw, "zstd", file)) for *head, raw in messages)  # type: ignore[misc]


def is_bag_file(path: Path) -> bool:
    """By its first bytes, even if zstd has compressed it."""
    return unpacked_start(path, 16).startswith(BAG_MAGICS)


@contextmanager
def open_storage(path: Path) -> Iterator[Storage]:
    """Open a bag's folder, or a file for which `is_bag_file` holds."""
    with ExitStack() as stack:
        yield Storage(path, [(file, _open_file(file, stack)) for file in bag_files(path)])


def _open_file(path: Path, stack: ExitStack) -> _File:
    with reading(path):
        start = unpacked_start(path, 16)
        kind = next((kind for magic, kind in _READERS.items() if start.startswith(magic)), None)
        if kind is None:
            raise InputError(path, None, "is damaged: it starts as no kind of bag does")
        with path.open("rb") as file:
            is_packed = file.read(len(ZSTD_MAGIC)) == ZSTD_MAGIC
        source = path
        if is_packed:
            source = Path(stack.enter_context(TemporaryDirectory()), path.stem)
            unpack_file(path, source)
        try:
            reader = kind(source)
            reader.open()
        except InputError as error:
            raise InputError(path, error.field, error.cause) from error
    stack.callback(reader.close)
    return reader
