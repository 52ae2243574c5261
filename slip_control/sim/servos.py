"""The motors: what lies between a position command and a joint, and what the joints report."""

import math
from fnmatch import fnmatchcase
from typing import Annotated

import mujoco
import numpy as np

from slip_control.arrays import Floats, Floats2D, Ints
from slip_control.compiled import in_place
from slip_control.errors import InputError
from slip_control.kernels import kernel, slotted
from slip_control.robot.hand_spec import HandSimulation, Servo
from slip_control.robot.robot import Robot, reference_robot
from slip_control.sim.noise import DrawnAhead
from slip_control.sim.settings import HandSettings

_STIFF = {"solref": [0.004, 1], "solimp": [0.99, 0.99, 0.001, 0.5, 2]}
_MOTOR = np.dtype(
    [(name, np.int64) for name in ("joint", "coupled", "delay", "every")]
    + [(name, float) for name in ("lower", "upper", "slew", "band", "count")]
    + [(name, float) for name in ("goal", "taken", "setpoint", "speed")]
)


def add_motors(spec: mujoco.MjSpec, settings: HandSettings, robot: Robot) -> None:
    """Add the position servos, which saturate at the URDF's efforts, and the joints' couplings."""
    arm = robot.arm.servo
    followers = {robot.joints[lead]: robot.joints[at] for at, lead in robot.coupled.items()}
    for name, effort in zip(robot.joints, robot.limits.effort, strict=True):
        servo = None if name in robot.arm.joints else _servo(robot, name)
        spec.joint(name).armature = (servo or arm).armature
        if name not in robot.motor_joints:
            continue
        motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.forcelimited, motor.forcerange = True, [-effort, effort]
        if servo is None:
            motor.set_to_position(kp=arm.gain, kv=arm.damping, timeconst=arm.lag_s)
            continue
        gain = settings.scaled(servo.setting, servo.gain) if servo.setting else servo.gain
        motor.set_to_position(kp=gain, **{"kv": servo.damping} if servo.damping else {})
        if name in followers:
            motor.trntype = mujoco.mjtTrn.mjTRN_TENDON
            motor.target = _couple(spec, name, followers[name], settings, _simulation(robot))
    for name, mimic in robot.mimics.items():
        _tie(spec, name, mimic.leader, mimic.multiplier, mimic.offset)
    # The arm's controller knows its load; the hand's does not.
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for moved in (spec.joint(name).parent for name in robot.hand.joints):
        for body in (moved, *moved.find_all(mujoco.mjtObj.mjOBJ_BODY)):
            body.gravcomp = 0


def _simulation(robot: Robot) -> HandSimulation:
    if robot.hand.simulation is None:
        raise InputError(robot.hand.name, "simulation", "is missing, so it cannot be simulated")
    return robot.hand.simulation


def _servo(robot: Robot, joint: str) -> Servo:
    for servo in _simulation(robot).servos:
        if fnmatchcase(joint, servo.joints):
            return servo
    raise InputError(robot.hand.name, "simulation.servos", f"none matches {joint}")


def _couple(
    spec: mujoco.MjSpec, leader: str, follower: str, settings: HandSettings, hand: HandSimulation
) -> str:
    """Join two joints by a tendon, and give its name."""
    tendon = spec.add_tendon(name=f"{leader}_tendon")
    tendon.wrap_joint(leader, 1)
    tendon.wrap_joint(follower, 1)
    if settings.coupling == "even":
        _tie(spec, follower, leader, 1, 0)
    else:  # A long, weak spring, whose torque hardly changes with the angle.
        joint = spec.joint(follower)
        joint.stiffness[0], joint.springref = hand.return_torque_nm / 10, -10
        joint.solref_limit, joint.solimp_limit = _STIFF["solref"], _STIFF["solimp"]
    return str(tendon.name)


def _tie(spec: mujoco.MjSpec, follower: str, leader: str, multiplier: float, offset: float) -> None:
    tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader, **_STIFF)
    tie.data[:5] = offset, multiplier, 0, 0, 0


