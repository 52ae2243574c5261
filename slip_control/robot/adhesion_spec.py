"""The `adhesion` section of a hand file: a gripper that holds with one face and has no fingers."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from slip_control.robot.placement import Name, Vector
from slip_control.settings import Settings

FaceDiameter = Annotated[float, Field(ge=0.005, le=0.2)]
ToolLength = Annotated[float, Field(ge=0.1, le=0.5)]
Vacuum = Annotated[float, Field(ge=5e3, le=95e3)]
MagnetForce = Annotated[float, Field(ge=1, le=2000)]
Voltage = Annotated[float, Field(ge=100, le=10e3)]
_Seconds = Annotated[float, Field(ge=0.001, le=60)]
FINGERTIP_M = 0.015
"""The diameter of the patch for which a part's crush force is stated."""
_VACUUM_PERMITTIVITY_F_M = 8.8541878e-12
_LIP_POINTS = 48


class FaceStiffness(Settings):
    """The spring between the tool and its face, about the middle of the face."""

    lateral_n_m: float = Field(ge=10, le=1e5)
    axial_n_m: float = Field(ge=10, le=1e5)
    bending_nm_rad: float = Field(ge=1e-4, le=1e3)
    torsion_nm_rad: float = Field(ge=1e-4, le=1e3)
    coupling_n_rad: float = 0.0
    """Positive if a push to the side also tilts the face that way, as at the end of a beam."""

    @model_validator(mode="after")
    def _is_a_spring(self) -> Self:
        if self.coupling_n_rad**2 >= self.lateral_n_m * self.bending_nm_rad:
            raise ValueError("the square of coupling_n_rad must be under lateral times bending")
        return self


class BlowOff(Settings):
    """The release of a suction cup by blown air. Times count from the command."""

    delay_s: float = Field(0.025, ge=0, le=1)
    """Until the pressure starts to rise."""
    rise_s: float = Field(0.02, ge=0.001, le=1)
    """The time constant of that rise."""
    blow_off_pa: float = Field(3000.0, gt=0, le=2e5)
    """The pressure that the blown air reaches in a closed cup."""
    extension_m: float = Field(0.004, ge=0, le=0.05)
    """How much longer the bellows is without vacuum."""
    stiffness_n_m: float = Field(400.0, ge=1, le=1e5)
    damping_n_s_m: float = Field(3.0, ge=0, le=1e3)
    """Both of the bellows without vacuum."""
    vent_gap_m: float = Field(0.002, gt=0, le=0.1)
    """Over this gap between lip and part, the air's force falls by a factor of e."""
    air_speed_m_s: float = Field(0.8, gt=0, le=100)
    """The blown flow over the cup's area. The air cannot push a part that is faster."""


class WristSensor(Settings):
    """The force and torque sensor behind the tool: the standard deviations of its noise."""

    force_noise_n: float = Field(0.1, ge=0, le=10)
    torque_noise_nm: float = Field(0.003, ge=0, le=1)


class Adhesion(Settings):
    """What all grippers without fingers have: a round face on a spring, and a drive."""

    kind: str
    link: Name
    """The link of the face. It is fixed to the palm at `face_m`, with the palm's axes."""
    face_m: Vector
    """The middle of the unloaded face, in the palm frame. The face looks along +z."""
    diameter_m: FaceDiameter
    stiffness: FaceStiffness
    damping_n_s_m: float = Field(20.0, gt=0, le=1e3)
    """Along the axis. In the other directions it has the same ratio to the stiffness."""
    stroke_m: float = Field(0.015, ge=0.001, le=0.1)
    """How far the face can be pushed in before it meets a stop."""
    friction_share: float = Field(1.0, ge=0.05, le=10)
    """The face's friction, as a share of `object.friction`."""
    peel_share: float = Field(1.0, gt=0, le=1)
    """The moment that it bears, as a share of that which would tip a rigid face over its rim."""
    rise_s: _Seconds
    decay_s: _Seconds
    """The time constants with which the level follows the drive up, and down."""
    present_above: float = Field(0.2, gt=0, lt=1)
    """The level above which the gripper reports a part that it holds."""
    level_noise: float = Field(0.005, ge=0, le=0.2)
    """The standard deviation of the measured level."""
    wrist: WristSensor = WristSensor()

    @property
    def radius_m(self) -> float:
        return self.diameter_m / 2

    @property
    def area_m2(self) -> float:
        return math.pi * self.radius_m**2

    @property
    def fingertip_share(self) -> float:
        """The share of the attraction that acts on a patch as large as a fingertip's."""
        return min((FINGERTIP_M / self.diameter_m) ** 2, 1.0)

    @property
    def rated_force_n(self) -> float:
        """At full drive, with the whole face on the best material."""
        raise NotImplementedError

    def force_share(self, level: float) -> float:
        """The share of the rated force that a level gives."""
        return level

    def points(self) -> np.ndarray:
        """Where the face meets a surface: x and y in its own frame, shape (k, 2)."""
        raise NotImplementedError

    def contact_share(self, gaps_m: np.ndarray) -> np.ndarray:
        """The share of its force that the face gets on a surface, shape (...).

        Args:
            gaps_m: From each of `points` along the axis to the surface, shape (..., k), and
                infinite where there is none. The face is taken to rest on the nearest.
        """
        raise NotImplementedError


