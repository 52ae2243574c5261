"""Makes many frames or hand states at once."""

from collections import deque
from collections.abc import Iterable
from dataclasses import fields
from itertools import repeat
from typing import Any, TypeVar

Record = TypeVar("Record")


def make_many(kind: type[Record], count: int, *columns: Iterable[Any]) -> list[Record]:
    """As `list(map(kind, *columns))`, for a dataclass with slots and no `__post_init__`.

    A frozen dataclass sets each field through a Python call, which was a third of a bag's reading.
    """
    records = list(map(object.__new__, repeat(kind, count)))
    for field, column in zip(fields(kind), columns, strict=True):  # type: ignore[arg-type]
        deque(map(getattr(kind, field.name).__set__, records, column), maxlen=0)
    return records
