"""Chooses and builds a detector from settings."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from slip_control.detection.any_of import AnyOf
from slip_control.detection.by_hand_state import ByHandState
from slip_control.detection.correlation import CorrelationDetector
from slip_control.detection.friction_cone import FrictionConeDetector
from slip_control.detection.fused import FusedDetector
from slip_control.detection.guard import GuardedDetector
from slip_control.detection.learned.channel_detector import channel_detector, check_model
from slip_control.detection.learned.detector import LearnedDetector
from slip_control.detection.learned.model import shipped_learned_model
from slip_control.detection.pressure_flicker import PressureFlickerDetector
from slip_control.detection.protocol import Detector
from slip_control.detection.shear_drop import ShearDropDetector
from slip_control.detection.shear_spread import ShearSpreadDetector
from slip_control.detection.template import Template, load_template
from slip_control.detection.vibration import VibrationDetector
from slip_control.errors import InputError, shown
from slip_control.plugins import PluginKind, is_names
from slip_control.robot.robot import reference_robot
from slip_control.settings import Settings
from slip_control.tactile.contact_state import ELECTRODES, SHEAR, TAXEL_FORCES, VIBRATION
from slip_control.tactile.registry import set_up_sensor
from slip_control.tactile.sensor import SensorSetup

DETECTOR_PLUGINS = PluginKind("detector", "slip_control.detectors", "detector.name")
_ONLY_SIMULATED = (
    "without joint states, slip is found by a model that has seen only the simulator; "
    "`slip-control train` on your own recordings makes a better one"
)


class DetectorSettings(Settings):
    """The `detector.*` settings."""

    name: str = "fused"
    """`correlation`, `vibration`, `friction_cone`, `learned`, `shear_drop`, `shear_spread`,
    `pressure_flicker`, your own, or `fused`, which joins all that the sensor allows."""
    model: str = "control"
    """`control`, `thesis`, or a template or learned model made by `slip-control train`."""
    samples_before: int | None = Field(None, ge=1, le=500)
    """Use only this many of the template's samples before onset."""
    samples_after: int | None = Field(None, ge=1, le=500)
    """Use only this many after onset. The peak comes that many frames after the slip begins."""
    correlation_threshold: float | None = Field(None, ge=1, le=50)
    """Standard deviations, in place of the threshold that the template was trained with. The
    threshold of its course changes in proportion."""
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
    """Whether the shear estimate may weigh and set the grip. With `auto` it has to prove its gain
    against the joints' efforts, a timed pour or a calibration before the grip eases off by it."""
    always_direction: bool = False
    """The learned detector names a direction, or `stable`, outside alarms too. It takes longer."""
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)
    """For a detector from your own package."""

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return DETECTOR_PLUGINS.check(name, DETECTORS)


class _Parts(NamedTuple):
    settings: DetectorSettings
    template: Template
    sensor: SensorSetup


def _correlation(parts: _Parts) -> CorrelationDetector:
    settings, template, sensor = parts
    for side in ("samples_before", "samples_after"):
        wanted, stored = getattr(settings, side), getattr(template, side)
        if wanted is not None and wanted > stored:
            cause = f"is {wanted}, but this template holds {stored}; use detector.model=thesis"
            raise InputError(settings.model, f"detector.{side}", f"{cause} or train a longer one")
    window = template.window(settings.samples_before, settings.samples_after)
    reference = reference_robot().hand
    if window.shape[1] == len(reference.pads):
        window = window[:, sensor.hand.counterparts(reference)]
    elif window.shape[1] != len(sensor.pads):
        cause = f"holds {window.shape[1]} pads, but {sensor.hand.name} has {len(sensor.pads)}"
        raise InputError(settings.model, "counts", cause)
    threshold = settings.correlation_threshold or template.threshold
    return CorrelationDetector(
        window,
        settings.samples_after or template.samples_after,
        threshold,
        template.course_within(settings.samples_before, settings.samples_after),
        threshold / template.threshold,
    )


def _vibration(parts: _Parts) -> VibrationDetector:
    tuning = parts.sensor.spec.vibration
    return VibrationDetector(len(parts.sensor.pads), tuning, parts.settings.vibration_threshold)


def _learned(parts: _Parts) -> LearnedDetector:
    return LearnedDetector(
        parts.template.learned or shipped_learned_model(),
        parts.sensor,
        parts.settings.learned_threshold,
        always_direction=parts.settings.always_direction,
    )


