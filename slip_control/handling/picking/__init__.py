"""Bin picking: a cell offers grasps, a policy chooses one, and the reflex holds the part."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    attempt="Attempt",
    candidates="Candidate Offer",
    cell="Cell",
    policies="PickPolicy load_policy",
    result="SceneResult",
    running="empty_scene",
)
