"""Slip detectors behind one protocol, and their templates."""

from slip_control.lazy import lazy_exports

__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    factory="DetectorSettings make_detector",
    protocol="Detector Evidence Observation",
)
