"""The reflex of a gripper without fingers: a suction cup, a magnet or an electroadhesive pad."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(__name__, loop="AdhesionCommand AdhesionLoop")
