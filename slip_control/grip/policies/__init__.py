"""Control laws: the `GripPolicy` seam, our rules, learned ones, and the guard around a user's."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    anticipate="AnticipatePolicy ReflexPolicy",
    learned="LearnedPolicy as_grip_policy",
    protocol="GripPolicy GripState",
    thesis="ThesisPolicy",
)
