"""A hand file: the actuators that close a hand, its pads, and the side that each presses from."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from slip_control.errors import InputError
from slip_control.limits import PADS, STROKE_SECONDS
from slip_control.robot.adhesion_spec import AdhesionSpec, of_its_kind
from slip_control.robot.model_file import ModelFile
from slip_control.robot.placement import Attachment, Name
from slip_control.robot.placement import Mount as Mount
from slip_control.robot.placement import Vector as Vector
from slip_control.settings import Settings
from slip_control.yaml_file import load_spec

DEFAULT_HAND = "shadow"
FingerShape = Literal["flat", "round", "vee"]
PadMaterial = Literal["silicone", "rubber", "foam", "plastic"]
Stroke = Annotated[float, Field(ge=0.015, le=0.1)]
ClosingForce = Annotated[float, Field(ge=1, le=500)]
_NAME = r"^[A-Za-z][A-Za-z0-9_]*$"
"""Names become parts of topics and of columns."""
_IN_SI = {"rad": ("rad", 1.0), "deg": ("rad", math.pi / 180), "m": ("m", 1.0), "mm": ("m", 1e-3)}
_COARSE_N, _SLOW_S = 0.25, 0.25
_SPEEDS = ("speed", "approach_speed", "release_speed")


class Actuator(Settings):
    """A motor that the loop closes. Positions are in `unit`, and speeds in `unit` a second."""

    name: str = Field(pattern=_NAME)
    joint: Name
    """The joint that is commanded."""
    coupled: tuple[Name, ...] = Field((), max_length=1)
    """A joint on the same tendon, whose position adds to the travel."""
    unit: Literal["rad", "deg", "m", "mm"]
    open: float
    closed: float
    """The ends of its travel. It may close in either direction."""
    speed: float = Field(gt=0)
    """While it corrects a slip."""
    approach_speed: float = Field(gt=0)
    release_speed: float = Field(gt=0)
    max_speed: float = Field(gt=0)
    dead_band: float = Field(ge=0)
    """A smaller step moves nothing."""
    stiffness: float = Field(gt=0)
    """An upper bound on one side's force, N, for a unit of closing by every actuator at once."""
    force_lag_s: float = Field(0.1, gt=0, le=5)
    """From a command, through the motor and the pad, to a settled force estimate."""
    servo_gain: float | None = Field(None, gt=0)
    """Its effort for an error of position, in N m/rad or N/m whatever the `unit`, to within 15 %.
    With it, the servo's deflection checks the pads' forces."""

    @model_validator(mode="after")
    def _can_move(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        for name in _SPEEDS:
            if getattr(self, name) > self.max_speed:
                raise ValueError(f"{name} is over max_speed")
            stroke_s = abs(self.closed - self.open) / getattr(self, name)
            if not STROKE_SECONDS.allows(stroke_s):
                raise ValueError(f"{name} is too low: the stroke {STROKE_SECONDS.cause(stroke_s)}")
        return self

    def in_si(self) -> "Actuator":
        """The same actuator in radians or metres."""
        unit, scale = _IN_SI[self.unit]
        lengths = ("open", "closed", "max_speed", "dead_band", *_SPEEDS)
        scaled = {name: getattr(self, name) * scale for name in lengths}
        return self.model_copy(update=scaled | {"unit": unit, "stiffness": self.stiffness / scale})


class PadFitting(Attachment):
    """A sensor that is fitted to a link of the model, as a new link with soft domes on it."""

    radius_m: float = Field(0.008, gt=0, le=0.05)
    """Of a dome. The pad's surface is this far out from its frame."""
    domes_m: tuple[Vector, ...] = Field(((0.0, 0.0, 0.0),), min_length=1, max_length=16)
    """Their centres in the pad's frame. Two stand for the line along which a flat pad touches."""


class Pad(Settings):
    """A sensing surface."""

    name: str = Field(pattern=_NAME)
    title: str = ""
    """For plots; by default, the name."""
    link: Name
    """The sensor's frame: x runs towards the tip, and -y out through the pad."""
    body: Name = ""
    """The link whose collision shapes touch the object; by default, `link`."""
    actuator: str
    side: str
    """Pads on one side press the same way. A grip needs pads on two sides or more."""
    force_share: float = Field(1.0, gt=0, le=1)
    """The largest share of its side's force that it takes."""
    dome_radius_m: float | None = Field(None, gt=0, le=0.5)
    """For a pad that is a sphere about its frame's origin. Without it, the pad counts as flat."""
    fitting: PadFitting | None = None
    """For a model that lacks `link`: where to add it."""


class Skin(Settings):
    """What the pads are covered with."""

    stiffness_n_m: float = Field(2500.0, ge=100, le=50000)
    """Of one pad. The default is that of 10 mm of Shore A 26 silicone under 1 to 2 N."""
    friction_share: float = Field(1.0, ge=0.1, le=2)
    """Its friction, as a share of silicone's, which `object.friction` states."""


class Design(Settings):
    """The settings of our own grippers. They go to the model as xacro arguments."""

    finger_shape: FingerShape = "flat"
    stroke_m: Stroke = 0.055
    """Of each jaw."""
    closing_force_n: ClosingForce = 50.0
    """The most with which each jaw can press."""
    pad_material: PadMaterial = "silicone"


class Softness(Settings):
    """How the first grip tells a soft object from a rigid one."""

    soft_above_m_n: float = Field(1.05e-3, gt=0)
    """Closing of the gap between the sides, per newton across it. The pads' own is included."""
    joint_lag_s: float = Field(0.0, ge=0, le=1)
    """How far the reported positions trail the force estimate."""


class HandRos(Settings):
    """How the hand is commanded over ROS."""

    command_topic: str = Field("gripper_controller/commands", pattern=r"^/?\w+(/\w+)*$")
    """A forward position controller's input: a position for each actuator, in the file's order."""


class HandGrasp(Settings):
    """The hand's own grasp of an upright cylinder: the defaults of the `grasp.*` settings."""

    posture: dict[Name, float] = Field(default_factory=dict)
    """The open hand, by joint: rad or m. An actuator that is left out is open; the rest are 0."""
    object_position_m: Vector
    object_rotation_rad: Vector = (0.0, 0.0, 0.0)
    width_m: tuple[float, float] = (0.0, 1.0)
    height_m: tuple[float, float] = (0.0, 1.0)
    """The sizes that it fits."""


class Servo(Settings):
    """A simulated position servo, in SI."""

    joints: Name = "*"
    """A shell pattern. A joint gets the first servo that matches its name."""
    gain: float = Field(gt=0)
    damping: float = Field(0.0, ge=0)
    armature: float = Field(0.001, ge=0)
    setting: Literal["finger_gain_nm_rad", "thumb_gain_nm_rad"] | None = None
    """The `hand.*` setting that scales the gain."""


class HandSimulation(Settings):
    """What only the simulator reads, in SI."""

    servos: tuple[Servo, ...] = ()
    dead_band: float = Field(0.0, ge=0)
    encoder_noise: float = Field(0.0, ge=0)
    position_filter_s: float = Field(0.0, ge=0)
    command_rate_hz: float | None = Field(None, ge=0.1)
    """How often the hand takes a new command; by default, as often as it is given one."""
    command_delay_s: float = Field(0.01, ge=0, le=2)
    """From a command's being taken until the motor starts."""
    report_rate_hz: float | None = Field(None, ge=0.1)
    """How often its reported positions are new; by default, at every frame."""
    resolution: float = Field(0.0, ge=0)
    """Commanded and reported positions are multiples of this."""
    reports_efforts: bool = True
    effort_resolution: float = Field(0.0, ge=0)
    return_torque_nm: float = Field(0.15, ge=0)
    """The preload that keeps a coupled joint straight until the commanded one has closed."""
    solid_links: tuple[Name, ...] = ()
    """Besides the pads: these stop the object from passing through, without friction."""


class HandSpec(Settings):
    """A hand: its model and mount, its actuators, its pads and its ROS interface.

    An array is per pad, in the order of `pads`, or per actuator, in the order of `actuators`.
    """

    format: str = "slip_control.hand"
    version: int = 1
    name: str
    title: str = ""
    """As results name it; by default, the name."""
    model: ModelFile
    design: Design | None = None
    mount: Mount = Mount()
    """The pose of the model's root link on the arm's flange."""
    palm: Name
    """The link that the arm places, and against which the object's movement is measured."""
    joints: tuple[Name, ...] = ()
    """Every joint that moves, a finger at a time from its base to its tip."""
    actuators: tuple[Actuator, ...] = ()
    closes: str = "the hand"
    """What the status says is closing in a slip."""
    pads: tuple[Pad, ...] = Field((), max_length=PADS.most)
    adhesion: AdhesionSpec | None = None
    """For a gripper without fingers, which has no joints, actuators or pads."""
    skin: Skin = Skin()
    softness: Softness = Softness()
    ros: HandRos = HandRos()
    grasp: HandGrasp
    simulation: HandSimulation | None = None

    @field_validator("adhesion", mode="before")
    @classmethod
    def _of_its_kind(cls, section: Any) -> Any:
        return of_its_kind(section)

    @model_validator(mode="after")
    def _has_fingers_or_a_face(self) -> Self:
        for field, least in (("joints", 1), ("actuators", 1), ("pads", 2)):
            count = len(getattr(self, field))
            if self.adhesion and count:
                raise ValueError(f"{field}: a gripper with `adhesion` has none; leave them out")
            if not self.adhesion and count < least:
                cause = f"must have at least {least}, not {count}" if count else "is required"
                raise ValueError(f"{field}: {cause}")
        if self.adhesion and self.design:
            raise ValueError("design: is for fingers; a gripper with `adhesion` has none")
        if self.joints and self.simulation and not self.simulation.servos:
            raise ValueError("simulation.servos: is required")
        return self

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        driven = [joint for one in self.actuators for joint in (one.joint, *one.coupled)]
        actuators = [one.name for one in self.actuators]
        for field, names in (
            ("joints", self.joints),
            ("actuators", actuators),
            ("actuators", driven),
            ("pads", self.pad_names),
            ("pads", [pad.link for pad in self.pads if pad.fitting]),
        ):
            _require_unique(field, names)
        _require_known("actuators", driven, "joints", self.joints)
        _require_known("grasp.posture", self.grasp.posture, "joints", self.joints)
        _require_known("pads", (pad.actuator for pad in self.pads), "actuators", actuators)
        if idle := set(actuators) - {pad.actuator for pad in self.pads}:
            raise ValueError(f"actuators: {min(idle)} carries no pad, so it could not feel a grip")
        if len(self.sides) == 1:
            raise ValueError("pads: all press from one side, but a grip needs two or more")
        return self

    def require_fingers(self, purpose: str) -> None:
        """Refuse a gripper without fingers. `purpose` names what needs them, such as a command."""
        if self.adhesion:
            cause = f"needs a hand with fingers and tactile pads, and {self.name} has none"
            raise InputError(purpose, "robot.hand", cause)

    @property
    def pad_names(self) -> tuple[str, ...]:
        return tuple(pad.name for pad in self.pads)

    @property
    def touching_links(self) -> tuple[str, ...]:
        """Those of the pads, or of the one face."""
        return (self.adhesion.link,) if self.adhesion else tuple(pad.link for pad in self.pads)

    @property
    def sides(self) -> dict[str, list[int]]:
        """The indices of each side's pads."""
        sides: dict[str, list[int]] = {}
        for index, pad in enumerate(self.pads):
            sides.setdefault(pad.side, []).append(index)
        return sides

    @property
    def force_lag_s(self) -> float:
        """That of its slowest actuator, or the time in which its adhesion rises."""
        if self.adhesion:
            return self.adhesion.rise_s
        return max(one.force_lag_s for one in self.actuators)

    @property
    def force_step_n(self) -> float:
        """What the smallest step that moves the hand may add to one side's force."""
        return max((one.dead_band * one.stiffness for one in self.actuators), default=0.0)

    @property
    def is_slow(self) -> bool:
        """A slip would be over before it had answered."""
        return self.force_lag_s > _SLOW_S

    @property
    def moves_in_steps(self) -> bool:
        """It is too coarse or too slow to be steered by force, as industrial grippers are."""
        return self.force_step_n > _COARSE_N or self.is_slow

    def open_posture(self) -> dict[str, float]:
        """The joints that the hand's own grasp sets, in SI."""
        actuators = {one.joint: one.in_si().open for one in self.actuators}
        return self.grasp.posture | {
            joint: at for joint, at in actuators.items() if joint not in self.grasp.posture
        }

    def counterparts(self, other: "HandSpec") -> list[int]:
        """For each pad, the index of the pad of `other` whose trained models suit it best.

        That is the pad of the same name, or else the first on the side of the same rank by name.
        """
        theirs = [pads for _, pads in sorted(other.sides.items())]
        rank = {side: index for index, side in enumerate(sorted(self.sides))}
        return [
            other.pad_names.index(pad.name)
            if pad.name in other.pad_names
            else theirs[rank[pad.side] % len(theirs)][0]
            for pad in self.pads
        ]


def load_hand(name: str | Path = DEFAULT_HAND) -> HandSpec:
    """A shipped hand by its name, or a hand file."""
    return load_spec("hands", name, HandSpec)


def _require_unique(field: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{field}: {name} is given twice")


def _require_known(field: str, names: Iterable[str], among: str, known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise ValueError(f"{field}: {name} is not among the {among} ({', '.join(known)})")
