"""The motors: what lies between a position command and a joint, and what the joints report."""

import math
from typing import Literal

import mujoco
import numpy as np
from pydantic import Field

from slip_control.compiled import compiled
from slip_control.robot.shadow.description import joint_limits
from slip_control.robot.shadow.joints import (
    ARM,
    ARM_JOINTS,
    COUPLED_J1,
    COUPLED_J1_JOINTS,
    J2,
    JOINTS,
)
from slip_control.settings import Settings
from slip_control.sim.noise import drawn_ahead

MOTOR_JOINTS = tuple(name for name in JOINTS if name not in COUPLED_J1_JOINTS)
"""6 in the arm and 20 in the hand. A finger's J2 stands for the motor that drives J1 + J2."""
ENCODER_NOISE_RAD = 0.001
"""Of the hand's Hall sensors, ahead of the filter."""
J1_RETURN_NM = 0.15
"""The preload that keeps J1 straight until J2 is closed or the tip is pressed hard."""
_MOTOR = np.dtype(
    [("joint", np.int64), ("coupled", np.int64)]
    + [(name, float) for name in ("lower", "upper", "slew", "band", "goal", "setpoint")]
)


class HandSettings(Settings):
    """The simulated hand's servos."""

    finger_gain_nm_rad: float = Field(2.0, ge=0.5, le=20)
    """Position gain of the finger motors."""
    thumb_gain_nm_rad: float = Field(8.0, ge=0.5, le=40)
    """Position gain of the thumb motors."""
    dead_band_rad: float = Field(0.002, ge=0, le=0.02)
    """Position errors under this give no output."""
    command_delay_s: float = Field(0.01, ge=0, le=0.5)
    """From a command to the motor, rounded to 5 ms."""
    position_filter_s: float = Field(0.05, ge=0, le=0.5)
    """Time constant of the low-pass filter on reported positions."""
    coupling: Literal["j2_first", "even"] = "j2_first"
    """How a finger splits its motor's travel between J2 and J1."""


def add_motors(spec: mujoco.MjSpec, settings: HandSettings) -> None:
    """Add the position servos, which saturate at the URDF's efforts, and the J1 + J2 tendons."""
    limits = joint_limits()
    for name, effort in zip(JOINTS, limits.effort, strict=True):
        joint = spec.joint(name)
        joint.armature = 2.0 if name in ARM_JOINTS else 5e-3 if "WR" in name else 1e-3
        if name not in MOTOR_JOINTS:
            continue
        motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.forcelimited, motor.forcerange = True, [-effort, effort]
        if name in ARM_JOINTS:
            motor.set_to_position(kp=5e4, kv=1e3, timeconst=0.015)
        elif "WR" in name:
            motor.set_to_position(kp=100, kv=1)
        elif "TH" in name:
            motor.set_to_position(kp=settings.thumb_gain_nm_rad)
        else:
            motor.set_to_position(kp=settings.finger_gain_nm_rad)
            if name.endswith("J2"):
                motor.trntype = mujoco.mjtTrn.mjTRN_TENDON
                motor.target = _couple(spec, name[:-2], settings.coupling)
    for body in spec.bodies:  # The arm's controller knows its load; the hand's does not.
        if body.name.endswith("_link") or body.name == "rh_forearm":
            body.gravcomp = 1


def _couple(spec: mujoco.MjSpec, finger: str, coupling: str) -> str:
    tendon = spec.add_tendon(name=f"{finger}J0")
    tendon.wrap_joint(f"{finger}J2", 1)
    tendon.wrap_joint(f"{finger}J1", 1)
    stiff = {"solref": [0.004, 1], "solimp": [0.99, 0.99, 0.001, 0.5, 2]}
    if coupling == "even":
        tie = spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT, name1=f"{finger}J1", name2=f"{finger}J2", **stiff
        )
        tie.data[:5] = 0, 1, 0, 0, 0
    else:
        j1 = spec.joint(f"{finger}J1")
        j1.stiffness[0], j1.springref = J1_RETURN_NM / 10, -10
        j1.solref_limit, j1.solimp_limit = stiff["solref"], stiff["solimp"]
    return tendon.name


