"""What the hand is doing, and why."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    """The state that the loop reports."""

    TARING = "taring"
    OPEN = "open"
    CLOSING = "closing"
    HOLDING = "holding"
    SLIPPING = "slipping"
    """The object slips and correction is off."""
    CORRECTING = "correcting"
    FORCE_CAP = "force_cap"
    TRAVEL_LIMIT = "travel_limit"
    EMPTY_HAND = "empty_hand"
    DROPPED = "dropped"
    RELEASING = "releasing"
    STOPPED = "stopped"
    WATCHING = "watching"
    """Commands are off, and nothing slips."""
    FAULT = "fault"


GRIPPING_STATES = frozenset(
    {State.HOLDING, State.SLIPPING, State.CORRECTING, State.FORCE_CAP, State.TRAVEL_LIMIT}
)
WARNING_STATES = frozenset(
    {State.FORCE_CAP, State.TRAVEL_LIMIT, State.EMPTY_HAND, State.DROPPED, State.FAULT}
)


@dataclass(frozen=True, slots=True)
class GripStatus:
    """A state and the reason for it. With `notable`, the user is warned whatever the state."""

    state: State
    reason: str
    notable: bool = False


class RefusedError(RuntimeError):
    """A request that would not be safe now. The message says why."""
