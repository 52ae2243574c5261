"""A sensor file: which class reads the sensor, and the tuning that belongs to it."""

from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from slip_control.limits import SENSOR_RATE
from slip_control.settings import Settings
from slip_control.tactile.driver_topics import DriverTopics
from slip_control.tactile.taxels.layout import TaxelLayout

Band = tuple[PositiveFloat, PositiveFloat]


class ContactTuning(Settings):
    """The hysteresis between touching and not."""

    begins_n: float = Field(0.08, gt=0)
    ends_n: float = Field(0.04, ge=0)
    smoothing: float = Field(0.2, gt=0, le=1)
    """The gain, per 10 ms, of the low-pass filter that a light touch must get through."""

    @model_validator(mode="after")
    def _has_hysteresis(self) -> Self:
        if self.ends_n >= self.begins_n:
            raise ValueError("ends_n must be under begins_n")
        return self


class ForceError(Settings):
    """The standard deviation of a normal force F: noise_n + share × F."""

    noise_n: float = Field(0.02, ge=0)
    share: float = Field(0.05, ge=0, le=1)
    safety_factor: float = Field(1.0, ge=1, le=5)
    """The force limits count on this much more than is felt, until the hand's servos agree."""


class HealthTuning(Settings):
    """When a pad is left out, and when it is believed again."""

    frozen_after_s: float | None = Field(0.2, gt=0)
    """A live pad's values never all repeat for this long. Null for a sensor without noise."""
    recovery_s: float = Field(0.3, ge=0)


class ShearTuning(Settings):
    """How far the sensor's shear can be believed."""

    smoothing: float = Field(1.0, gt=0, le=1)
    """The gain, per 10 ms, of its low-pass filter."""
    load_overread: float = Field(1.0, gt=0)
    """Felt over true friction force, under a load that has grown."""
    weight_overread: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.0)
    """Felt over true added weight: under a smooth pour, and under pellets."""
    weight_sd_share: float = Field(0.05, ge=0)
    weight_sd_kg: float = Field(0.01, gt=0)
    """The two parts of a weighing's standard deviation, which add in quadrature."""
    cross_talk: float = Field(0.0, ge=0, le=0.5)
    """The standard deviation, between pads, of the shear that pressure alone reads as, over that
    pressure. With more than 0, each first grip measures it."""


class VibrationTuning(Settings):
    """The four bands of `tactile.vibration`."""

    bands_hz: tuple[Band, Band, Band, Band] = ((8, 25), (45, 170), (240, 390), (420, 950))
    rest_power: tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat] = (1, 1, 1, 1)
    """In each band, of a pad that touches nothing."""
    sliding_power: PositiveFloat | None = None
    """What a typical surface adds in all bands, at 25 mm/s. Without it no speed is guessed."""

    @model_validator(mode="after")
    def _bands_rise(self) -> Self:
        if any(low >= high for low, high in self.bands_hz):
            raise ValueError("bands_hz: each band must go from a lower to a higher frequency")
        return self


class FusionWeights(Settings):
    """The weight of each detector's score in the `fused` detector."""

    vibration: float = Field(0.6, ge=0)
    learned: float = Field(0.5, ge=0)
    correlation: float = Field(0.25, ge=0)
    near_limit: float = Field(0.15, ge=0)
    """Added while the skin warns, or the load is close to the friction that was learned."""


class SensorSpec(Settings):
    """A kind of tactile sensor: the class that reads it, its rate, and its tuning."""

    format: str = "slip_control.sensor"
    version: int = 1
    name: str
    title: str = ""
    """As results name it; by default, the name."""
    driver: str
    """`biotac`, `force_torque`, `taxels`, `module:Class` or an entry point."""
    rate_hz: float = Field(100.0, ge=SENSOR_RATE.least, le=SENSOR_RATE.most)
    contact: ContactTuning = ContactTuning()
    force_error: ForceError = ForceError()
    health: HealthTuning = HealthTuning()
    tare_s: float = Field(0.3, ge=0.05, le=5)
    tare: tuple[tuple[float, ...], ...] | None = None
    """Each pad's untouched channels, in place of a first tare. Not for the BioTac."""
    friction_guess_share: float = Field(1.0, gt=0, le=1)
    """The grip counts on this share of `grip.friction_guess`: less, if it finds slips poorly."""
    shear: ShearTuning = ShearTuning()
    vibration: VibrationTuning = VibrationTuning()
    fusion: FusionWeights = FusionWeights()
    taxels: TaxelLayout | None = None
    """For the driver `taxels`."""
    ros: DriverTopics = DriverTopics()
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)
    """For the driver."""

    @property
    def period_s(self) -> float:
        return 1 / self.rate_hz
