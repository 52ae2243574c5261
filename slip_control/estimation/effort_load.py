"""The weight that the fingers bear, from their joints' efforts. It needs no tactile sensor."""

import numpy as np

from slip_control.arrays import Floats, Ints
from slip_control.kernels import kernel, slotted
from slip_control.rates import gain_at
from slip_control.robot.robot import Robot

_SHORTEST_LEVER_M = 0.005
_MOST_N_PER_NM = 50.0
"""In a posture that needs larger weights, the squeeze passes for load. The reference needs 32."""
_SMOOTHING = 0.08
_REACHES_GAUGES = 0.86
"""Of a load that bends the joints back. The tendons' friction bears the rest."""
_MOST_N = 100.0
"""More than this, and the efforts are in other units than N m."""


@slotted
class EffortLoad:
    """A static estimate of how much weight the fingers have taken on since the grasp.

        weight = Σ up · (J Jᵀ + λ² I)⁻¹ J (τ - τ₀) / 0.86,  over the pads

    J is the Jacobian of a pad's contact, shape (3, motors), and τ₀ the efforts at the grasp. Tendon
    friction makes it good only to a fifth, which is enough to check the gain of the skin's shear.

    Args:
        joints: The positions at the grasp.
        up: Against gravity, in the palm's axes, shape (3,).

    Attributes:
        weight_n: The low-passed estimate. It is None while efforts are missing, and for a hand
            whose pads are not each moved by three motors or more of their own, or whose
            posture leaves the weight to its links rather than its motors.
    """

    weight_n: float | None
    _joints: Ints
    _weights: Floats
    _zero_n: float
    _smooth_n: float
    _frames: int

    def __init__(self, robot: Robot, joints: np.ndarray, up: np.ndarray) -> None:
        used, self._weights = _weights(robot, joints, up)
        self._joints = np.array(used, np.int64)
        self._zero_n = self._smooth_n = 0.0
        self._frames = 0
        self.weight_n = None

    @kernel
    def update(self, efforts: Floats | None, dt_s: float) -> None:
        self.weight_n = None
        joints = self._joints
        weights = self._weights
        if efforts is None or not len(joints):
            return
        borne_n = 0.0
        for index in range(len(joints)):
            borne_n += weights[index] * efforts[joints[index]]
        if not abs(borne_n) < _MOST_N:
            return
        self._frames += 1
        gain = max(gain_at(_SMOOTHING, dt_s), 1 / self._frames)
        self._smooth_n += gain * (borne_n - self._smooth_n)
        if self._frames * _SMOOTHING < 0.5:
            self._zero_n = self._smooth_n
        self.weight_n = (self._smooth_n - self._zero_n) / _REACHES_GAUGES


def _weights(robot: Robot, joints: np.ndarray, up: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The joints that count, and the newtons of weight for a unit of each one's effort."""
    hand, used, weights = robot.hand, list[int](), list[float]()
    if not np.isfinite(joints[robot.arm_joints.stop :].sum() + up.sum()):
        return [], np.zeros(0)
    centres = robot.pad_centres(joints)
    middle = np.mean([centres[side].mean(axis=0) for side in hand.sides.values()], axis=0)
    for pad, centre in zip(hand.pads, centres, strict=True):
        chain = robot.chain(hand.palm, pad.link)
        motors = [joint for joint in chain.joints if robot.joints[joint] in robot.motor_joints]
        if len(motors) < 3 or set(motors) & set(used):
            return [], np.zeros(0)
        inward = (middle - centre) - up * (up @ (middle - centre))
        contact = centre + (pad.dome_radius_m or 0.0) * inward / (np.linalg.norm(inward) or 1.0)
        levers = chain.jacobian(joints, contact)[:3, motors]
        damped = levers @ levers.T + _SHORTEST_LEVER_M**2 * np.eye(3)
        used += motors
        weights += (up @ np.linalg.solve(damped, levers)).tolist()
    if np.linalg.norm(weights) > _MOST_N_PER_NM and not robot.is_reference:
        return [], np.zeros(0)
    return used, np.array(weights)