class Suction(Adhesion):
    """A bellows cup, whose lip must seal all round."""

    kind: Literal["suction"]
    vacuum_pa: Vacuum
    """Below the air around it, at full drive."""
    flow_m3_s: float = Field(5e-4, ge=1e-6, le=1)
    """What the pump draws from an open cup. It falls in a straight line to 0 at `vacuum_pa`."""
    lip_travel_m: float = Field(0.005, gt=0, le=0.05)
    """How far the lip reaches beyond the nearest point of the surface."""
    lip_step_m: float = Field(0.0006, gt=0, le=0.01)
    """The highest step or kink in the surface that the lip closes."""
    release: BlowOff = BlowOff()

    @property
    def rated_force_n(self) -> float:
        return self.vacuum_pa * self.area_m2

    def points(self) -> np.ndarray:
        """The lip's 48 in order, and then 61 inside it, which find holes and bumps."""
        inside = [(max(6 * ring, 1), ring / 5) for ring in range(5)]
        return self.radius_m * _rings([(_LIP_POINTS, 1.0), *inside])

    def contact_share(self, gaps_m: np.ndarray) -> np.ndarray:
        return np.asarray(~np.any(list(self.leaks(gaps_m).values()), axis=0), float)

    def leaks(self, gaps_m: np.ndarray) -> dict[str, np.ndarray]:
        """For each way in which a cup leaks, whether it does on those gaps, shape (...)."""
        above_m = _above_nearest(gaps_m)
        lip_m = np.minimum(above_m[..., :_LIP_POINTS], 1.0)
        kinks_m = np.roll(lip_m, 1, axis=-1) - 2 * lip_m + np.roll(lip_m, -1, axis=-1)
        farthest_m = lip_m.max(axis=-1)
        return {
            "the lip hangs over an edge": farthest_m > self.diameter_m,
            "the surface is too curved or too slanted for the lip": farthest_m > self.lip_travel_m,
            "the lip lies on a step or a ridge": np.abs(kinks_m).max(axis=-1) > self.lip_step_m,
            "a hole under the cup lets air in": np.isinf(above_m).any(axis=-1),
        }


class SharedFace(Adhesion):
    """A flat face whose force is shared among 25 points, each of which stands for equal area."""

    reach_m: float = Field(gt=0, le=0.02)
    """A point touches if the surface is within this of it."""
    seat_rad: float = Field(ge=0, le=0.6)
    """A surface that meets the face at up to this angle is drawn flat onto it."""
    release_s: _Seconds
    """The time constant of the level when it is driven to 0 by reversing the polarity."""

    def points(self) -> np.ndarray:
        return self.radius_m * _rings([(1, 0.0), (8, 0.4), (16, 0.8)])

    def touching(self, gaps_m: np.ndarray) -> np.ndarray:
        """Which of the points touch, shape (..., 25)."""
        return _above_nearest(gaps_m) <= self.reach_m

    def contact_share(self, gaps_m: np.ndarray) -> np.ndarray:
        return np.asarray(self.touching(gaps_m).mean(axis=-1))


class Magnet(SharedFace):
    """A switched magnet, which holds only ferrous parts."""

    kind: Literal["magnetic"]
    force_n: MagnetForce
    """With every point touching."""

    @property
    def rated_force_n(self) -> float:
        return self.force_n


class Electroadhesive(SharedFace):
    """Electrodes behind a thin dielectric, which attract any material."""

    kind: Literal["electroadhesive"]
    voltage_v: Voltage
    """From an electrode to the part, at full drive."""
    dielectric_m: float = Field(1e-4, ge=1e-6, le=5e-3)
    permittivity: float = Field(3.4, ge=1, le=1e4)
    """The dielectric's thickness, and its relative permittivity."""
    air_gap_m: float = Field(6e-5, ge=1e-6, le=5e-3)
    """What is left between the pad and a perfectly smooth part."""

    @property
    def rated_force_n(self) -> float:
        return self.pressure_pa(0.0) * self.area_m2

    def force_share(self, level: float) -> float:
        return level**2

    def pressure_pa(self, roughness_m: float) -> float:
        """On a conductor at full drive: the Maxwell stress of the field in the air gap."""
        gap_m = self.air_gap_m + roughness_m + self.dielectric_m / self.permittivity
        return _VACUUM_PERMITTIVITY_F_M / 2 * (self.voltage_v / gap_m) ** 2


AdhesionSpec = Suction | Magnet | Electroadhesive
KINDS: dict[str, type[AdhesionSpec]] = {
    "suction": Suction,
    "magnetic": Magnet,
    "electroadhesive": Electroadhesive,
}


def of_its_kind(section: Any) -> Any:
    """A file's section as the class that its `kind` names, so that errors are that class's."""
    if section is None or isinstance(section, Adhesion):
        return section
    kind = str(section.get("kind")).strip().lower() if isinstance(section, dict) else ""
    if kind not in KINDS:
        raise ValueError(f"must have a `kind`, which is one of {', '.join(KINDS)}")
    return KINDS[kind].model_validate(section)


def _rings(rings: list[tuple[int, float]]) -> np.ndarray:
    """Points evenly round circles, each given by their count and its radius."""
    points = np.concatenate([at * np.exp(2j * np.pi * np.arange(n) / n) for n, at in rings])
    return np.column_stack([points.real, points.imag])


def _above_nearest(gaps_m: np.ndarray) -> np.ndarray:
    nearest_m = gaps_m.min(axis=-1, keepdims=True)
    return np.asarray(gaps_m - np.where(np.isfinite(nearest_m), nearest_m, 0.0))
