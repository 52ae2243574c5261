"""The force with which each actuator presses, by its servo's deflection and by its effort."""

import math
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Floats, Floats2D
from slip_control.kernels import helper, kernel, slotted
from slip_control.robot.hand_state import HandState, Phase
from slip_control.robot.robot import Robot

LONGEST_LAG_S = 0.8
_OBLIQUE = 0.94
"""A hinged pad does not move quite along its contact's normal: the cosine of 20°."""
_TENDON_FRICTION = 0.2
_SERVO_LAG_S = 0.1
"""Of a joint's lag, so much at the most is taken for filters. The rest is dead time."""
_LAG_ERROR, _DRAG = 0.12, 0.5
"""Shares of the travel under way that may pass for deflection, and for effort."""
_DEFLECTION_FLOOR_N, _EFFORT_FLOOR_N = 0.05, 0.15
_MOST_EFFORT_N = 500.0
_ACTUATOR = np.dtype(
    [(name, np.int64) for name in ("joint", "coupled")]
    + [
        (name, float)
        for names in (
            ("direction", "gain", "dead_band", "gear", "lever", "lag_s", "lag_weight"),
            ("start", "felt", "lagged", "under_way", "target", "sense"),
            ("reading", "step", "noise", "deflection", "changed_at"),
            ("effort", "effort_zero", "raw_effort", "effort_changed_at"),
        )
        for name in names
    ]
)


