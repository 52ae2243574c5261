"""The efforts that a hand reports, from gauges on its tendons or from its motors' currents."""

import math
from typing import Annotated

import mujoco
import numpy as np

from slip_control.arrays import Floats, Ints
from slip_control.kernels import kernel, slotted
from slip_control.robot.robot import Robot
from slip_control.sim.noise import DrawnAhead

FRICTION_SHARE = (0.1, 0.3)
"""Of a tendon's tension, lost between the gauge and the joint. Each tendon draws its own."""
GAIN_SPREAD = 0.1
DRY_FRICTION, OFFSET, NOISE = 0.002, 0.01, 0.002
"""As shares of the joint's greatest effort, which is 2 N m in a Shadow Hand's finger."""
_REVERSAL = 0.002
"""The share of a joint's range in which friction builds up after the tendon turns round."""
_GAUGE = np.dtype(
    [("joint", np.int64)]
    + [(name, float) for name in ("gain", "share", "dry", "offset", "reversal", "pulled", "sense")]
)


@slotted
class EffortGauges:
    """Strain gauges at the motors, which feel the tendons' friction as well as the joints' torque.

        effort = gain × (τ + z × (dry + share × |τ|)) + offset + noise

    z is Dahl's friction state: it tends to 1 while the tendon moves forward and to -1 while it
    moves back. The tendon moves as the mean of the joint and its set point. So a gauge reads high
    while its motor closes the joint, and low while a load bends the joint back. Coupled joints
    report their one tendon. The arm's efforts are not modelled, and are NaN.
    """

    _gauges: Annotated[np.ndarray, _GAUGE, 1]
    _torques: Floats
    _positions: Floats
    _set_points: Floats
    _sources: Ints
    _resolution: float
    _noise: DrawnAhead

    def __init__(self, data: mujoco.MjData, robot: Robot, rng: np.random.Generator) -> None:
        arm = robot.arm_joints.stop
        joints = [robot.index[name] for name in robot.motor_joints[arm:]]
        limits, count = robot.limits, len(joints)
        greatest = np.nan_to_num(limits.effort[joints], posinf=1.0)
        ranges = np.nan_to_num((limits.upper - limits.lower)[joints], posinf=math.pi)
        self._torques = data.actuator_force[arm:]
        self._positions = data.actuator_length[arm:]
        self._set_points = data.ctrl[arm:]
        self._gauges = gauges = np.zeros(count, _GAUGE)
        gauges["joint"] = joints
        gauges["gain"] = rng.lognormal(0, GAIN_SPREAD, count)
        gauges["share"] = rng.uniform(*FRICTION_SHARE, count)
        gauges["dry"] = DRY_FRICTION * greatest
        gauges["offset"] = OFFSET * greatest * rng.standard_normal(count)
        gauges["reversal"] = _REVERSAL * ranges
        gauges["pulled"] = data.ctrl[arm:]
        self._noise = DrawnAhead(lambda size: NOISE * greatest * rng.standard_normal(size), count)
        self._sources = np.array([robot.coupled.get(at, at) for at in range(len(robot.joints))])
        simulation = robot.hand.simulation
        self._resolution = float(simulation.effort_resolution if simulation else 0)
        self.read()

    def read(self) -> np.ndarray:
        """Shape (joints,), in N m or N; NaN for a joint without a gauge. Call it once a frame."""
        efforts = np.empty(len(self._sources))
        self._read(next(self._noise), efforts)
        return efforts

    @kernel
    def _read(self, noise: Floats, efforts: Floats) -> None:
        gauges, sources, resolution = self._gauges, self._sources, self._resolution
        efforts[:] = np.nan
        for motor in range(len(gauges)):
            gauge, torque = gauges[motor], self._torques[motor]
            pulled = (self._positions[motor] + self._set_points[motor]) / 2
            moved, gauge["pulled"] = pulled - gauge["pulled"], pulled
            settled = -math.expm1(-abs(moved) / gauge["reversal"])
            gauge["sense"] += settled * (math.copysign(1.0, moved) - gauge["sense"])
            friction = gauge["sense"] * (gauge["dry"] + gauge["share"] * abs(torque))
            read = gauge["gain"] * (torque + friction) + gauge["offset"] + noise[motor]
            if resolution:
                read = resolution * np.rint(read / resolution)
            efforts[gauge["joint"]] = read
        for joint in range(len(sources)):
            efforts[joint] = efforts[sources[joint]]


def effort_gauges(
    data: mujoco.MjData, robot: Robot, rng: np.random.Generator
) -> EffortGauges | None:
    """None for a hand that reports no efforts."""
    simulation = robot.hand.simulation
    return EffortGauges(data, robot, rng) if simulation and simulation.reports_efforts else None
