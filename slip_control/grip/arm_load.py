"""What the arm's motion does to the load, from its joints."""

import math
from functools import cache

import numpy as np

from slip_control.arrays import Floats, Floats2D, Floats4D
from slip_control.estimation.compiled_chain import chain_table, pose_into
from slip_control.estimation.shear_weight import GRAVITY
from slip_control.kernels import copied, helper, kernel, slotted
from slip_control.robot.assembly import WORLD
from slip_control.robot.robot import Robot

LEAD_S = 0.08
"""From a joint state, through a command and the motors, to a firmer grip."""
_SPAN_S = 0.07
_FEWEST_SAMPLES = 6
_MOST_FACTOR = 2.5
_SURE_SDS = 2.0


@slotted
class ArmLoad:
    """A feed-forward of the arm's acceleration a: load over weight = |a + g| / g.

    A cubic is fitted to the last 70 ms of the grasp's position, and a is read off it both now and
    `LEAD_S` ahead. What the scatter about the cubic could explain is taken off, so that joint
    states that arrive unevenly do not tighten the grip.

    Attributes:
        factor: Load over weight now.
        foreseen_factor: The same a moment ahead, if that is higher.
        up: Against gravity, in the palm's axes, shape (3,); NaN without the arm's joints.
    """

    factor: float
    foreseen_factor: float
    up: Floats
    _palm: Floats4D
    _pose: Floats2D
    _point: Floats
    _positions: Floats2D
    _count: int
    _rested: int
    _readouts: Floats2D
    _residuals: Floats2D
    _sds: Floats

    def __init__(self, robot: Robot, period_s: float) -> None:
        self._palm = chain_table(robot.chain(WORLD, robot.hand.palm))
        self._point = np.append(robot.hand.grasp.object_position_m, 1.0)
        samples = max(round(_SPAN_S / period_s) + 1, _FEWEST_SAMPLES)
        self._positions = np.zeros((samples, 3))  # The newest is last.
        self._count = self._rested = 0
        self._pose = np.zeros((3, 4))
        self._readouts, self._residuals, self._sds = _cubic_fit(samples, period_s)
        self.factor = self.foreseen_factor = 1.0
        self.up = np.full(3, np.nan)

    @kernel
    def update(self, joints: Floats, gap: bool) -> None:
        """Take a frame's joints. For one in which the arm is at rest, `rest` is quicker."""
        pose = self._pose
        pose_into(self._palm, joints, pose)
        self.up = copied(pose[2][:3])
        self.factor = self.foreseen_factor = 1.0
        rested, self._rested = self._rested, 0
        if math.isnan(pose[0, 3]):
            self._count = 0
            return
        self._count = 1 if gap or not self._count else self._count + rested + 1
        fit = self._readouts, self._residuals, self._sds
        now, ahead = _add(pose, self._point, rested, self._positions, *fit)
        if self._count >= len(self._positions):
            self.factor, self.foreseen_factor = now, max(now, ahead)

    @helper
    def rest(self) -> None:
        """Take a frame in which the arm has not moved."""
        self.factor = self.foreseen_factor = 1.0
        self._rested += 1


@helper
def _add(
    pose: Floats2D,
    point: Floats,
    rested: int,
    positions: Floats2D,
    readouts: Floats2D,
    residuals: Floats2D,
    sds: Floats,
) -> tuple[float, float]:
    """Repeat the newest position `rested` times, add the point's, and give both factors."""
    last, scatter = len(positions) - 1, 0.0
    for axis in range(3):
        for sample in range(last):
            positions[sample, axis] = positions[min(sample + rested + 1, last), axis]
        positions[last, axis] = _dot(pose[axis], point)
        for sample in range(len(positions)):
            scatter += _dot(residuals[sample], positions[:, axis]) ** 2
    doubt = _SURE_SDS * math.sqrt(scatter)
    return (
        _factor(readouts[0], positions, doubt * sds[0]),
        _factor(readouts[1], positions, doubt * sds[1]),
    )


@helper
def _factor(readout: np.ndarray, positions: np.ndarray, doubt: float) -> float:
    x, y = _dot(readout, positions[:, 0]), _dot(readout, positions[:, 1])
    z = _dot(readout, positions[:, 2])
    sure = max(1 - doubt / (math.sqrt(x * x + y * y + z * z) + 1e-9), 0.0)
    size = math.sqrt((sure * x) ** 2 + (sure * y) ** 2 + (sure * z + GRAVITY) ** 2)
    return min(size / GRAVITY, _MOST_FACTOR)


@helper
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@cache
def _cubic_fit(samples: int, period_s: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From positions to the two accelerations, to the residuals, and from those to their errors."""
    times_s = period_s * np.arange(1 - samples, 1)
    powers = np.vander(times_s, 4, increasing=True)
    solve = np.linalg.pinv(powers)
    readouts = np.array([[0, 0, 2, 0], [0, 0, 2, 6 * LEAD_S]]) @ solve
    sds = np.linalg.norm(readouts, axis=1) / np.sqrt(samples - 4)
    return readouts, np.eye(samples) - powers @ solve, sds
