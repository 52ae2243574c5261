"""Chooses and builds a detector from settings."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field, field_validator

from slip_control.detection.correlation import CorrelationDetector
from slip_control.detection.friction_cone import FrictionConeDetector
from slip_control.detection.fused import FusedDetector
from slip_control.detection.incipient import IncipientSlip
from slip_control.detection.learned.detector import LearnedDetector
from slip_control.detection.learned.model import shipped_learned_model
from slip_control.detection.protocol import Detector
from slip_control.detection.template import Template, load_template
from slip_control.detection.vibration import VibrationDetector
from slip_control.errors import InputError
from slip_control.plugins import installed_detectors, load_plugin, names_a_plugin
from slip_control.settings import Settings


class DetectorSettings(Settings):
    name: str = "fused"
    """`correlation`, `vibration`, `friction_cone`, `learned`, `fused`, or your own."""
    model: str = "control"
    """`control`, `thesis`, or a template or learned model made by `slip-control train`."""
    samples_before: int | None = Field(None, ge=1, le=500)
    """Use only this many of the template's samples before onset."""
    samples_after: int | None = Field(None, ge=1, le=500)
    """Use only this many after onset. The peak comes that many frames after the slip begins."""
    correlation_threshold: float | None = Field(None, ge=1, le=50)
    """Standard deviations, in place of the threshold that the template was trained with."""
    vibration_threshold: float = Field(1.0, ge=0.3, le=10)
    """Scales the evidence that the vibration detector needs."""
    learned_threshold: float = Field(1.0, ge=0.05, le=20)
    """Scales the score that the learned detector needs."""
    friction_guess: float = Field(0.83, ge=0.1, le=3)
    """The coefficient that `friction_cone` goes by until it has felt a slip."""
    force_ratio: float | None = Field(None, gt=0, le=20)
    """The thesis's rule: `friction_cone` raises its alarm whenever the sum of the normal forces
    over that of the tangential ones is under this, and learns nothing."""
    shear: Literal["auto", "trusted", "ignored"] = "auto"
    """Whether the shear estimate may weigh, warn and set the grip. It is fitted to the simulated
    skin, so `auto` trusts it only with `grip.calibration=simulated`."""
    always_direction: bool = False
    """The learned detector names a direction, or `stable`, outside alarms too. It takes longer."""
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)
    """For a detector from your own package."""

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in DETECTORS and not names_a_plugin(name):
            known = ", ".join(detector_names())
            raise ValueError(f"{name!r} is not a detector; choose from {known}, or module:Class")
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


def _learned(settings: DetectorSettings, template: Template) -> LearnedDetector:
    return LearnedDetector(
        template.learned or shipped_learned_model(),
        settings.learned_threshold,
        always_direction=settings.always_direction,
    )


def _friction_cone(settings: DetectorSettings, template: Template) -> FrictionConeDetector:
    teacher = _vibration(settings, template)
    return FrictionConeDetector(teacher, settings.friction_guess, settings.force_ratio)


def _fused(settings: DetectorSettings, template: Template) -> FusedDetector:
    pattern, motion = _correlation(settings, template), _vibration(settings, template)
    return FusedDetector(pattern, motion, _learned(settings, template), IncipientSlip())


DETECTORS: dict[str, Callable[[DetectorSettings, Template], Detector]] = {
    "correlation": _correlation,
    "vibration": _vibration,
    "friction_cone": _friction_cone,
    "learned": _learned,
    "fused": _fused,
}


def detector_names() -> list[str]:
    """Ours, then those that installed packages offer. A package cannot replace one of ours."""
    return list(dict.fromkeys([*DETECTORS, *sorted(installed_detectors())]))


def make_detector(settings: DetectorSettings, template: Template | None = None) -> Detector:
    """A fresh detector. `template` stands in for the one that `settings.model` names."""
    if settings.name not in DETECTORS:
        kind = load_plugin(settings.name)
        try:
            return kind(settings)
        except (TypeError, ValueError, KeyError) as error:
            cause = f"{settings.name} refused its settings: {type(error).__name__}: {error}"
            raise InputError("detector.name", None, cause) from error
    return DETECTORS[settings.name](settings, template or load_template(settings.model))
