"""Which joints close, which way and how far: the Shadow Hand's J2s, or another gripper's."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import J2, J2_JOINTS, closure, joint_array
from slip_control.settings import Settings
from slip_control.tactile.biotac.frame import FINGERS


class Digit(Settings):
    joint: str
    open: float
    closed: float

    @model_validator(mode="after")
    def _can_move(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ; leave out a digit that cannot move")
        return self


class GripperSettings(Settings):
    digits: dict[str, Digit] = Field(default_factory=dict)
    """For another gripper: each fingertip's `joint`, and that joint's position when `open` and
    when fully `closed`, as in `{ff: {joint: jaw, open: 0.8, closed: 0}}`. Empty is the Shadow Hand.
    """

    @field_validator("digits")
    @classmethod
    def _are_consistent(cls, digits: dict[str, Digit]) -> dict[str, Digit]:
        by_joint: dict[str, Digit] = {}
        for finger, digit in digits.items():
            if finger not in FINGERS:
                raise ValueError(f"{finger} is not a fingertip; choose from {', '.join(FINGERS)}")
            if by_joint.setdefault(digit.joint, digit) != digit:
                raise ValueError(f"the fingertips on {digit.joint} give it different positions")
        return digits


class Gripper:
    """The loop counts each digit's *closure*, which rises as it closes, whichever way it turns.

    Args:
        open_rad: The Shadow Hand's open J2 angles, if they are known.

    Attributes:
        joints: The names in a command, in its order.
        lower, upper, open: Closures, shape (5,). `open` is NaN where it is not known.
    """

    def __init__(
        self, settings: GripperSettings | None = None, open_rad: np.ndarray | None = None
    ) -> None:
        self._digits = [(settings or GripperSettings()).digits.get(finger) for finger in FINGERS]
        self.is_shadow_hand = not any(self._digits)
        if self.is_shadow_hand:
            self.joints: tuple[str, ...] = J2_JOINTS
            self.lower, self.upper = joint_limits().lower[J2], joint_limits().upper[J2]
            self.open = np.full(len(FINGERS), np.nan) if open_rad is None else open_rad
            return
        self.joints = tuple(dict.fromkeys(digit.joint for digit in self._digits if digit))
        ends = np.array(
            [(digit.open, digit.closed) if digit else (0, 0) for digit in self._digits], float
        )
        self._direction = np.sign(ends[:, 1] - ends[:, 0])
        self.lower, self.upper = ends.T * self._direction
        self.open = self.lower
        self._moved_by = [
            [index for index, digit in enumerate(self._digits) if digit and digit.joint == joint]
            for joint in self.joints
        ]

    def closure(self, positions: Mapping[str, float]) -> np.ndarray:
        """Shape (5,), from positions by joint name; NaN where a joint is missing."""
        if self.is_shadow_hand:
            return closure(joint_array(positions.keys(), positions.values()))
        at = [positions.get(digit.joint, np.nan) if digit else 0.0 for digit in self._digits]
        return np.array(at) * self._direction

    def command(self, target: np.ndarray) -> list[float]:
        """A position for each of `joints`. One that carries several digits serves the furthest."""
        if self.is_shadow_hand:
            return target.tolist()
        return [float(target[moved].max() * self._direction[moved[0]]) for moved in self._moved_by]
