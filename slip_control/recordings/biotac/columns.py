"""Which columns of a table hold which finger's channels, told from the header."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple

from slip_control.recordings.delimited import Warn, plain_name
from slip_control.tactile.biotac.frame import FINGERS, electrode_count_problem

_SLOTS = {
    **{name: slot for slot, name in enumerate(FINGERS)},
    **{name: slot for slot, name in enumerate(("first", "middle", "ring", "little", "thumb"))},
}
_NAME = re.compile(
    rf"(?:(?P<side>\w*_)?(?P<finger>{'|'.join(_SLOTS)})_?"
    r"|(?P<topic>\w*)(?:tactiles|bt_data)_?(?P<slot>[0-5])_?)?"
    r"(?P<channel>electrodes?|elec?|e|biotac|pac|pdc|tac|tdc)(?P<gap>(?:_data)?_?)"
    r"(?P<number>\d{1,4})?(?:_counts?)?"
)
_DRIVER_ORDER = ("pac", "pdc", "tac", "tdc", "electrodes")


@dataclass
class FingerColumns:
    """Where one finger's values are in a row.

    Attributes:
        numbered: Per channel, the columns that hold one count each, in order.
        lists: Per channel, the column that holds all its counts in one cell.
    """

    numbered: dict[str, list[int]] = field(default_factory=dict)
    lists: dict[str, int] = field(default_factory=dict)

    @property
    def positions(self) -> list[int]:
        return [*chain.from_iterable(self.numbered.values()), *self.lists.values()]


class _Column(NamedTuple):
    position: int
    slot: int | None
    channel: str
    number: int | None
    repeat: int
    """How many columns before it had the same name, or the suffix that pandas gave it."""
    renamed: bool
    source: str
    """What comes before the finger in its name, such as a topic or a hand."""
    is_indexed: bool
    """Its number stands apart, as in `pac[0]`, `pac.0` or `pac_0`."""

    @property
    def key(self) -> tuple[str, int | None, bool]:
        return self.channel, self.number, self.is_indexed


def count_tactile_names(header: list[str]) -> int:
    """How many cells of `header` name a tactile channel."""
    return len(_columns(header))


def slot_named(text: str) -> int | None:
    """The slot of the finger that a name such as `th` or `/biotac/ff` holds."""
    return next((_SLOTS[word] for word in plain_name(text).split("_") if word in _SLOTS), None)


def find_columns(header: list[str], warn: Warn = lambda _: None) -> dict[int, FingerColumns]:
    """The columns of each slot that has any. Raises `ValueError` if they are unclear.

    Columns that name no finger belong to the first finger, and their repeats to the next ones.
    """
    columns = _of_one_source(_columns(header), warn)
    if len({column.slot is None for column in columns}) > 1:
        loose = next(header[column.position] for column in columns if column.slot is None)
        raise ValueError(f"column {loose!r} names no finger, though others do")
    if columns[0].slot is None:
        columns = _slots_from_repeats(columns, header)
    elif len(FINGERS) in (slots := {column.slot for column in columns}):
        if 0 in slots:
            raise ValueError(f"has columns for more than {len(FINGERS)} fingers")
        columns = [column._replace(slot=(column.slot or 0) - 1) for column in columns]  # From 1.
    by_channel = defaultdict(list)
    for column in columns:
        by_channel[column.slot or 0, column.channel].append(column)
    fingers: dict[int, FingerColumns] = defaultdict(FingerColumns)
    for (slot, channel), group in by_channel.items():
        _add_channel(fingers[slot], FINGERS[slot], channel, group, header)
    for slot, finger in fingers.items():
        problem = electrode_count_problem(len(finger.numbered.get("electrodes", ())))
        if problem and "electrodes" not in finger.lists:
            raise ValueError(f"finger {FINGERS[slot]} {problem}")
    return dict(fingers)


def _columns(header: list[str]) -> list[_Column]:
    columns, names = [], {cell.strip() for cell in header}
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header):
        base, _, suffix = cell.strip().rpartition(".")
        renamed = suffix.isdecimal() and len(suffix) < 3 and base in names
        name = plain_name(base if renamed else cell)
        if len(name) > 200 or not (match := _NAME.fullmatch(name)):
            continue
        channel = match["channel"] if match["channel"] in _DRIVER_ORDER else "electrodes"
        number = None if match["number"] is None else int(match["number"])
        if number is None and match["channel"] not in _DRIVER_ORDER:
            continue
        slot = _SLOTS.get(match["finger"]) if match["slot"] is None else int(match["slot"])
        repeat = int(suffix) if renamed else seen[name]
        seen[name] += not renamed
        source = (match["side"] or match["topic"] or "").strip("_")
        is_indexed = bool(match["gap"])
        columns.append(
            _Column(position, slot, channel, number, repeat, renamed, source, is_indexed)
        )
    return columns


def _of_one_source(columns: list[_Column], warn: Warn) -> list[_Column]:
    """The first, if several topics or hands each have electrodes of the same finger."""
    by_slot: dict[int | None, dict[str, None]] = defaultdict(dict)
    for column in columns:
        if column.channel == "electrodes":
            by_slot[column.slot][column.source] = None
    first, *others = max(by_slot.values(), key=len, default=[""])
    if others:
        warn(f"has the columns of several sensors; read {first}, not {', '.join(others)}")
    return [column for column in columns if column.source not in others]


def _slots_from_repeats(columns: list[_Column], header: list[str]) -> list[_Column]:
    repeats = Counter(column.key for column in columns)
    if set(repeats.values()) not in ({1}, {len(FINGERS)}):
        most = repeats.most_common(1)[0][0]
        name = next(header[c.position] for c in columns if c.key == most)
        raise ValueError(
            f"column {name!r} is repeated, but not every column comes once for each of five "
            "fingers; start the names with the finger, as in mf_pdc"
        )
    if max(column.repeat for column in columns) >= len(FINGERS):
        raise ValueError(f"has columns for more than {len(FINGERS)} fingers")
    if any(column.repeat and not column.renamed for column in columns):
        order = [(column.repeat, _DRIVER_ORDER.index(column.channel)) for column in columns]
        if any(earlier > later for earlier, later in pairwise(order)):
            raise ValueError(
                "repeats its column names out of the driver's order, so the fingers cannot be "
                "told apart; start the names with the finger, as in mf_pdc"
            )
    return [column._replace(slot=column.repeat, repeat=0) for column in columns]


def _add_channel(
    finger: FingerColumns, name: str, channel: str, group: list[_Column], header: list[str]
) -> None:
    if channel == "pac":
        group = _prefer_pac_array(group)
    numbers = Counter(column.number for column in group)
    for column in group:
        if numbers[column.number] > 1 or (len(group) > 1 and column.number is None):
            raise ValueError(f"column {header[column.position]!r} is given more than once")
    if None in numbers and channel in ("pac", "electrodes"):
        finger.lists[channel] = group[0].position
        return
    if len(group) > 1 and channel not in ("pac", "electrodes"):
        raise ValueError(f"finger {name} has {len(group)} {channel} columns; expected one")
    group = sorted(group, key=lambda column: column.number or 0)
    for expected, column in enumerate(group, 0 if 0 in numbers else 1):
        if column.number not in (None, expected):
            problem = electrode_count_problem(len(group)) if channel == "electrodes" else None
            cause = f"finger {name} has no column for number {expected} of its {channel}"
            raise ValueError(f"{cause}, so it {problem}" if problem else cause)
    finger.numbered[channel] = [column.position for column in group]


def _prefer_pac_array(group: list[_Column]) -> list[_Column]:
    """Drop the fields `pac0` and `pac1` where the array is there too.

    `rostopic echo -p` gives the array's first two samples those same names.
    """
    if any(column.number is None for column in group):
        return [column for column in group if column.number not in (0, 1)]
    fields = [column for column in group if not column.is_indexed]
    if len(fields) < len(group) and {column.number for column in fields} == {0, 1}:
        return [column for column in group if column.is_indexed]
    if any(column.repeat and column.number == 0 for column in group):
        return [column for column in group if column.repeat or column.number not in (0, 1)]
    return group
