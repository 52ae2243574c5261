"""Control laws: the `GripPolicy` seam, our three rules, and the guard around a user's own."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    anticipate="AnticipatePolicy ReflexPolicy",
    protocol="GripPolicy GripState",
    thesis="ThesisPolicy",
)
