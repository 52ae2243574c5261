"""Which way is down for each pad."""

import math

import numpy as np

from slip_control.arrays import Floats2D, Floats3D, Floats4D
from slip_control.estimation.compiled_chain import chain_table, pose_into
from slip_control.kernels import helper, slotted
from slip_control.robot.robot import Robot


@slotted
class PadGravity:
    """Gravity's direction in each pad's axes. Digits turn slowly, so a frame updates only one.

    Attributes:
        down: Shape (pads, 3). Each update overwrites it.
    """

    down: Floats2D
    _tables: list[Floats4D]
    _poses: Floats3D
    """Of each pad in the palm's axes. One more is scratch space."""
    _next: int

    def __init__(self, robot: Robot, joints: np.ndarray) -> None:
        hand = robot.hand
        self.down = np.zeros((len(hand.pads), 3))
        self._tables = [chain_table(robot.chain(hand.palm, pad.link)) for pad in hand.pads]
        self._poses = np.empty((len(hand.pads) + 1, 3, 4))
        for table, pose in zip(self._tables, self._poses, strict=False):
            pose_into(table, joints, pose)
        self._next = 0

    @helper
    def update(self, joints: np.ndarray, up: np.ndarray) -> bool:
        """Take `up` in the palm's axes, and say whether all of `down` is known."""
        down = self.down
        poses = self._poses
        posed = self._next = (self._next + 1) % len(down)
        pose_into(self._tables[posed], joints, poses[-1])
        if not math.isnan(poses[-1, 0, 0]):
            for row in range(3):
                for column in range(3):
                    poses[posed, row, column] = poses[-1, row, column]
        total = 0.0
        for pad in range(len(down)):
            for axis in range(3):
                down[pad, axis] = 0.0
                for row in range(3):
                    down[pad, axis] -= up[row] * poses[pad, row, axis]
                total += down[pad, axis]
        return not math.isnan(total)