def _any_learned(parts: _Parts) -> Detector:
    if ELECTRODES in parts.sensor.provides:
        return _learned(parts)
    return channel_detector(parts.template, parts.sensor, parts.settings.learned_threshold)


def _shear_drop(parts: _Parts) -> ShearDropDetector:
    return ShearDropDetector(parts.sensor.hand)


def _friction_cone(parts: _Parts) -> FrictionConeDetector:
    settings, _, sensor = parts
    return FrictionConeDetector(
        teacher=_vibration(parts) if VIBRATION in sensor.provides else _shear_drop(parts),
        guess=settings.friction_guess,
        overread=sensor.spec.shear.load_overread,
        force_ratio=settings.force_ratio,
    )


def _fused(parts: _Parts) -> Detector:
    sensor = parts.sensor
    if ELECTRODES in sensor.provides:
        return FusedDetector(
            correlation=_correlation(parts),
            vibration=_vibration(parts),
            learned=_learned(parts),
            pads=len(sensor.pads),
            weights=sensor.spec.fusion,
            own_model=parts.template.is_users,
        )
    by_need = {VIBRATION: "vibration", SHEAR: "shear_drop"}
    usable = [name for need, name in by_need.items() if need in sensor.provides]
    if TAXEL_FORCES in sensor.provides:
        usable.append("shear_spread" if SHEAR in sensor.provides else "pressure_flicker")
    if parts.template.channels:
        usable.append("learned")
    if not usable:
        _require("fused", [" or ".join(by_need)], sensor)
    together = AnyOf([DETECTORS[name](parts) for name in usable])
    if "learned" in usable or "shear_spread" in usable:
        caveat = None if parts.template.channels else _ONLY_SIMULATED
        return ByHandState(together, _any_learned(parts), caveat)
    return together


DETECTORS: dict[str, Callable[[_Parts], Detector]] = {
    "correlation": _correlation,
    "vibration": _vibration,
    "friction_cone": _friction_cone,
    "learned": _any_learned,
    "shear_drop": _shear_drop,
    "shear_spread": lambda _: ShearSpreadDetector(),
    "pressure_flicker": lambda _: PressureFlickerDetector(),
    "fused": _fused,
}
_NEEDS = {
    "correlation": CorrelationDetector.needs,
    "vibration": VibrationDetector.needs,
    "friction_cone": FrictionConeDetector.needs,
    "shear_drop": ShearDropDetector.needs,
    "shear_spread": ShearSpreadDetector.needs,
    "pressure_flicker": PressureFlickerDetector.needs,
}


def detector_names() -> list[str]:
    """Ours, then those that installed packages offer."""
    return DETECTOR_PLUGINS.names(DETECTORS)


def make_detector(
    settings: DetectorSettings, template: Template | None = None, sensor: SensorSetup | None = None
) -> Detector:
    """A fresh detector. Raises `InputError` if the sensor lacks what it needs.

    Args:
        template: Stands in for the one that `settings.model` names.
        sensor: By default, BioTac SPs on the reference hand.
    """
    name, sensor = settings.name, sensor or set_up_sensor()
    if name not in DETECTORS:
        detector: Detector = DETECTOR_PLUGINS.build(name, settings)
        needs = getattr(detector, "needs", ())
        if not (isinstance(needs, str) or is_names(needs)):
            cause = f'must be a set of names, such as {{"shear"}}, not {shown(needs)}'
            raise InputError(name, "needs", cause)
        _require(name, needs, sensor)
        return GuardedDetector(name, detector)
    _require(name, _NEEDS.get(name, ()), sensor)
    template = template or load_template(settings.model)
    check_model(template, sensor, settings.model)
    return DETECTORS[name](_Parts(settings, template, sensor))


def reads_shear(settings: DetectorSettings, sensor: SensorSetup) -> bool:
    """Whether the detector reads shear even where the hand's state is not known."""
    if settings.name in ("fused", "learned"):
        return ELECTRODES not in sensor.provides
    return SHEAR in _NEEDS.get(settings.name, {SHEAR})


def _require(name: str, needs: Iterable[str], sensor: SensorSetup) -> None:
    provided = sensor.provides
    if lacking := sorted(set([needs] if isinstance(needs, str) else needs) - provided):
        has = ", ".join(["normal force", *sorted(provided)])
        cause = f"{name} needs {' and '.join(lacking)}, but {sensor.spec.name} gives only {has}"
        raise InputError("detector.name", None, cause)
