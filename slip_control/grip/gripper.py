"""A hand's actuators and pads as the arrays that the controller works with."""

from collections.abc import Mapping
from operator import mul
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from slip_control.errors import InputError
from slip_control.grip.settings import GripSettings
from slip_control.grip.stall_force import stall_force_n
from slip_control.robot.hand_spec import HandSpec
from slip_control.robot.robot import Robot, reference_robot
from slip_control.settings import Settings


class Digit(Settings):
    """The joint that closes one fingertip, and its two ends."""

    joint: str
    open: float
    closed: float

    @model_validator(mode="after")
    def _can_move(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ; leave out a digit that cannot move")
        return self


class GripperSettings(Settings):
    """The `gripper.*` settings: a real gripper without a hand file, on the Shadow Hand's slots."""

    digits: dict[str, Digit] = Field(default_factory=dict)
    """For a real gripper without a hand file: each fingertip's `joint`, and that joint's position
    when `open` and when fully `closed`, as in `{ff: {joint: jaw, open: 0.8, closed: 0}}`."""

    @field_validator("digits")
    @classmethod
    def _are_consistent(cls, digits: dict[str, Digit]) -> dict[str, Digit]:
        by_joint: dict[str, Digit] = {}
        slots = reference_robot().hand.pad_names
        for finger, digit in digits.items():
            if finger not in slots:
                raise ValueError(f"{finger} is not a fingertip; choose from {', '.join(slots)}")
            if by_joint.setdefault(digit.joint, digit) != digit:
                raise ValueError(f"the fingertips on {digit.joint} give it different positions")
        return digits


class Tuning(NamedTuple):
    """The hand file's values, scaled by the `grip.*` settings. Numbers are in travel.

    Attributes:
        approach_speeds, stiffnesses: Of each actuator, in its own SI unit.
        stiffness: Of one side's force, N per travel.
    """

    correction_speed: float
    stiffness: float
    dead_band: float
    approach_speeds: np.ndarray
    stiffnesses: np.ndarray


class Gripper:
    """The closing mechanism of a hand, in SI.

    The loop counts each actuator's *closure*, which rises as it closes, whichever way it moves.
    *Travel* is the closure of the first actuator while all close together, each by `gear` times
    as much, so that each adds the same force.

    Args:
        settings: With `digits`, these take the place of the hand's actuators.
        open_rad: Each actuator's position in the open hand, if it is known.
        robot: By default, the reference one.

    Attributes:
        joints: The names in a command, in its order.
        lower, upper, open: Closures, shape (actuators,). `open` is NaN where it is not known.
        carries: Shape (actuators, pads), bool.
        on_side: Shape (sides, pads), bool.
        travel_per_rad: The travel that adds as much force as a radian of the reference hand's.
    """

    def __init__(
        self,
        settings: GripperSettings | None = None,
        open_rad: np.ndarray | None = None,
        *,
        robot: Robot | None = None,
    ) -> None:
        self.robot = robot or reference_robot()
        self.from_digits = settings is not None and bool(settings.digits)
        if self.from_digits and self.robot.hand.pad_names != reference_robot().hand.pad_names:
            cause = f"cannot be used with the hand {self.robot.hand.name}, which has its own file"
            raise InputError("gripper.digits", None, cause)
        self.hand = _with_digits(settings) if settings and self.from_digits else self.robot.hand
        self._actuators = actuators = [one.in_si() for one in self.hand.actuators]
        ends = np.array([(one.open, one.closed) for one in actuators])
        self._direction = np.sign(ends[:, 1] - ends[:, 0])
        self.lower, self.upper = np.ascontiguousarray(ends.T * self._direction)
        self.open = np.full(len(actuators), np.nan) if open_rad is None else open_rad
        self.open = self.lower if self.from_digits else self.open * self._direction
        self.open = np.clip(self.open, self.lower, self.upper)
        self.joints = tuple(dict.fromkeys(one.joint for one in actuators if one.joint))
        self._moved_by = [
            [index for index, one in enumerate(actuators) if one.joint == joint]
            for joint in self.joints
        ]

        pads = self.hand.pads
        self.carries = np.array([[pad.actuator == one.name for pad in pads] for one in actuators])
        self.on_side = np.array([[pad.side == side for pad in pads] for side in self.hand.sides])
        self.gear = actuators[0].stiffness / np.array([one.stiffness for one in actuators])
        self.release_speeds = np.array([one.release_speed for one in actuators])
        self.max_speeds = np.array([one.max_speed for one in actuators])
        self.max_speed = float((self.max_speeds / self.gear).min())
        self.force_lag_s = self.hand.force_lag_s
        self.moves_in_steps = self.hand.moves_in_steps
        self.stall_force_n = np.inf if self.from_digits else stall_force_n(self.robot)
        self._reference = reference_robot().hand.actuators[0]
        self.travel_per_rad = self._reference.stiffness / actuators[0].stiffness

    @property
    def is_shadow_hand(self) -> bool:
        """Whether it is the Shadow Hand on a UR10, whatever its tuning and its names."""
        return not self.from_digits and self.robot.moves_like(reference_robot())

    def tuning(self, settings: GripSettings) -> Tuning:
        actuators = self._actuators

        def scaled(setting: str, field: str) -> np.ndarray:
            return np.array([settings.scaled(setting, getattr(one, field)) for one in actuators])

        stiffnesses = scaled("stiffness_n_rad", "stiffness")
        dead_band = float((np.array([one.dead_band for one in actuators]) / self.gear).max())
        if self.from_digits:  # Its unit is not known, so the dead band is the same in newtons.
            dead_band *= self._reference.stiffness / stiffnesses[0]
        speeds = np.minimum(scaled("j2_speed_rad_s", "speed"), self.max_speeds)
        approach_speeds = scaled("approach_speed_rad_s", "approach_speed")
        return Tuning(
            correction_speed=float((speeds / self.gear).min()),
            stiffness=float(stiffnesses[0]),
            dead_band=dead_band,
            approach_speeds=np.minimum(approach_speeds, self.max_speeds),
            stiffnesses=stiffnesses,
        )

    def opposed(self, pads: np.ndarray) -> bool:
        """Whether those pads, shape (pads,), bool, press from two sides or more."""
        return int(np.count_nonzero(self.on_side @ pads)) >= 2

    def closure(self, positions: Mapping[str, float]) -> np.ndarray:
        """Shape (actuators,), from positions by joint name; NaN where a joint is missing."""
        at = [
            (positions.get(one.joint, np.nan) if one.joint else 0.0)
            + sum(np.nan_to_num(positions.get(joint, 0.0)) for joint in one.coupled)
            for one in self._actuators
        ]
        return np.array(at) * self._direction

    def closure_of(self, joints: np.ndarray) -> np.ndarray:
        """The same from a joint array of the robot."""
        return self.closure(dict(zip(self.robot.joints, joints.tolist(), strict=True)))

    def positions(self, target: np.ndarray) -> np.ndarray:
        """Closures as each actuator's own position, shape (actuators,)."""
        return target * self._direction

    @property
    def open_pose(self) -> np.ndarray:
        """`open`, with the end of its travel for an actuator whose open pose is not known."""
        return np.where(np.isnan(self.open), self.lower, self.open)

    def goal(self, position: float) -> np.ndarray:
        """Closures, shape (actuators,), for a position of the first of `joints`.

        Each actuator goes the same share of the way from the open pose to the end of its travel.
        """
        marks = np.column_stack((self.lower, self.open_pose, self.upper))
        first = self._moved_by[0][0]
        closure = position * self._direction[first]
        return np.array([np.interp(closure, marks[first], own) for own in marks])

    def command(self, target: np.ndarray) -> list[float]:
        """A position for each of `joints`. One that carries several digits serves the furthest."""
        if not self.from_digits:
            return list(map(mul, target.tolist(), self._direction.tolist()))
        return [float(target[moved].max() * self._direction[moved[0]]) for moved in self._moved_by]


def _with_digits(settings: GripperSettings) -> HandSpec:
    """The reference hand with those joints in place of its own. An empty slot cannot move."""
    hand = reference_robot().hand
    empty = {"joint": "", "open": 0.0, "closed": 0.0}
    actuators = tuple(
        one.model_copy(update={"coupled": ()} | dict(settings.digits.get(one.name, empty)))
        for one in hand.actuators
    )
    return hand.model_copy(update={"actuators": actuators})
