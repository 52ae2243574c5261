"""A bag's messages many at a time, as places in one buffer, so that NumPy can decode them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

_BLOCK_BYTES = 1 << 19
_MOST_WAITING_BYTES = 1 << 25


class Block(NamedTuple):
    """Messages. Each array has an int64 for each.

    Attributes:
        channels: The number of the connection that carried it.
        times_ns: When the recorder received it.
        starts, sizes: Where its bytes are in `data`.
    """

    data: bytes
    channels: np.ndarray
    times_ns: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, messages: Sequence[tuple[int, int, bytes]]) -> "Block":
        """From (channel, time, bytes)."""
        numbers = [(channel, time_ns, len(raw)) for channel, time_ns, raw in messages]
        channels, times_ns, sizes = np.array(numbers, np.int64).reshape(-1, 3).T
        data = b"".join([raw for _, _, raw in messages])
        return cls(data, channels, times_ns, np.cumsum(sizes) - sizes, sizes)

    def messages(self) -> Iterator[tuple[int, int, bytes]]:
        """Each one's channel, time and bytes."""
        for channel, time_ns, start, size in zip(*(one.tolist() for one in self[1:]), strict=True):
            yield channel, time_ns, self.data[start : start + size]

    def only(self, chosen: np.ndarray | slice) -> "Block":
        """The messages that an index or a mask picks."""
        return Block(self.data, *(one[chosen] for one in self[1:]))

    def raw(self, index: int) -> bytes:
        start = self.starts[index]
        return self.data[start : start + self.sizes[index]]


def rows_at(data: bytes, starts: np.ndarray, size: int) -> np.ndarray:
    """A copy of `size` bytes from each start, shape (starts, size)."""
    if len(starts) and not 0 <= starts.min() <= starts.max() <= len(data) - size:
        raise ValueError("a record lies outside its chunk")
    windows = np.ndarray((max(len(data) - size + 1, 0), size), np.uint8, data, strides=(1, 1))
    return windows[starts]


def in_blocks(messages: Iterable[tuple[int, int, bytes]]) -> Iterator[Block]:
    """Gather (channel, time, bytes) into blocks of a bounded size."""
    gathered, size = [], 0
    for message in messages:
        gathered.append(message)
        size += len(message[2]) + 64
        if size > _BLOCK_BYTES:
            yield Block.of(gathered)
            gathered, size = [], 0
    if gathered:
        yield Block.of(gathered)


def in_time_order(chunks: Sequence[tuple[int, Callable[[], Block]]]) -> Iterator[Block]:
    """The messages of chunks that may overlap in time, by their time.

    Args:
        chunks: Each one's earliest time, and a function that reads it.
    """
    chunks = sorted(chunks, key=lambda chunk: chunk[0])
    late: list[tuple[int, int, bytes]] = []
    for number, (_, read) in enumerate(chunks, 1):
        block = _joined(Block.of(late), read()) if late else read()
        block = block.only(np.argsort(block.times_ns, kind="stable"))
        due = len(block.sizes)
        if number < len(chunks) and block.sizes.sum() < _MOST_WAITING_BYTES:
            due = int(np.searchsorted(block.times_ns, chunks[number][0], side="right"))
        late = list(block.only(slice(due, None)).messages())
        if due:
            yield block.only(slice(due))


def _joined(first: Block, second: Block) -> Block:
    second = second._replace(starts=second.starts + len(first.data))
    arrays = map(np.concatenate, zip(first[1:], second[1:], strict=True))
    return Block(first.data + second.data, *arrays)
