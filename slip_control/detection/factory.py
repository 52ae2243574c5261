"""Chooses and builds a detector from settings."""

from collections.abc import Callable

from pydantic import Field, field_validator

from slip_control.detection.correlation import CorrelationDetector
from slip_control.detection.fused import FusedDetector
from slip_control.detection.protocol import Detector
from slip_control.detection.template import Template, load_template
from slip_control.detection.vibration import VibrationDetector
from slip_control.errors import InputError
from slip_control.settings import Settings


class DetectorSettings(Settings):
    name: str = "fused"
    """`correlation`, `vibration` or `fused`."""
    model: str = "control"
    """The template: `control`, `thesis`, or a file made by `slip-control train`."""
    samples_before: int | None = Field(None, ge=1, le=500)
    """Use only this many of the template's samples before onset."""
    samples_after: int | None = Field(None, ge=1, le=500)
    """Use only this many after onset. The peak comes that many frames after the slip begins."""
    correlation_threshold: float | None = Field(None, ge=1, le=50)
    """Standard deviations, in place of the threshold that the template was trained with."""
    vibration_threshold: float = Field(1.0, ge=0.3, le=10)
    """Scales the evidence that the vibration detector needs."""

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in DETECTORS:
            raise ValueError(f"{name!r} is not a detector; choose from {', '.join(DETECTORS)}")
        return name


def _correlation(settings: DetectorSettings, template: Template) -> CorrelationDetector:
    for side in ("samples_before", "samples_after"):
        wanted, stored = getattr(settings, side), getattr(template, side)
        if wanted is not None and wanted > stored:
            cause = f"is {wanted}, but this template holds {stored}; use detector.model=thesis"
            raise InputError(settings.model, f"detector.{side}", f"{cause} or train a longer one")
    return CorrelationDetector(
        template.window(settings.samples_before, settings.samples_after),
        settings.samples_after or template.samples_after,
        settings.correlation_threshold or template.threshold,
    )


def _vibration(settings: DetectorSettings, _: Template) -> VibrationDetector:
    return VibrationDetector(settings.vibration_threshold)


def _fused(settings: DetectorSettings, template: Template) -> FusedDetector:
    return FusedDetector(_correlation(settings, template), _vibration(settings, template))


DETECTORS: dict[str, Callable[[DetectorSettings, Template], Detector]] = {
    "correlation": _correlation,
    "vibration": _vibration,
    "fused": _fused,
}


def make_detector(settings: DetectorSettings, template: Template | None = None) -> Detector:
    """A fresh detector. `template` stands in for the one that `settings.model` names."""
    return DETECTORS[settings.name](settings, template or load_template(settings.model))
