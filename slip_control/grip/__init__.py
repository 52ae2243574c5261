"""The grip's phases, its policies and limits, and the loop that joins the parts."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    loop="GripLoop LoopOutput",
    percept="Percept",
    perception="Perception",
    settings="GripSettings",
    status="GripStatus State",
)
