"""Checks an XML file against its limits, before any library builds a tree of it."""

from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from slip_control.errors import InputError
from slip_control.limits import XML_BYTES, XML_ELEMENTS, XML_NESTING, check_file


def check_xml(path: Path) -> None:
    """Raises `InputError` past a limit. Bad syntax is left to the file's reader.

    MJCF's `<include>` and `<replicate>` count as all that they stand for.
    """
    _Measure().read(path)


class _Measure:
    def __init__(self) -> None:
        self._elements = 0
        self._copies = [1]  # How often the content of each open element will be repeated.

    def read(self, path: Path) -> None:
        check_file(path, XML_BYTES)
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: self._open(path, tag, attributes)
        parser.EndElementHandler = lambda tag: self._copies.pop()
        try:
            data = path.read_bytes()
        except OSError as error:
            raise InputError(path, None, f"cannot be read: {error.strerror}") from error
        try:
            with suppress(expat.ExpatError, LookupError):
                parser.Parse(data, True)
        except InputError:
            raise
        except ValueError:  # An encoding that Expat lacks.
            pass

    def _open(self, path: Path, tag: str, attributes: dict[str, str]) -> None:
        self._elements += self._copies[-1]
        if self._elements > XML_ELEMENTS.most:
            raise InputError(path, None, XML_ELEMENTS.cause())
        if len(self._copies) > XML_NESTING.most:
            raise InputError(path, None, XML_NESTING.cause())
        count = attributes.get("count", "").strip() if tag == "replicate" else ""
        self._copies.append(self._copies[-1] * (int(count[:12]) if count.isdecimal() else 1))
        if tag == "include" and (name := attributes.get("file")) and (path.parent / name).exists():
            self.read(path.parent / name)
