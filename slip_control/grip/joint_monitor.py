"""Whether the closing joints' reports can be believed."""

import math
from typing import Annotated

import numpy as np

from slip_control.arrays import Bools, Bools2D, Floats
from slip_control.kernels import helper, kernel, slotted
from slip_control.robot.hand_state import HandState
from slip_control.robot.robot import Robot

_LASTS_S = 0.25
_UNFOLLOWED_N = 0.25
"""A joint may ignore as much closing as adds this force: an encoder has steps, and a joint play."""
_NOISE_N = 0.07
"""Its noise may be as large as the closing that adds this force."""
_JUMP_N = 0.25
"""And its step from frame to frame may change as much as adds this, beyond its command's."""
_OLDEST_REPORT_S = 0.1
"""A driver may repeat a reading for this long, and then report all of the travel at once."""
_UNFOLLOWED_COUNTS = 12
"""Against a wall, a compliant servo moves one count of its encoder for so many of its command."""
_TEXTS = (
    "{} did not move when told to close; check the joint states",
    "{} became noisy; check the joint states",
    "{} jumped; check the joint states",
    "{} stopped reporting; check the joint states",
    "the joint effort of {} did not change when told to close; check the efforts",
)
_FROZEN, _NOISY, _JUMPED, _LOST, _EFFORT_FROZEN = range(len(_TEXTS))
_JOINT = np.dtype(
    [("joint", np.int64)]
    + [
        (name, float)
        for names in (
            ("stiffness", "target", "pace", "reading", "step", "bend", "noise"),
            ("repeats", "least_step", "may_rest", "rested_s"),
            ("changed_s", "changed_at", "reported_s", "effort", "effort_s", "effort_at"),
            ("lag_s", "count", "direction", "furthest"),
        )
        for name in names
    ]
)


@slotted
class JointMonitor:
    """A watchdog for joint readings that freeze, jump, grow noisy or stop. It serves one grasp.

    Any of these could make a wall seem not to give. A reading is frozen if it stays exactly the
    same while its joint is told to close. Its noise is the mean size of its second difference.
    A hand that moves in steps is given its lag to answer, and has jumped only if it reports more
    closing than it was ever told.

    Attributes:
        problem: What has gone wrong so far, for the user.
        failed: Shape (actuators,), bool: those whose positions are not to be believed.
    """

    problem: str | None
    failed: Bools
    _names: list[str]
    _state: Annotated[np.ndarray, _JOINT, 1]
    _no_efforts: Floats
    _found: Bools2D

    def __init__(self, robot: Robot) -> None:
        self._names = [robot.joints[joint] for joint in robot.commanded]
        self._state = state = np.zeros(len(self._names), _JOINT)
        for name in ("target", "reading", "step", "effort", "reported_s"):
            state[name] = math.nan
        state["joint"] = robot.commanded
        state["stiffness"] = [one.in_si().stiffness for one in robot.hand.actuators]
        state["least_step"] = [math.inf if one.servo_gain else 0 for one in robot.hand.actuators]
        if robot.hand.moves_in_steps:
            actuators = [one.in_si() for one in robot.hand.actuators]
            state["lag_s"] = [one.force_lag_s for one in actuators]
            state["count"] = [one.dead_band for one in actuators]
            state["direction"] = [math.copysign(1, one.closed - one.open) for one in actuators]
            state["furthest"] = -math.inf
        self._no_efforts = np.full(len(robot.joints), np.nan)
        self._found = np.zeros((len(_TEXTS), len(self._names)), dtype=bool)
        self.problem = None
        self.failed = np.zeros(len(self._names), dtype=bool)

    @kernel
    def update(self, time_s: float, dt_s: float, hand: HandState) -> None:
        efforts = hand.efforts
        reports = hand.joints, self._no_efforts if efforts is None else efforts
        if _update(time_s, dt_s, *reports, hand.target, self._state, self._found):
            self._describe()

    def _describe(self) -> None:
        self.failed = np.asarray(self._found[:_EFFORT_FROZEN].any(axis=0))
        self.problem = "; ".join(
            text.format(", ".join(np.compress(found, self._names)))
            for text, found in zip(_TEXTS, self._found, strict=True)
            if found.any()
        )


@helper
def _update(
    now_s: float,
    dt_s: float,
    joints: np.ndarray,
    efforts: np.ndarray,
    targets: np.ndarray,
    state: np.ndarray,
    found: np.ndarray,
) -> bool:
    """Add to `found`, shape (faults, actuators), and say whether anything is new."""
    new = False
    for index in range(len(state)):
        one, target = state[index], targets[index]
        reading, effort = joints[one["joint"]], efforts[one["joint"]]
        # Readings may come less often than frames, and so in steps of several frames' travel.
        one["pace"] = max(one["pace"] * (1 - dt_s), 0.0)
        if abs(target - one["target"]) > one["pace"]:
            one["pace"] = abs(target - one["target"])
        step = reading - one["reading"]
        bend_n = (step - one["step"]) * one["stiffness"]
        if abs(step) > 0 and dt_s > 0:
            one["repeats"] = round(min(now_s - one["changed_s"], _OLDEST_REPORT_S) / dt_s)
            one["least_step"] = min(one["least_step"], abs(step))
            one["may_rest"] += one["repeats"] > 1 and math.isfinite(one["step"])
        paced_n = one["pace"] * one["stiffness"] * max(one["repeats"], 1)
        # A jump is undone at the next frame in the second difference; a knock is not.
        jumped = min(abs(bend_n), abs(one["bend"])) > _JUMP_N + 4 * paced_n + 5 * one[
            "noise"
        ] and abs(bend_n + one["bend"]) < 0.25 * abs(bend_n)
        if math.isfinite(bend_n):
            size_n = min(max(abs(bend_n) / 2 - paced_n / 2, 0.0), 3 * _NOISE_N)
            one["noise"] += dt_s / (dt_s + _LASTS_S) * (size_n - one["noise"])
        if step != 0:
            one["changed_s"], one["changed_at"] = now_s, target
        if effort != one["effort"]:
            one["effort_s"], one["effort_at"] = now_s, target
        if math.isfinite(reading):
            one["reported_s"] = now_s
        one["target"], one["reading"], one["effort"] = target, reading, effort
        one["step"], one["bend"] = step, bend_n
        slack = _UNFOLLOWED_N / one["stiffness"] + one["count"]
        counts = _UNFOLLOWED_COUNTS * one["least_step"]
        unseen = max(slack, counts) if math.isfinite(counts) else slack
        # A reading without noise stays the same at rest, so the wait begins with the command.
        if step != 0 or (one["may_rest"] and target - one["changed_at"] <= unseen):
            one["rested_s"] = now_s
        lasts_s = _LASTS_S + one["lag_s"]
        if one["lag_s"]:
            one["furthest"] = max(one["furthest"], target)
            jumped, one["noise"] = one["direction"] * reading > one["furthest"] + 2 * slack, 0.0
            if target - one["changed_at"] <= slack:
                one["changed_s"] = now_s
            if target - one["effort_at"] <= slack:
                one["effort_s"] = now_s
        faults = (
            now_s - max(one["changed_s"], one["rested_s"]) > lasts_s
            and target - one["changed_at"] > unseen,
            one["noise"] > _NOISE_N,
            jumped and not found[_NOISY, index],
            now_s - one["reported_s"] > _LASTS_S,
            now_s - one["effort_s"] > lasts_s and target - one["effort_at"] > slack and effort != 0,
        )
        for fault in range(len(faults)):
            if faults[fault] and not found[fault, index]:
                found[fault, index] = new = True
    return new
