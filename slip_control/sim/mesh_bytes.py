"""The bytes of an STL, OBJ or PLY file, within the limits, and as trimesh needs them."""

import re
from pathlib import Path

from slip_control.errors import InputError
from slip_control.limits import MESH_BYTES, MESH_FACES, check_file
from slip_control.stored import text_encoding

_START_BYTES = 1 << 16
_STL_HEADER, _STL_FACE = 84, 50
"""Bytes. The header of a binary STL ends with its count of faces."""
_PLY_COUNT = re.compile(rb"element\s+(vertex|face)\s+(\d{1,30})")
_COUNTED = {".stl": (b"endfacet", b"ENDFACET"), ".obj": (b"\nf ", b"\nf\t", b"\nv ", b"\nv\t")}


def plain_bytes(path: Path) -> bytes:
    """Text as ASCII, and OBJ without the textures that we do not use. Raises `InputError`."""
    suffix, size = path.suffix.lower(), check_file(path, MESH_BYTES)
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
            faces = _binary_stl_faces(path, start, size) if suffix == ".stl" else None
            for kind, count in _PLY_COUNT.findall(start.partition(b"end_header")[0]):
                MESH_FACES.check(int(count), path, f"element {kind.decode()}")
            raw = start + file.read()
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}") from error
    if faces is not None:
        return raw[:80] + faces.to_bytes(4, "little") + raw[_STL_HEADER:][: faces * _STL_FACE]
    if suffix == ".ply":
        header, end, body = raw.partition(b"end_header")
        if b"format binary" in header:
            return header.decode("ascii", errors="ignore").encode() + end + body
    for mark in _COUNTED.get(suffix, ()):
        MESH_FACES.check(raw.count(mark), path)
    text = raw.decode(text_encoding(raw), errors="replace").replace("\u00a0", " ")
    raw = text.encode("ascii", errors="ignore").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if suffix == ".obj":
        lines = (line.partition(b"#")[0].split() for line in raw.splitlines())
        kept = (words for words in lines if words[:1] in ([b"v"], [b"f"]))
        return b"\n".join(b" ".join(word.split(b"/")[0] for word in words) for words in kept)
    return raw


def _binary_stl_faces(path: Path, start: bytes, size: int) -> int | None:
    """None for a text file. A writer that streams leaves the count 0, so the size tells."""
    stated = int.from_bytes(start[80:_STL_HEADER], "little")
    held, spare = divmod(size - _STL_HEADER, _STL_FACE)
    is_text = b"\0" not in start or re.search(rb"(?i)facet\s+normal", start.replace(b"\0", b""))
    if held < 0 or (is_text and (stated != held or spare)):
        return None
    if not held and not stated:
        raise InputError(path, None, "has no faces: its header counts 0, and none follows")
    if stated != held and (stated or spare):
        fault = "is cut short" if stated > held or not stated else "is damaged"
        cause = (
            f"its header counts {stated:,} faces, but it has the bytes of {held + spare / 50:,.10g}"
        )
        raise InputError(path, None, f"{fault}, or is no STL file: {cause}")
    MESH_FACES.check(held, path)
    return held
