"""The real matrices of a MATLAB file, version 5 to 7.

SciPy's `loadmat` trusts the type tags, and a damaged one crashes the interpreter.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from slip_control.errors import InputError
from slip_control.limits import MATLAB_BYTES, check_file
from slip_control.recordings.unpacking import unpack

MATLAB_MAGIC = b"MATLAB "

_HEADER_SIZE = 128
_MATRIX, _COMPRESSED = 14, 15
_DTYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
_NUMERIC_CLASSES = range(6, 16)
_COMPLEX = 0x800


def read_matrices(path: Path) -> dict[str, np.ndarray]:
    """Each real numeric variable by name; cells, structs and text are left out."""
    check_file(path, MATLAB_BYTES)
    data = path.read_bytes()
    if data.startswith(b"MATLAB 7.3"):
        raise InputError(path, None, "is a MATLAB 7.3 file; save it with -v7")
    if len(data) <= _HEADER_SIZE:
        raise InputError(path, None, "is cut short: it holds no variables")
    order = ">" if data[_HEADER_SIZE - 2 : _HEADER_SIZE] == b"MI" else "<"
    matrices = {}
    unpacked = 0
    for kind, body in _elements(data[_HEADER_SIZE:], order):
        if kind == _COMPRESSED:
            (size,) = struct.unpack_from(order + "4xI", zlib.decompressobj().decompress(body, 8))
            unpacked += size
            MATLAB_BYTES.check(unpacked, path, "unpacked")
            ((kind, body),) = _elements(unpack(body, "zlib", path, limit=MATLAB_BYTES), order)
        if kind != _MATRIX:
            raise ValueError(f"a variable has the unknown type {kind}")
        parts = _elements(body, order)
        (flags,) = struct.unpack_from(order + "I", next(parts)[1])
        if flags & 0xFF in _NUMERIC_CLASSES and not flags & _COMPLEX:
            (_, shape), (_, name), (number_type, numbers) = parts
            values = np.frombuffer(numbers, order + _DTYPES[number_type])
            sizes = np.frombuffer(shape, order + "u4").tolist()
            matrices[name.decode()] = values.reshape(sizes, order="F")
    return matrices


def _elements(data: bytes, order: str) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the bytes of each tagged element."""
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from(order + "II", data, position)
        if kind >> 16:  # Up to four bytes are stored in the tag itself.
            kind, size, start, length = kind & 0xFFFF, kind >> 16, position + 4, 8
        else:
            start, length = position + 8, 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > len(data):
            raise ValueError(f"a variable lacks its last {start + size - len(data)} bytes")
        yield kind, data[start : start + size]
        position += length
