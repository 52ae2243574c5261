"""Decompression with a bound on what comes out, so that a small file cannot fill the memory."""

import bz2
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag2.storage_mcap import zstd

from slip_control.errors import InputError
from slip_control.limits import BAG_CHUNK, BAG_COMPRESSION, InputLimit

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
    "zlib": zlib.decompressobj,
}
_PIECE = 1 << 20
_FREE_BYTES = 64 << 20
"""So much may come out of a file before its ratio is checked."""


def unpack(
    packed: bytes, method: str, path: Path, size: int | None = None, limit: InputLimit = BAG_CHUNK
) -> bytes:
    """`method` is `zstd`, `lz4`, `bz2` or `zlib`; or `none` or empty.

    Args:
        size: What the file says will come out.
    """
    limit.check(size or 0, path)
    if method in ("", "none"):
        return packed
    if method not in _DECOMPRESSORS:
        raise InputError(path, None, f"is compressed with {method!r}, which cannot be read")
    decompressor = _DECOMPRESSORS[method]()
    data: bytes = decompressor.decompress(packed, (size or limit.most) + 1)
    if len(data) > limit.most:
        raise InputError(path, None, f"unpacked, a part of it {limit.cause()}")
    if not decompressor.eof or size not in (None, len(data)):
        raise ValueError("a compressed part does not unpack to its stated size")
    return data


def unpacked_start(path: Path, size: int) -> bytes:
    """The first bytes of a file, or of what it holds if zstd has compressed it."""
    with path.open("rb") as file:
        start = file.read(size)
    if not start.startswith(ZSTD_MAGIC):
        return start
    with zstd.open(path) as packed:
        return bytes(packed.read(size))


def unpack_file(path: Path, target: Path) -> None:
    """Write what a zstd file holds."""
    with path.open("rb") as file, zstd.open(file) as packed, target.open("wb") as out:
        while piece := packed.read(_PIECE):
            out.write(piece)
            if out.tell() > _FREE_BYTES:
                BAG_COMPRESSION.check(out.tell() // file.tell(), path)
