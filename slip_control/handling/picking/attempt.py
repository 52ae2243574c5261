"""One attempt at a part: come down, take hold, lift, carry, and score how it went."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from slip_control.grip.first_grip import longest_grasp_s
from slip_control.grip.status import GRIPPING_STATES, RefusedError, State
from slip_control.handling.grasping.hold_test import HoldResult
from slip_control.handling.picking.arm import CellArm
from slip_control.handling.picking.candidates import DESCENT_M, Candidate, start_offset_m
from slip_control.handling.picking.holder import Holder
from slip_control.handling.picking.world import World
from slip_control.sim.arm_planner import PEAK_ACCELERATION, ArmMove, progress

Outcome = Literal["picked", "missed", "dropped", "crushed"]
Watcher = Callable[[World], None]
"""Called after every frame of an attempt, to film it."""

_DESCENT_S, _PRESS_M_S = 0.5, 0.04
_PRESS_PAST_M, _PRESS_RAMP_S = 0.008, 0.04
_LOADING_M, _LOADING_S = 0.008, 0.7
"""The lift begins slowly, so that the weight comes on no faster than a hand can tighten."""
_CENTRING_M = 0.006
_HOLD_S = 0.2
_LONGEST_TARE_S, _LONGEST_GRASP_S = 3.0, 8.0
_BRAKING_M_S2 = 1.0
"""The most that a change of the speed scale adds to the acceleration."""
_GIVEN_UP = frozenset({State.EMPTY_HAND, State.DROPPED})


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """The result of one attempt. All of it is the simulator's truth.

    Attributes:
        part: Its index in the scene.
        outcome: `missed` if the hand took no hold, and `dropped` if it lost the part afterwards.
        quality: The hold test's score of the part's movement in the hand; 0 unless it was picked.
        slip_m, displacement_m, rotation_deg: From the first grip to the end of the carry, or None
            if the part was not held that long. Slip is the path that it slid.
        peak_force_n: The hardest that one pad, or the tool, pressed on it.
        moved_m: The sum of how far the other parts' centres were moved.
        spilled: The parts that left the container, with this one if it was dropped outside.
        also_crushed: The other parts that were crushed.
    """

    part: int
    name: str
    outcome: Outcome
    cause: str = ""
    quality: float = 0.0
    slip_m: float | None = None
    displacement_m: float | None = None
    rotation_deg: float | None = None
    peak_force_n: float
    simulated_s: float
    moved_m: float = 0.0
    spilled: tuple[int, ...] = ()
    also_crushed: tuple[int, ...] = ()


class _MissedError(Exception):
    """The attempt cannot go on. The message is the cause."""


class Picker:
    """Moves the arm through one attempt. It acts only on the plan and on the reflex's status.

    The way from the ready pose to `DESCENT_M` over the grasp is known to be clear, and is skipped.
    """

    def __init__(
        self,
        world: World,
        arm: CellArm,
        candidate: Candidate,
        holder: Holder,
        watch: Watcher | None = None,
    ) -> None:
        self._world = world
        self._arm = arm
        self._candidate = candidate
        self._watch = watch
        self._palm = candidate.palm.copy()
        self._palm[:3, 3] += start_offset_m(candidate.tool, candidate.stand_off_m)
        self._joints = candidate.start
        self._holder = holder
        self._elapsed_s = 0.0
        hand = world.robot.hand
        is_slow = hand.adhesion is None and hand.moves_in_steps
        self._patience_s = longest_grasp_s(hand) if is_slow else _LONGEST_GRASP_S

    def run(self) -> Attempt:
        """What happened to the chosen part. The change in the scene is the cell's to add."""
        part, holder = self._candidate.part, self._holder
        try:
            self._take_hold()
            gripped, slid_m = self._part_in_palm(), holder.slip_m
            self._carry()
        except _MissedError as miss:
            return self._result("missed", str(miss))
        if self._has_dropped() or not holder.holds(part):
            return self._result("dropped", holder.why_lost())
        carried = self._part_in_palm()
        turn = (carried[1] * gripped[1].inv()).as_rotvec(degrees=True)
        movement = HoldResult(carried[0] - gripped[0], turn)
        return self._result(
            "picked",
            "",
            quality=movement.score,
            slip_m=float(holder.slip_m - slid_m),
            displacement_m=float(np.linalg.norm(movement.shift_m)),
            rotation_deg=float(np.linalg.norm(turn)),
        )

    def _take_hold(self) -> None:
        holder = self._holder
        self._move(np.array([0, 0, -DESCENT_M]), _DESCENT_S)
        self._wait(_LONGEST_TARE_S, lambda: holder.status.state is State.OPEN)
        try:
            holder.grasp()
        except RefusedError as error:
            raise _MissedError(str(error)) from error
        if self._candidate.stand_off_m:
            press_m = self._candidate.stand_off_m + _PRESS_PAST_M
            offset_m = press_m * self._candidate.tool[:3, 2]
            self._move(offset_m, press_m / _PRESS_M_S, _PRESS_RAMP_S, lambda: holder.has_arrived)
        self._close()
        if holder.status.state not in GRIPPING_STATES:
            late = holder.status.state is State.CLOSING
            cause = f"the grip did not settle in {self._patience_s:g} s"
            raise _MissedError(cause if late else holder.why_missed())

    def _close(self) -> None:
        """Wait for the grip. The arm gives way sideways, as a part in a pile may not."""
        holder, start, sideways = self._holder, self._joints, self._candidate.tool[:3, 1]
        per_m = (self._plan(_CENTRING_M * sideways, 1.0).waypoints[-1] - start) / _CENTRING_M
        shift_m = 0.0
        for _ in range(round(self._patience_s / holder.period_s)):
            if holder.status.state in GRIPPING_STATES | _GIVEN_UP:
                break
            shift_m += holder.centring_m_s * holder.period_s
            shift_m = min(max(shift_m, -_CENTRING_M), _CENTRING_M)
            self._joints = start + shift_m * per_m
            self._step()
        self._palm[:3, 3] += shift_m * sideways

    def _carry(self) -> None:
        settings = self._world.scenario.pick
        self._move(np.array([0, 0, _LOADING_M]), _LOADING_S, until=self._has_dropped)
        for offset_m in ([0, 0, self._candidate.lift_m - _LOADING_M], [*settings.carry_m, 0]):
            length_m = float(np.linalg.norm(offset_m))
            duration_s = math.sqrt(PEAK_ACCELERATION * length_m / settings.peak_m_s2)
            if length_m and not self._has_dropped():
                self._move(np.array(offset_m), duration_s, until=self._has_dropped)
        self._wait(_HOLD_S, self._has_dropped)

    def _has_dropped(self) -> bool:
        return self._holder.status.state is State.DROPPED

    def _plan(self, offset_m: np.ndarray, duration_s: float) -> ArmMove:
        move = self._arm.line(self._joints, self._palm, offset_m, duration_s)
        if move is None:
            raise _MissedError("the arm cannot follow the straight path")
        return move

    def _move(
        self,
        offset_m: np.ndarray,
        duration_s: float,
        ramp_s: float | None = None,
        until: Callable[[], bool] = bool,
    ) -> None:
        move = ArmMove(self._plan(offset_m, duration_s).waypoints, duration_s, ramp_s)
        clock_s, scale, period_s = 0.0, self._holder.speed_scale, self._holder.period_s
        most = _BRAKING_M_S2 * period_s * duration_s / (2 * np.linalg.norm(offset_m))
        while clock_s < duration_s and not until():
            scale += min(max(self._holder.speed_scale - scale, -most), most)
            clock_s += period_s * scale
            self._joints = move.at(clock_s)
            self._step()
        self._palm[:3, 3] += offset_m * progress(clock_s, duration_s, ramp_s)

    def _wait(self, longest_s: float, until: Callable[[], bool]) -> None:
        for _ in range(round(longest_s / self._holder.period_s)):
            if until():
                return
            self._step()

    def _step(self) -> None:
        self._holder.step(self._joints)
        self._elapsed_s += self._holder.period_s
        if self._watch:
            self._watch(self._world)

    def _part_in_palm(self) -> tuple[np.ndarray, Rotation]:
        """Its centre of mass, and its attitude."""
        data = self._world.data
        palm = data.body(self._world.robot.hand.palm)
        part = data.body(self._world.bodies.ids[self._candidate.part])
        axes = palm.xmat.reshape(3, 3)
        return (part.xipos - palm.xpos) @ axes, Rotation.from_matrix(
            axes.T @ part.xmat.reshape(3, 3)
        )

    def _result(self, outcome: Outcome, cause: str, **measures: float) -> Attempt:
        part = self._candidate.part
        peak_n, most_n = float(self._holder.peak_n[part]), self._world.felt[part].crush_force_n
        if peak_n > most_n:
            outcome, cause = "crushed", f"pressed with {peak_n:.1f} N, and it bears {most_n:g} N"
            measures["quality"] = 0.0
        return Attempt(
            part=part,
            name=self._candidate.name,
            outcome=outcome,
            cause=cause,
            peak_force_n=peak_n,
            simulated_s=round(self._elapsed_s, 3),
            **measures,  # type: ignore[arg-type]
        )