class Servos:
    """Delays, slews and dead-bands the commands, and filters the reported positions."""

    def __init__(
        self,
        data: mujoco.MjData,
        settings: HandSettings,
        tick_s: float,
        rng: np.random.Generator,
    ) -> None:
        limits = joint_limits()
        self._ctrl = data.ctrl
        self._joints = data.qpos[: len(JOINTS)]
        driven = [JOINTS.index(name) for name in MOTOR_JOINTS]
        self._motors = motors = np.zeros(len(driven), _MOTOR)
        motors["joint"], motors["coupled"] = driven, -1
        motors["coupled"][[driven.index(j2) for j2 in J2[:4]]] = COUPLED_J1
        for end, limit in (("lower", limits.lower), ("upper", limits.upper)):
            motors[end] = limit[driven] + np.append(limit, 0)[motors["coupled"]]
        motors["slew"] = limits.velocity[driven] * tick_s
        motors["band"][ARM.stop :] = settings.dead_band_rad
        self._smoothing = np.full(len(JOINTS), tick_s / (settings.position_filter_s + tick_s))
        self._smoothing[ARM] = 1
        noise = np.full(len(JOINTS), ENCODER_NOISE_RAD * np.sqrt(self._smoothing[-1] / 2))
        noise[ARM] = 0
        self._noise = drawn_ahead(lambda size: noise * rng.standard_normal(size), len(JOINTS))

        self._command, self._asked = self._joints.copy(), self._joints.copy()
        self._filtered = self._joints.copy()
        self.command(self._joints)
        motors["setpoint"] = motors["goal"]
        delay = round(settings.command_delay_s / tick_s)
        self._in_transit = np.tile(motors["goal"], (delay + 1, 1))
        self._ticks = 0
        data.act[:] = motors["goal"][ARM]
        self.tick()  # Changes nothing at rest, and compiles.

    def command(self, targets: np.ndarray) -> None:
        """Set position targets, shape (30,), rad. Where one is not finite, the last stays."""
        self._asked[:] = targets
        _set_goals(self._motors, self._asked, self._command)

    def tick(self) -> None:
        """Write the motors' inputs for the next physics steps."""
        self._ticks += 1
        _drive(
            self._motors,
            self._in_transit,
            self._ticks,
            self._joints,
            self._smoothing,
            self._filtered,
            self._ctrl,
        )

    def reported(self) -> np.ndarray:
        """Joint positions as the drivers would publish them, shape (30,), rad."""
        return self._filtered + next(self._noise)


@compiled
def _travel(motor: np.ndarray, joints: np.ndarray) -> float:
    return joints[motor["joint"]] + (joints[motor["coupled"]] if motor["coupled"] >= 0 else 0.0)


@compiled
def _set_goals(motors: np.ndarray, asked: np.ndarray, command: np.ndarray) -> None:
    for joint in range(len(asked)):
        if math.isfinite(asked[joint]):
            command[joint] = asked[joint]
    for m in range(len(motors)):
        motor = motors[m]
        motor["goal"] = min(max(_travel(motor, command), motor["lower"]), motor["upper"])


@compiled
def _drive(
    motors: np.ndarray,
    in_transit: np.ndarray,
    tick: int,
    joints: np.ndarray,
    smoothing: np.ndarray,
    filtered: np.ndarray,
    ctrl: np.ndarray,
) -> None:
    """`in_transit` is a ring of the last goals, a row longer than the delay."""
    newest, oldest = tick % len(in_transit), (tick + 1) % len(in_transit)
    for m in range(len(motors)):
        motor = motors[m]
        in_transit[newest, m] = motor["goal"]
        step = in_transit[oldest, m] - motor["setpoint"]
        motor["setpoint"] += min(max(step, -motor["slew"]), motor["slew"])
        error = motor["setpoint"] - _travel(motor, joints)
        ctrl[m] = motor["setpoint"] - min(max(error, -motor["band"]), motor["band"])
    for joint in range(len(joints)):
        filtered[joint] += smoothing[joint] * (joints[joint] - filtered[joint])