@slotted
class ActuatorForces:
    """Two estimates of the normal force on each actuator's pads, which need no tactile sensor.

        by deflection = servo gain × (lagged target - position - dead band) / lever
        by effort = (effort - effort of the open hand) / (1 ± tendon friction) / lever

    The lever comes from the kinematics. The lag is measured while the finger closes on air. Each
    estimate has a doubt, which grows with the travel under way, with the reading's noise, and with
    the travel that was commanded since the reading last changed. Without an estimate it is inf.

    Attributes:
        force_n, doubt_n: Shape (2, actuators): by deflection, and by effort.
    """

    force_n: Floats2D
    doubt_n: Floats2D
    travel: Floats
    """Each actuator's closing, as far as it can be felt by now, in travel."""
    _robot: Robot
    _period_s: float
    _state: Annotated[np.ndarray, _ACTUATOR, 1]
    _stated_lag_s: Floats
    _targets: Floats2D
    _frames: int
    _no_efforts: Floats

    def __init__(self, robot: Robot, period_s: float) -> None:
        self._robot = robot
        self._period_s = period_s
        actuators = [one.in_si() for one in robot.hand.actuators]
        self._state = state = np.zeros(len(actuators), _ACTUATOR)
        state["joint"] = robot.commanded
        state["coupled"] = [robot.index[one.coupled[0]] if one.coupled else -1 for one in actuators]
        state["direction"] = [math.copysign(1, one.closed - one.open) for one in actuators]
        state["gain"] = [one.servo_gain or math.nan for one in actuators]
        state["dead_band"] = [one.dead_band for one in actuators]
        state["gear"] = [actuators[0].stiffness / one.stiffness for one in actuators]
        state["lag_s"] = [one.force_lag_s for one in actuators]
        state["effort"] = state["reading"] = state["lever"] = math.nan
        self._stated_lag_s = state["lag_s"].copy()
        self._targets = np.zeros((round(LONGEST_LAG_S / period_s) + 2, len(actuators)))
        self._frames = 0
        self._no_efforts = np.full(len(robot.joints), np.nan)
        self.force_n = np.zeros((2, len(actuators)))
        self.doubt_n = np.full((2, len(actuators)), np.inf)
        self.travel = np.zeros(len(actuators))

    @property
    def lag_s(self) -> float:
        """From a command to the reported position."""
        lags_s = sorted(self._state["lag_s"].tolist())
        return float(lags_s[len(lags_s) // 2])

    def start(self, hand: HandState) -> None:
        """Begin a grasp. It takes a millisecond or two."""
        state, robot = self._state, self._robot
        usual = robot.pose(robot.hand.open_posture())
        state["lever"] = _levers(robot, np.where(np.isfinite(hand.joints), hand.joints, usual))
        state["effort_zero"] = state["effort"] if hand.phase is Phase.CLOSING else math.nan
        state["lag_s"], state["lag_weight"] = self._stated_lag_s, 0.0
        state["sense"] = state["under_way"] = state["deflection"] = 0.0
        for name in ("start", "felt", "lagged", "target", "changed_at", "effort_changed_at"):
            state[name] = hand.target
        self._targets[:] = hand.target
        self._frames = 0

    @kernel
    def update(self, hand: HandState, on_air: Bools, dt_s: float) -> None:
        """Take one frame. `on_air`, shape (actuators,), marks those that have touched nothing."""
        state = self._state
        efforts = hand.efforts
        _read(state, hand.joints, self._no_efforts if efforts is None else efforts, dt_s)
        if hand.phase == Phase.CLOSING or hand.phase == Phase.HOLDING:
            self._frames += 1
            history = self._targets, self._frames, self._period_s
            _follow(state, hand.target, on_air, *history, self.travel)
            _estimate(state, dt_s, self.force_n, self.doubt_n)

    def state(self) -> np.ndarray:
        """What a restarted process cannot measure again, shape (2, actuators)."""
        return np.array([self._state["lag_s"], self._state["effort_zero"]])

    def restore(self, saved: np.ndarray) -> None:
        """After `start`, go on from an earlier `state`."""
        self._state["lag_s"], self._state["effort_zero"] = saved
        self._state["sense"] = 1.0


def _levers(robot: Robot, joints: np.ndarray) -> np.ndarray:
    """How far each actuator's pads move for a unit of its travel, shape (actuators,)."""
    levers = []
    for actuator, lead in zip(robot.hand.actuators, robot.commanded.tolist(), strict=True):
        motion = np.zeros(len(joints))
        motion[lead] = 1.0
        for follower in (robot.index[name] for name in actuator.coupled):
            # The two share the travel to come as they have shared it so far.
            share = abs(joints[follower]) / (abs(joints[follower]) + abs(joints[lead]) + 1e-9)
            motion[follower] = min(share, 0.5)
            motion[lead] -= motion[follower]
        for name, mimic in robot.mimics.items():
            motion[robot.index[name]] = mimic.multiplier * motion[robot.index[mimic.leader]]
        speeds = []
        for pad in robot.hand.pads:
            if pad.actuator == actuator.name:
                chain = robot.chain(robot.hand.palm, pad.link)
                jacobian = chain.jacobian(joints, chain.pose(joints)[:3, 3])
                speeds.append(np.linalg.norm(jacobian[:3] @ motion))
        levers.append((np.mean(speeds) or np.nan) * (1.0 if robot.slides[lead] else _OBLIQUE))
    return np.array(levers)


@helper
def _read(state: np.ndarray, joints: np.ndarray, efforts: np.ndarray, dt_s: float) -> None:
    """Take in the readings, and follow the positions' noise by their second difference."""
    for index in range(len(state)):
        one = state[index]
        reading = joints[one["joint"]]
        if one["coupled"] >= 0 and math.isfinite(joints[one["coupled"]]):
            reading += joints[one["coupled"]]
        reading *= one["direction"]
        step = reading - one["reading"]
        if step != 0:
            one["changed_at"] = one["lagged"]
        if math.isfinite(step):
            bend = abs(step - one["step"]) / 2
            one["noise"] += min(dt_s / 0.05, 1.0) * (bend - one["noise"])
            one["step"] = step
        one["reading"] = reading
        effort = efforts[one["joint"]] * one["direction"]
        if effort != one["raw_effort"]:
            one["effort_changed_at"] = one["lagged"]
        one["raw_effort"] = effort
        if math.isfinite(one["effort"]):
            effort = one["effort"] + dt_s / (0.05 + dt_s) * (effort - one["effort"])
        one["effort"] = effort


@helper
def _follow(
    state: np.ndarray,
    target: np.ndarray,
    on_air: np.ndarray,
    targets: np.ndarray,
    frame: int,
    period_s: float,
    travel: np.ndarray,
) -> None:
    """Pass the targets through a dead time and two low-pass filters, and measure the lag."""
    length = len(targets)
    for index in range(len(state)):
        one = state[index]
        moved = target[index] - one["target"]
        targets[frame % length, index] = one["target"] = target[index]
        play = 2 * one["dead_band"] + 1e-9
        one["sense"] += min(abs(moved) / play, 1.0) * (math.copysign(1.0, moved) - one["sense"])
        believed = one["changed_at"] == one["lagged"] and one["noise"] < play
        if on_air[index] and moved > 0 and believed and math.isfinite(one["reading"]):
            # How long ago the target was where the joint is now.
            reached, ago = one["reading"] + one["dead_band"], 1
            while ago < min(frame, length - 1) and targets[(frame - ago) % length, index] > reached:
                ago += 1
            then = targets[(frame - ago) % length, index]
            rise = targets[(frame - ago + 1) % length, index] - then
            lag_s = (ago - min(max((reached - then) / (rise + 1e-12), 0.0), 1.0)) * period_s
            if reached - one["start"] < 3 * play:  # It has yet to move.
                one["lag_s"] = max(one["lag_s"], lag_s)
            else:
                one["lag_weight"] = min(one["lag_weight"] + period_s, 0.3)
                one["lag_s"] += period_s / one["lag_weight"] * (lag_s - one["lag_s"])
        one["lag_s"] = max(one["lag_s"], period_s)
        dead_s = max(one["lag_s"] - _SERVO_LAG_S, 0.2 * one["lag_s"])
        whole = min(int(dead_s / period_s), length - 2)
        newer = targets[(frame - whole) % length, index]
        older = targets[(frame - whole - 1) % length, index]
        gain = period_s / ((one["lag_s"] - dead_s) / 2 + period_s)
        one["felt"] += gain * (newer + (dead_s / period_s - whole) * (older - newer) - one["felt"])
        changed = one["changed_at"] == one["lagged"], one["effort_changed_at"] == one["lagged"]
        one["lagged"] += gain * (one["felt"] - one["lagged"])
        if changed[0]:
            one["changed_at"] = one["lagged"]
        if changed[1]:
            one["effort_changed_at"] = one["lagged"]
        one["under_way"] = max(abs(target[index] - one["lagged"]), one["under_way"] * (1 - gain))
        travel[index] = one["felt"] / one["gear"]


@helper
def _estimate(state: np.ndarray, dt_s: float, force_n: np.ndarray, doubt_n: np.ndarray) -> None:
    for index in range(len(state)):
        one = state[index]
        stiffness = one["gain"] / one["lever"]
        deflection = one["lagged"] - one["reading"] - one["dead_band"]
        if deflection < 0:
            deflection = min(deflection + 2 * one["dead_band"], 0.0)
        if math.isfinite(deflection):
            one["deflection"] += dt_s / (0.02 + dt_s) * (deflection - one["deflection"])
        unknown = _LAG_ERROR * one["under_way"] + abs(one["lagged"] - one["changed_at"])
        force_n[0, index] = stiffness * one["deflection"]
        doubt_n[0, index] = _DEFLECTION_FLOOR_N + stiffness * (unknown + one["noise"])
        if not math.isfinite(stiffness * deflection):
            force_n[0, index], doubt_n[0, index] = 0.0, np.inf

        friction = 1 + _TENDON_FRICTION * one["sense"]
        force_n[1, index] = (one["effort"] - one["effort_zero"]) / friction / one["lever"]
        # The finger's own drag is in the effort, as it is in the servo's error.
        unknown = _DRAG * one["under_way"] + abs(one["lagged"] - one["effort_changed_at"])
        per_travel = stiffness if math.isfinite(stiffness) else 0.2 / (one["dead_band"] + 1e-6)
        doubt_n[1, index] = _EFFORT_FLOOR_N + per_travel * unknown
        if not abs(force_n[1, index]) < _MOST_EFFORT_N:
            force_n[1, index], doubt_n[1, index] = 0.0, np.inf
