"""Joining each frame to the hand state that has its stamp."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any

from slip_control.recordings.recording import Sample, samples_of
from slip_control.robot.hand_state import HandState
from slip_control.tactile.sensor_frame import Frame

Stamp = Hashable
WINDOW = 1500
"""How many frames before or after its own a hand state may be logged. A recorder that joins late
is sent the last 1000 of each in a burst."""


@dataclass(slots=True)
class _Waiting:
    stamp: Stamp
    frame: Frame
    hand: HandState | None


def pair_blocks(blocks: Iterator[tuple[list[int], list[Any]]]) -> Iterator[Iterable[Sample]]:
    """`pair_by_stamp` of blocks of stamps and messages.

    It is quick for as long as each hand state comes right before its frame.
    """
    stamps: list[int] = []
    messages: list[Any] = []
    for more_stamps, more_messages in blocks:
        stamps += more_stamps
        messages += more_messages
        even = len(messages) & ~1
        hands, frames = messages[:even:2], messages[1::2]
        in_turn = set(map(type, hands)) <= {HandState} and HandState not in set(map(type, frames))
        if not in_turn or stamps[:even:2] != stamps[1::2]:
            break
        yield samples_of(frames, hands)
        stamps, messages = stamps[even:], messages[even:]
    rest = chain.from_iterable(starmap(zip, blocks))
    yield pair_by_stamp(chain(zip(stamps, messages, strict=True), rest))


def pair_by_stamp(messages: Iterable[tuple[Stamp, Frame | HandState]]) -> Iterator[Sample]:
    """Yield every frame, in order, with its hand state or None.

    Stamps can repeat. A hand state goes to the frame right after it if the stamps agree, which
    is how our writer logs them; else to an earlier frame that still waits; else to a later one.
    """
    waiting: deque[_Waiting] = deque()
    early: dict[Stamp, HandState] = {}
    held: tuple[Stamp, HandState] | None = None

    def place(stamp: Stamp, hand: HandState) -> None:
        for entry in reversed(waiting):
            if entry.hand is None and entry.stamp == stamp:
                entry.hand = hand
                return
        early[stamp] = hand
        if len(early) > WINDOW:
            del early[next(iter(early))]

    for stamp, message in messages:
        if isinstance(message, HandState):
            if held:
                place(*held)
            held = stamp, message
            continue
        if held and held[0] == stamp:
            hand: HandState | None = held[1]
        else:
            if held:
                place(*held)
            hand = early.pop(stamp, None)
        held = None
        if hand is not None and not waiting:
            yield Sample(message, hand)
            continue
        waiting.append(_Waiting(stamp, message, hand))
        while waiting and (waiting[0].hand is not None or len(waiting) > WINDOW):
            entry = waiting.popleft()
            yield Sample(entry.frame, entry.hand)
    if held:
        place(*held)
    for entry in waiting:
        yield Sample(entry.frame, entry.hand)