@slotted
class Servos:
    """The motors' electronics.

    A command is sampled at the hand's rate, rounded to its resolution, delayed, slewed and
    dead-banded. A position is filtered, sampled and rounded.
    """

    _motors: Annotated[np.ndarray, _MOTOR, 1]
    _pad_motors: Ints
    _hand_from: int
    _ticks: int
    _command: Floats
    _in_transit: Floats2D
    """A ring of the last goals, a row longer than the longest delay."""
    _ctrl: Floats
    _joints: Floats
    _smoothing: Floats
    _filtered: Floats
    _noise: DrawnAhead
    _resolution: float
    _report_every: int
    _report_number: int
    _report: np.ndarray

    def __init__(
        self,
        data: mujoco.MjData,
        settings: HandSettings,
        tick_s: float,
        rng: np.random.Generator,
        robot: Robot | None = None,
        added_delay_s: float = 0.0,
    ) -> None:
        robot = robot or reference_robot()
        hand, limits, arm = _simulation(robot), robot.limits, robot.arm_joints
        count = len(robot.joints)
        self._ctrl = data.ctrl
        self._joints = joints = data.qpos[:count]
        driven = [robot.index[name] for name in robot.motor_joints]
        self._motors = motors = np.zeros(len(driven), _MOTOR)
        motors["joint"], motors["coupled"] = driven, -1
        for follower, leader in robot.coupled.items():
            motors["coupled"][driven.index(leader)] = follower
        for end, limit in (("lower", limits.lower), ("upper", limits.upper)):
            motors[end] = limit[driven] + np.append(limit, 0)[motors["coupled"]]
        motors["slew"] = limits.velocity[driven] * tick_s
        motors["band"][arm.stop :] = settings.scaled("dead_band_rad", hand.dead_band)
        filter_s = settings.scaled("position_filter_s", hand.position_filter_s)
        self._smoothing = smoothing = np.full(count, tick_s / (filter_s + tick_s))
        smoothing[arm] = 1
        noise = np.full(count, hand.encoder_noise * np.sqrt(smoothing[-1] / 2))
        noise[arm] = 0
        self._noise = DrawnAhead(lambda size: noise * rng.standard_normal(size), count)

        motors["count"][arm.stop :] = self._resolution = float(hand.resolution)
        motors["every"] = 1
        motors["every"][arm.stop :] = _ticks_apart(hand.command_rate_hz, tick_s)
        delay_s = settings.command_delay_s + added_delay_s
        longer_s = hand.command_delay_s - HandSettings().command_delay_s
        motors["delay"] = round(delay_s / tick_s)
        motors["delay"][arm.stop :] = round(max(delay_s + longer_s, 0.0) / tick_s)
        self._hand_from = arm.stop
        self._report_every = _ticks_apart(hand.report_rate_hz, tick_s)
        self._report_number, self._report = -1, np.zeros(len(robot.hand.joints))

        self._command = joints.copy()
        self._filtered = joints.copy()
        self.command(joints)
        motors["setpoint"] = motors["taken"] = motors["goal"]
        self._in_transit = np.tile(motors["goal"], (motors["delay"].max() + 1, 1))
        self._ticks = 0
        closers = {one.name: driven.index(robot.index[one.joint]) for one in robot.hand.actuators}
        self._pad_motors = np.array([closers[pad.actuator] for pad in robot.hand.pads], int)
        data.act[:] = motors["goal"][arm]
        self.tick()  # These change nothing at rest, and compile.
        self.take_speeds()
        self._encode(noise, np.empty(count))

    @kernel
    def command(self, targets: Floats) -> None:
        """Set position targets, shape (joints,). Where one is not finite, the last stays."""
        motors, command = self._motors, self._command
        if len(targets) != len(command):
            raise ValueError("a command must hold a target for each joint")
        for joint in range(len(targets)):
            if math.isfinite(targets[joint]):
                command[joint] = targets[joint]
        for m in range(len(motors)):
            motor = motors[m]
            goal = _travel(motor, command)
            if motor["count"] > 0:
                goal = motor["count"] * math.floor(goal / motor["count"] + 0.5)
            motor["goal"] = min(max(goal, motor["lower"]), motor["upper"])

    @kernel
    def tick(self) -> None:
        """Write the motors' inputs for the next physics steps."""
        self._ticks += 1
        tick, motors, in_transit = self._ticks, self._motors, self._in_transit
        joints, ctrl = self._joints, self._ctrl
        rows = len(in_transit)
        for m in range(len(motors)):
            motor = motors[m]
            if tick % motor["every"] == 0:
                motor["taken"] = motor["goal"]
            in_transit[tick % rows, m] = motor["taken"]
            step = in_transit[(tick + rows - motor["delay"]) % rows, m] - motor["setpoint"]
            motor["setpoint"] += min(max(step, -motor["slew"]), motor["slew"])
            motor["speed"] = max(motor["speed"], min(abs(step) / motor["slew"], 1.0))
            error = motor["setpoint"] - _travel(motor, joints)
            ctrl[m] = motor["setpoint"] - min(max(error, -motor["band"]), motor["band"])
        filtered, smoothing = self._filtered, self._smoothing
        for joint in range(len(joints)):
            filtered[joint] += smoothing[joint] * (joints[joint] - filtered[joint])

    def take_speeds(self) -> np.ndarray:
        """For each pad, its motor's highest speed since the last call, over its top speed."""
        speeds = np.empty(len(self._pad_motors))
        self._take_speeds(speeds)
        return speeds

    def reported(self) -> np.ndarray:
        """Joint positions as the drivers would publish them, shape (joints,)."""
        joints = np.empty(len(self._command))
        self._encode(next(self._noise), joints)
        if self._report_every > 1:
            if (number := self._ticks // self._report_every) != self._report_number:
                self._report_number, self._report = number, joints[self._hand_from :].copy()
            joints[self._hand_from :] = self._report
        return joints

    @kernel
    def _take_speeds(self, speeds: Floats) -> None:
        motors = self._motors
        for pad in range(len(speeds)):
            speeds[pad] = motors[self._pad_motors[pad]]["speed"]
        for m in range(len(motors)):
            motors[m]["speed"] = 0.0

    @kernel
    def _encode(self, noise: Floats, joints: Floats) -> None:
        filtered, resolution = self._filtered, self._resolution
        for joint in range(len(joints)):
            joints[joint] = filtered[joint] + noise[joint]
        for joint in range(self._hand_from, len(joints) if resolution else 0):
            joints[joint] = resolution * np.rint(joints[joint] / resolution)


def _ticks_apart(rate_hz: float | None, tick_s: float) -> int:
    return max(round(1 / rate_hz / tick_s), 1) if rate_hz else 1


@in_place
def _travel(motor: np.ndarray, joints: np.ndarray) -> float:
    return joints[motor["joint"]] + (joints[motor["coupled"]] if motor["coupled"] >= 0 else 0.0)
