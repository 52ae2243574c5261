"""Joining the rows of a table that has a row for each finger into frames."""

from collections.abc import Iterable, Iterator, Mapping

from slip_control.recordings.biotac.tips import Tip
from slip_control.recordings.delimited import Row
from slip_control.tactile.biotac.frame import FINGERS

Reading = tuple[Row, float, Mapping[int, Tip]]
"""A row, its time, and its tips by their slots."""
_LATE_S = 0.05


def joined(readings: Iterable[Reading]) -> Iterator[Reading]:
    """A frame is complete when a finger comes again. A silent one keeps its values for 50 ms."""
    latest: dict[int, tuple[float, Tip]] = {}
    fresh: dict[int, Tip] = {}
    last: Reading | None = None

    def complete(row: Row, time_s: float) -> Reading:
        held = {
            slot: tip._replace(pac=())
            for slot, (heard_s, tip) in latest.items()
            if time_s - heard_s <= _LATE_S
        }
        return row, time_s, held | fresh

    for reading in readings:
        _, time_s, tips = reading
        if last and fresh.keys() & tips.keys():
            yield complete(*last[:2])
            fresh = {}
        fresh |= tips
        latest |= {slot: (time_s, tip) for slot, tip in tips.items()}
        last = reading
    if last:
        yield complete(*last[:2])


def in_slots(tips: Mapping[int, Tip]) -> list[Tip]:
    return [tips.get(slot, Tip()) for slot in range(len(FINGERS))]
